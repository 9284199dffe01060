"""The admin's place among the routes. Only a web process reads these, so only it loads the apps' admin modules."""

from django.contrib import admin
from django.urls import path
from django.views.generic import RedirectView

from organizations.admin.site import site

admin.autodiscover()

urlpatterns = [path("admin/", site.urls), path("admin", RedirectView.as_view(url="/admin/"))]
