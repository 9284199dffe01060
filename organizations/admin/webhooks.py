"""Webhooks, and the log of what was sent to them."""

from typing import Any

from django import forms
from django.contrib import admin

from organizations.actors import Actor
from organizations.admin.actions import Secret, action
from organizations.admin.base import TenantAdmin
from organizations.admin.site import site
from organizations.models import Delivery, Webhook
from organizations.models.webhooks import DeliveryStatus, Format, Topic
from organizations.services import webhooks


class WebhookForm(forms.Form):
    name = forms.CharField(max_length=200)
    url = forms.CharField(
        label="URL", max_length=2000, widget=forms.URLInput, help_text="For Slack, the URL of an incoming webhook."
    )
    format = forms.ChoiceField(choices=Format.choices, initial=Format.STANDARD, widget=forms.RadioSelect)
    topics = forms.MultipleChoiceField(
        label="Send when",
        choices=Topic.choices,
        initial=Topic.values,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )


@action("Send a test", hint="It goes out as any notification does.", offered=lambda webhook: webhook.is_active)
def send_test(actor: Actor, webhook: Webhook) -> Delivery:
    return webhooks.send_test(actor=actor, webhook_id=webhook.id)


@action(
    "Edit",
    submit="Save",
    form=WebhookForm,
    initial=lambda webhook: {name: getattr(webhook, name) for name in WebhookForm.base_fields},
)
def edit(actor: Actor, webhook: Webhook, **values: Any) -> str:
    webhooks.change_webhook(actor=actor, webhook_id=webhook.id, **values)
    return "Saved."


@action(
    "Replace the secret",
    hint="The receiver refuses notifications until it has the new one. They are retried meanwhile.",
    danger=True,
    offered=lambda webhook: webhook.format == Format.STANDARD,
)
def replace_secret(actor: Actor, webhook: Webhook) -> str:
    webhooks.replace_webhook_secret(actor=actor, webhook_id=webhook.id)
    return "Replaced the signing secret."


@action("Switch off", hint="Nothing more is sent. Its log stays.", offered=lambda webhook: webhook.is_active)
def switch_off(actor: Actor, webhook: Webhook) -> str:
    webhooks.switch_webhook(actor=actor, webhook_id=webhook.id, on=False)
    return f"Switched off {webhook}."


@action("Switch on", hint="What happened meanwhile is not sent.", offered=lambda webhook: not webhook.is_active)
def switch_on(actor: Actor, webhook: Webhook) -> str:
    webhooks.switch_webhook(actor=actor, webhook_id=webhook.id, on=True)
    return f"Switched on {webhook}."


@admin.register(Webhook, site=site)
class WebhookAdmin(TenantAdmin):
    about = "Tell Slack or your own service about drift blocks, failed checks, blocked gates and waiting reviews."
    scope = None
    list_display = ("state", "host", "format", "created_at")
    fields = (*list_display, "created_by")
    record_actions = (send_test, edit, switch_off, switch_on, replace_secret)
    add_label, add_form = "Add a webhook", WebhookForm

    def add(self, actor: Actor, **values: Any) -> Webhook:
        return webhooks.create_webhook(actor=actor, **values)

    def secret(self, record: Webhook) -> Secret | None:
        advice = "Your receiver checks each notification's signature with it, through any Standard Webhooks library."
        return Secret("Signing secret", record.secret, advice) if record.format == Format.STANDARD else None


@action("Try again now", offered=lambda delivery: delivery.status != DeliveryStatus.DELIVERED and delivery.attempts)
def try_again(actor: Actor, delivery: Delivery) -> str:
    webhooks.deliver_again(actor=actor, delivery_id=delivery.id)
    return "Queued."


@admin.register(Delivery, site=site)
class DeliveryAdmin(TenantAdmin):
    about = "Each notification, and what its receiver answered. One that fails is retried for about a day."
    scope = None
    list_display = ("what_happened", "status", "attempts", "last_answer", "created_at")
    fields = ("webhook", *list_display, "last_attempt_at", "next_attempt_at", "id")
    list_filter = ("status",)
    list_select_related = ("webhook", "activity")
    parents = ("webhook",)
    record_actions = (try_again,)

    def what_happened(self, delivery: Delivery) -> str:
        return delivery.activity.summary

    def is_changing(self, record: Delivery) -> bool:
        return record.is_due
