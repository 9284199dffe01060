"""Mail goes out from a worker, so that a page's speed never tells whether an account exists."""

from uuid import UUID

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from procrastinate.contrib.django import app

PASSWORD_MAIL, INVITATION_MAIL = "mail_password_link", "mail_invitation"


def queue_mail(task: str, record_id: UUID) -> None:
    """The queue holds only an id. The link is made when the mail is sent."""
    if settings.MAIL_IS_SET_UP:
        app.configure_task(task).defer(record_id=str(record_id))


def send(template: str, *, to: str, subject: str, **context: object) -> None:
    send_mail(subject, render_to_string(f"organizations/mail/{template}.txt", context), None, [to])
