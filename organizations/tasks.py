"""What a worker does for this app."""

from procrastinate import RetryStrategy
from procrastinate.contrib.django import app

from organizations.services import deliveries, invitations, mail, passwords

# For a database or a mail server that is away. A webhook's own failures are retried by its delivery.
PATIENTLY = RetryStrategy(max_attempts=5, exponential_wait=5)


@app.task(name=deliveries.TASK, retry=PATIENTLY)
def deliver_notification(delivery_id: str, after: int) -> None:
    deliveries.attempt_delivery(delivery_id=delivery_id, after=after)


@app.task(name=mail.PASSWORD_MAIL, retry=PATIENTLY)
def mail_password_link(record_id: str) -> None:
    passwords.mail_password_link(user_id=record_id)


@app.task(name=mail.INVITATION_MAIL, retry=PATIENTLY)
def mail_invitation(record_id: str) -> None:
    invitations.mail_invitation(invitation_id=record_id)
