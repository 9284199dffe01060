"""A notification's body in each format, and its signature."""

import html
from datetime import datetime
from uuid import UUID

import msgspec
from standardwebhooks import Webhook

from core.structs import Record
from core.ui.formats import excerpt

# Slack refuses a section of more than 3,000 characters, and escaping can make one character five.
LONGEST_SLACK_TEXT = 600


class EventData(Record):
    id: UUID
    summary: str
    url: str
    actor: str
    organization_id: UUID
    organization: str


class Event(Record):
    """The payload that Standard Webhooks recommends."""

    type: str
    timestamp: datetime
    data: EventData


def standard_body(event: Event) -> bytes:
    return msgspec.json.encode(event)


def slack_body(event: Event) -> bytes:
    """Users' words go only where Slack reads no markup, so a name such as `<!channel>` alerts nobody."""
    summary, byline = _slack_text(event.data.summary), _slack_text(f"{event.data.organization} · {event.data.actor}")
    link = {"type": "mrkdwn", "text": f"<{event.data.url}|Open in Anchorgate>"}
    blocks = [{"type": "section", "text": _plain(summary)}, {"type": "context", "elements": [_plain(byline), link]}]
    return msgspec.json.encode(
        {"text": summary, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False, "blocks": blocks}
    )


def signed_headers(*, secret: str, message_id: str, sent_at: datetime, body: bytes) -> dict[str, str]:
    return {
        "Content-Type": "application/json",
        "User-Agent": "Anchorgate",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, sent_at, body.decode()),
    }


def _slack_text(text: str) -> str:
    return html.escape(excerpt(text, LONGEST_SLACK_TEXT), quote=False)


def _plain(text: str) -> dict[str, str | bool]:
    return {"type": "plain_text", "text": text, "emoji": False}
