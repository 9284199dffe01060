from django.urls import path
from django.views.generic import RedirectView

overview = RedirectView.as_view(url="/calibration")

urlpatterns = [
    path("calibration/evaluations", overview, name="evaluations"),
    path("calibration/evaluations/<int:evaluation_id>", overview, name="evaluation"),
    path("calibration/runs/<int:run_id>", overview, name="run"),
    path("calibration/release-artifacts/<uuid:artifact_id>", overview, name="release-artifact"),
    path("calibration/scorers/<uuid:scorer_id>", overview, name="scorer"),
]
