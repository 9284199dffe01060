"""How forms look, and the forms that every kind of decision shares."""

from django import forms
from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class RationaleForm(forms.Form):
    rationale = forms.CharField(
        widget=forms.Textarea({"rows": 3}),
        help_text="Say why in a sentence. It is kept for good, with your name and the time.",
    )


class ReviewForm(RationaleForm):
    decision = forms.ChoiceField(choices=[("approved", "Approve"), ("rejected", "Reject")])
