"""Signing in and out. Only these of django-allauth's pages are served, so there is no sign-up to switch off."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account import views as allauth_views
from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache

from core.ui.pages import form_page
from organizations.models import User
from organizations.services import links


class SignInForm(allauth_forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].widget.attrs = {"autocomplete": "email", "autofocus": True}
        self.fields["password"].widget.attrs = {"autocomplete": "current-password"}
        self.fields["password"].help_text = ""


def new_password_field(label: str = "Password") -> forms.CharField:
    return forms.CharField(
        label=label,
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters, and not a common one.",
    )


class SetupForm(forms.Form):
    organization_name = forms.CharField(label="Organization", max_length=200, help_text="Your team or company.")
    email = forms.EmailField(label="Email", max_length=254, widget=forms.EmailInput({"autocomplete": "email"}))
    password = new_password_field()


def enter(request: HttpRequest, user: User) -> HttpResponse:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
    return redirect(settings.LOGIN_REDIRECT_URL)


@never_cache
def setup(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    links.check_setup_link(token)
    form = SetupForm(request.POST or None)
    if form.is_valid():
        return enter(request, links.set_up(token=token, **form.cleaned_data))
    return form_page(
        request,
        form,
        title="Welcome to Anchorgate",
        lede="Create your organization and its first admin. You can invite others afterwards.",
        submit="Create and sign in",
        template="account/entrance.html",
    )


@never_cache
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    return enter(request, links.user_of_sign_in_link(request.GET.get("token", "")))


urlpatterns = [
    path("accounts/login/", allauth_views.LoginView.as_view(form_class=SignInForm), name="account_login"),
    path("accounts/logout/", allauth_views.logout, name="account_logout"),
    path("accounts/setup/", setup, name="setup"),
    path("accounts/link/", sign_in_by_link, name="sign-in-link"),
]
