from django.urls import include, path
from django.views.generic import RedirectView

from core.routing import routes_in

APPS = ("calibration", "scorers", "gates", "judges", "organizations")

urlpatterns = [
    *(route for layer in ("api", "views") for app in APPS for route in routes_in(f"{app}.{layer}")),
    path("", include("config.health")),
    path("", RedirectView.as_view(url="/calibration")),
]

handler400 = "core.responses.bad_request"
handler403 = "core.responses.forbidden"
handler404 = "core.responses.not_found"
handler500 = "core.responses.server_error"
