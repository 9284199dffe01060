from django.urls import path
from django.views.generic import RedirectView

overview = RedirectView.as_view(url="/calibration")

urlpatterns = [
    path("calibration/verdicts/<uuid:verdict_id>", overview, name="verdict"),
    path("calibration/thresholds/<uuid:threshold_id>", overview, name="threshold"),
    path("calibration/release-gates/<uuid:gate_id>", overview, name="release-gate"),
    path("calibration/spot-checks/<uuid:spot_check_id>", overview, name="spot-check"),
]
