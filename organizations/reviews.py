"""What an admin sends with a decision, and how a review is answered."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from core.errors import InvalidError
from core.structs import Input, Rationale, Record
from organizations.models import Decision, Review
from organizations.models.reviews import MIN_RATIONALE


class RationaleInput(Input):
    rationale: Rationale


class ReviewInput(Input):
    decision: Literal["approved", "rejected"]
    rationale: Rationale

    @property
    def approves(self) -> bool:
        return self.decision == Decision.APPROVED


class ReviewRecord(Record):
    id: UUID
    decision: str
    rationale: str
    reviewer: str
    self_reviewed: bool
    created_at: datetime


def checked_rationale(rationale: str | None, minimum: int = MIN_RATIONALE) -> str:
    text = (rationale or "").strip()
    if len(text) < minimum:
        raise InvalidError(f"rationale: say why in at least {minimum} characters.", field="rationale")
    return text


def present_review(review: Review) -> ReviewRecord:
    return ReviewRecord(
        id=review.id,
        decision=review.decision,
        rationale=review.rationale,
        reviewer=review.created_by.email,
        self_reviewed=review.self_reviewed,
        created_at=review.created_at,
    )
