"""The admin of one organization. Its door is the admin role there: staff and superuser flags count for nothing."""

from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import path, re_path, reverse
from django.views.decorators.cache import never_cache

from organizations.actors import Actor
from organizations.sessions import session_actor
from organizations.views.access import page

OWN_APP = "organizations"
TABS = {
    "Evidence": "admin:index",
    "People": "admin:organizations_membership_changelist",
    "Invitations": "admin:organizations_invitation_changelist",
    "API keys": "admin:organizations_apikey_changelist",
    "Webhooks": "admin:organizations_webhook_changelist",
    "Deliveries": "admin:organizations_delivery_changelist",
    "Settings": "admin:organizations_organization_changelist",
}


def actor_of(request: HttpRequest) -> Actor:
    """Behind the site's door there always is one."""
    return cast(Actor, session_actor(request))


class OrganizationSite(admin.AdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        actor = session_actor(request)
        return bool(actor and actor.is_admin)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """The workspace's own door, so that its sign-in and its refusal of an old tab's form hold here too."""

        @wraps(view)
        def for_admins(request: HttpRequest, actor: Actor, **arguments: Any) -> HttpResponseBase:
            actor.require_admin()
            return view(request, **arguments)

        return never_cache(page(None)(for_admins))

    def get_urls(self) -> list[Any]:
        """Django's autocomplete and "view on site" routes are left out: they look records up across organizations."""
        apps = "|".join({model._meta.app_label: None for model in self._registry})
        return [
            path("", self.admin_view(self.index), name="index"),
            path("login/", self.login, name="login"),
            re_path(rf"^(?P<app_label>{apps})/$", self.admin_view(self.index), name="app_list"),
            *(route for model_admin in self._registry.values() for route in model_admin.urls),
        ]

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one sign-in page, and so one set of limits on guessing."""
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"), settings.LOGIN_URL)

    def index(self, request: HttpRequest, extra_context: Any = None, app_label: str | None = None) -> TemplateResponse:
        admins: list[Any] = [each for each in self._registry.values() if each.has_view_permission(request)]
        context = {
            # This app's own lists are the tabs.
            "apps": [app for app in self.get_app_list(request, app_label) if app_label or app["app_label"] != OWN_APP],
            "waiting": [row for each in admins for row in each.waiting(request)],
        }
        return TemplateResponse(request, "admin/index.html", self.each_context(request) | context)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        tabs = [(label, reverse(name)) for label, name in TABS.items()]
        here = max((url for _, url in tabs if request.path.startswith(url)), key=len)
        return {"tabs": tabs, "here": here}


site = OrganizationSite()
