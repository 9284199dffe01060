"""Members, invitations, keys, the organization's settings and its log."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from organizations.actors import Actor
from organizations.admin.actions import Secret, action
from organizations.admin.base import TenantAdmin
from organizations.admin.site import actor_of, site
from organizations.admin.values import record_url
from organizations.models import Activity, ApiKey, Invitation, Membership, Organization
from organizations.scopes import Role
from organizations.selectors.actors import actor_for
from organizations.selectors.people import admins, members
from organizations.services import invitations, keys, passwords
from organizations.services import members as member_services
from organizations.views.keys import SCOPE_CHOICES

ROLE_CHOICES = [
    (Role.VIEWER, "Viewer: reads everything"),
    (Role.MEMBER, "Member: also adds anchors, fits and runs"),
    (Role.ADMIN, "Admin: also reviews, overrides and manages people"),
]


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=ROLE_CHOICES, coerce=Role, initial=Role.MEMBER, widget=forms.RadioSelect)


class ScopesForm(forms.Form):
    scopes = forms.MultipleChoiceField(choices=SCOPE_CHOICES, required=False, widget=forms.CheckboxSelectMultiple)


class InvitationForm(RoleForm):
    email = forms.EmailField(max_length=254)
    field_order = ["email", "role"]


class SecondReviewerForm(forms.Form):
    required = forms.BooleanField(label="A second person must review", required=False)


@action(
    "Change role",
    hint="Their scopes become those of the role.",
    form=RoleForm,
    initial=lambda person: {"role": person.role},
)
def change_role(actor: Actor, person: Membership, role: Role) -> str:
    member_services.change_role(actor=actor, membership_id=person.id, role=role)
    return f"{person} has the {role} role."


@action(
    "Change scopes",
    hint="Grant or withdraw single scopes. Their API keys follow at once.",
    form=ScopesForm,
    initial=lambda person: {"scopes": person.scopes},
)
def change_scopes(actor: Actor, person: Membership, scopes: list[str]) -> str:
    member_services.change_scopes(actor=actor, membership_id=person.id, scopes=scopes)
    return f"Changed the scopes of {person}."


@action(
    "Make a password link",
    hint="For someone who has lost their password. The log records that you made it.",
    offered=lambda person: person.is_active and not settings.MAIL_IS_SET_UP,
)
def password_link(actor: Actor, person: Membership) -> Secret:
    link = passwords.vouch_for_member(actor=actor, membership_id=person.id)
    return Secret("Password link", link, f"Give it only to {person}. It works once, for a day.")


@action(
    "Deactivate",
    hint="They lose access and their API keys are revoked. What they made stays under their name.",
    danger=True,
    offered=lambda person: person.is_active,
)
def deactivate(actor: Actor, person: Membership) -> str:
    member_services.deactivate_member(actor=actor, membership_id=person.id)
    return f"Deactivated {person}."


@action("Reactivate", hint="Their role and scopes return, but not their keys.", offered=lambda row: not row.is_active)
def reactivate(actor: Actor, person: Membership) -> str:
    member_services.reactivate_member(actor=actor, membership_id=person.id)
    return f"Reactivated {person}."


@admin.register(Membership, site=site)
class PersonAdmin(TenantAdmin):
    about = "Everyone who belongs here, or once did. People are deactivated, never deleted."
    scope = None
    list_display = fields = ("role", "state", "scopes", "joined")
    list_filter = ("role", "is_active")
    search_fields = ("user__email",)
    ordering = ("user__email",)
    record_actions = (change_role, change_scopes, password_link, deactivate, reactivate)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return members(actor_of(request).organization)

    def scopes(self, person: Any) -> list[str]:
        return person.scopes

    def joined(self, person: Membership) -> Any:
        return person.created_at

    def add_link(self, request: HttpRequest) -> tuple[str, str]:
        return site.get_model_admin(Invitation).add_link(request)  # type: ignore[attr-defined]

    def after_action(self, request: HttpRequest, record: Membership) -> str:
        """An admin who has just stepped down can no longer open this page."""
        actor = actor_for(actor_of(request).user, record.organization_id)
        return record_url(record) if actor and actor.is_admin else settings.LOGIN_REDIRECT_URL


@action("Revoke", hint="Its link stops working.", danger=True, offered=lambda row: row.state == "pending")
def revoke_invitation(actor: Actor, invitation: Invitation) -> str:
    invitations.revoke_invitation(actor=actor, invitation_id=invitation.id)
    return f"Revoked the invitation to {invitation}."


@admin.register(Invitation, site=site)
class InvitationAdmin(TenantAdmin):
    about = "Nobody can sign up. An invitation is a link that works once, for seven days."
    scope = None
    list_display = fields = ("role", "state", "created_by", "created_at", "expires_at")
    search_fields = ("email",)
    record_actions = (revoke_invitation,)
    add_label, add_form = "Invite someone", InvitationForm

    def add(self, actor: Actor, **values: Any) -> Invitation:
        return invitations.invite(actor=actor, **values)

    def secret(self, record: Invitation) -> Secret | None:
        if record.state != "pending":
            return None
        advice = "It is being mailed to them too." if settings.MAIL_IS_SET_UP else "This server sends no mail."
        return Secret("Invitation link", invitations.invitation_link(record), f"Give it only to {record}. {advice}")


@action("Revoke", hint="Whatever uses it stops working at once.", danger=True, offered=lambda key: key.is_usable)
def revoke_key(actor: Actor, key: ApiKey) -> str:
    return f"Revoked {keys.revoke_api_key(actor=actor, key_id=key.id)}."


@admin.register(ApiKey, site=site)
class ApiKeyAdmin(TenantAdmin):
    about = "Everyone's keys. Each person creates their own, and only a key's hash is kept."
    scope = None
    list_display = ("state", "created_by", "scopes", "last_used_at", "expires_at")
    fields = (*list_display, "created_at", "revoked_at")
    search_fields = ("name", "prefix", "created_by__email")
    record_actions = (revoke_key,)


@action(
    "Reviews",
    hint="With this on, nobody can approve their own draft. With it off, such a review is marked as self-reviewed.",
    submit="Save",
    form=SecondReviewerForm,
    initial=lambda organization: {"required": organization.requires_second_reviewer},
)
def second_reviewer(actor: Actor, organization: Organization, required: bool) -> str:
    member_services.set_second_reviewer_rule(actor=actor, required=required)
    return "A second person must now review." if required else "Authors may now review their own work."


@admin.register(Organization, site=site)
class SettingsAdmin(TenantAdmin):
    title = "Settings"
    scope = None
    fields = ("id", "created_at")
    record_actions = (second_reviewer,)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Organization]:
        return Organization.objects.filter(pk=actor_of(request).organization.pk)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(record_url(actor_of(request).organization))

    def notes(self, record: Organization) -> Iterator[tuple[str, str]]:
        if record.requires_second_reviewer and admins(record).count() < 2:
            yield "warning", "You are the only admin, so nothing that you draft can be approved. Invite a second."


@admin.register(Activity, site=site)
class ActivityAdmin(TenantAdmin):
    list_display = ("kind", "created_by", "created_at")
    search_fields = ("summary",)
