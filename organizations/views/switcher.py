"""A person's account, and the organization that they work in."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from core.errors import NotFoundError
from organizations.actors import Actor
from organizations.selectors.actors import actor_for
from organizations.selectors.people import memberships_of
from organizations.sessions import ORGANIZATION_KEY
from organizations.views.access import page


@page(None)
def organizations(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {"memberships": memberships_of(actor.user), "scopes": sorted(actor.scopes)}
    return render(request, "organizations/switcher.html", context)


@page(None, post_only=True)
def switch_organization(request: HttpRequest, actor: Actor, organization_id: UUID) -> HttpResponse:
    there = actor_for(actor.user, organization_id)
    if there is None:
        raise NotFoundError("You belong to no such organization.")
    request.session[ORGANIZATION_KEY] = str(organization_id)
    messages.success(request, f"You are now in {there.organization}.")
    return redirect(settings.LOGIN_REDIRECT_URL)


urlpatterns = [
    path("calibration/organizations", organizations, name="organizations"),
    path("calibration/organizations/<uuid:organization_id>/switch", switch_organization, name="organization-switch"),
]
