"""Responses for pages."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django_htmx.http import push_url

from core.ui.table_view import TableView


def render_page(request: HttpRequest, template: str, context: Mapping[str, Any]) -> HttpResponse:
    """The whole page or, when one of its tables asks through HTMX, only that table's rows."""
    asking = next((view for view in context.values() if isinstance(view, TableView) and view.is_target), None)
    response = push_url(HttpResponse(asking.results()), asking.url) if asking else render(request, template, context)
    patch_vary_headers(response, ["HX-Target"])
    return response


def form_page(
    request: HttpRequest,
    form: BaseForm,
    *,
    title: str,
    submit: str,
    crumbs: Sequence[tuple[str, str]] = (),
    template: str = "form_page.html",
    **context: Any,
) -> HttpResponse:
    """A page that is one form. `crumbs` are (label, URL) pairs, and Cancel leads to the last of them."""
    return render_page(request, template, {"form": form, "title": title, "submit": submit, "crumbs": crumbs, **context})
