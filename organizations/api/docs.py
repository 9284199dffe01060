"""Serves the OpenAPI schema, and the page that shows it. Neither needs a key."""

from typing import Any

from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import JSONRenderer


class AlwaysJson(BaseContentNegotiation):
    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return JSONRenderer(), "application/json"


urlpatterns = [
    path(
        "api/schema", SpectacularAPIView.as_view(content_negotiation_class=AlwaysJson, schema=None), name="api-schema"
    ),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="api-schema", schema=None), name="api-docs"),
]
