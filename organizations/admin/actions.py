"""What an admin can do to one record. Each action is a form in front of a service."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from django import forms
from django.db import models


@dataclass(frozen=True)
class Secret:
    """Text to be copied and handed on. It is never kept in the session for a redirect."""

    title: str
    value: str
    advice: str


# A message, something to hand on, or a new record to go to.
Outcome = str | Secret | models.Model


@dataclass(frozen=True)
class Action:
    """`run(actor, record, **cleaned_data)` calls the service, which holds the rules: `offered` only tidies the page."""

    name: str
    title: str
    run: Callable[..., Outcome]
    _: KW_ONLY
    hint: str = ""
    form: type[forms.Form] = forms.Form
    submit: str = ""
    danger: bool = False
    offered: Callable[[Any], bool] = lambda record: True
    initial: Callable[[Any], dict[str, Any]] = lambda record: {}

    def form_for(self, record: Any, data: Any = None) -> forms.Form:
        return self.form(data, initial=self.initial(record), auto_id=f"{self.name}-%s")


def action(title: str, **options: Any) -> Callable[[Callable[..., Outcome]], Action]:
    """The function's name becomes the last part of the action's address."""
    return lambda run: Action(run.__name__.replace("_", "-"), title, run, **options)
