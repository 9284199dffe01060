from django.urls import path
from django.views.generic import RedirectView

urlpatterns = [
    path("calibration/set-versions/<uuid:version_id>", RedirectView.as_view(url="/"), name="anchor-version"),
    path("calibration/mappings/<uuid:mapping_id>", RedirectView.as_view(url="/"), name="mapping"),
]
