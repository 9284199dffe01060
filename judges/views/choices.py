"""What the pages that start a job share."""

from django import forms

from judges.models import JudgeConfig
from judges.selectors.providers import judges_with_a_provider
from organizations.models import Organization


class JudgeChoice(forms.ModelChoiceField):
    def __init__(self, organization: Organization) -> None:
        super().__init__(judges_with_a_provider(organization).only("name", "model"), empty_label=None, label="Judge")

    def label_from_instance(self, judge: JudgeConfig) -> str:
        return f"{judge.name} ({judge.model}, id {judge.id})"
