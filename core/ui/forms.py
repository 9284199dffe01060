"""How forms look, and how a service's refusal gets back into the form that caused it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.forms.renderers import TemplatesSetting

from core.errors import ConflictError, InvalidError, TooLargeError


class FormRenderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class RationaleForm(forms.Form):
    rationale = forms.CharField(
        widget=forms.Textarea({"rows": 3}), help_text="Kept for good, with your name and the time."
    )


class ReviewForm(RationaleForm):
    decision = forms.ChoiceField(choices=[("approved", "Approve"), ("rejected", "Reject")])


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Turns a refusal that the person can act on into an error of the form, so that what they typed is kept."""
    try:
        yield
    except (InvalidError, ConflictError, TooLargeError) as refusal:
        form.add_error(None, refusal.message)
