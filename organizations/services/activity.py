"""The organization's log."""

from organizations.actors import Actor
from organizations.models import Activity
from organizations.services.deliveries import announce


def record_activity(*, actor: Actor, kind: str, summary: str, path: str = "") -> Activity:
    """Call this in the transaction that did the thing. `path` leads to its page."""
    activity = Activity.objects.create(**actor.stamp, kind=kind, summary=summary, path=path)
    announce(activity)
    return activity
