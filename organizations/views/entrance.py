"""What the pages in front of the workspace share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from organizations.models import User
from organizations.services.tokens import DeadLinkError


class NewPasswordField(forms.CharField):
    def __init__(self, label: str = "Password") -> None:
        super().__init__(
            label=label,
            strip=False,
            widget=forms.PasswordInput({"autocomplete": "new-password"}),
            help_text="At least 8 characters, and not a common one.",
        )


def link_page(view: Callable[[HttpRequest, str], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Calls `view(request, token)`, and explains a link that no longer works."""

    @never_cache
    @wraps(view)
    def opened(request: HttpRequest) -> HttpResponse:
        try:
            return view(request, request.GET.get("token", ""))
        except DeadLinkError as error:
            return render(request, "account/dead_link.html", {"message": error.message}, status=error.status)

    return opened


def entrance_page(request: HttpRequest, form: forms.Form, **context: Any) -> HttpResponse:
    return render(request, "account/entrance.html", {"form": form, **context})


def enter(request: HttpRequest, user: User, destination: str | None = None) -> HttpResponse:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
    return redirect(destination or settings.LOGIN_REDIRECT_URL)


def single_sign_on_name() -> str:
    """What the provider is called, or nothing where none is set up."""
    provider = settings.SOCIALACCOUNT_PROVIDERS.get("openid_connect")
    return provider["APP"]["name"] if provider else ""
