"""What every kind of draft and of review shares."""

from collections.abc import Callable
from typing import Any

from core.decoding import convert
from core.ui.forms import ReviewForm
from organizations.actors import Actor
from organizations.admin.actions import Action
from organizations.admin.base import TenantAdmin
from organizations.reviews import ReviewInput


def review_action(service: Callable[..., Any], subject: str, *, offered: Callable[[Any], bool]) -> Action:
    """The decision, taken by `service(actor=, <subject>=, review=)`."""

    def review(actor: Actor, draft: Any, **values: str) -> str:
        service(actor=actor, review=convert(values, ReviewInput), **{subject: draft.id})
        return f"{values['decision'].capitalize()} {draft}."

    hint = "The workspace shows the evidence in full."
    return Action("review", "Review", review, hint=hint, form=ReviewForm, offered=offered)


class ReviewAdmin(TenantAdmin):
    list_display = ("subject", "decision", "rationale", "self_reviewed", "created_by", "created_at")
    list_filter = ("decision", "self_reviewed")
    parents = ("subject",)
