"""Forms whose fields carry the API's names, so that a service checks them as it would a request."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from core.decoding import convert
from core.pagination import NEWEST_FIRST
from scorers.models import Run

T = TypeVar("T")

MOST_OFFERED = 40


class InputForm(forms.Form):
    """The address fills it in, and what is left empty takes the API's default."""

    def __init__(self, request: HttpRequest, **initial: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None, initial=initial | request.GET.dict())

    def offer(
        self, name: str, rows: QuerySet[Any], label: Any = str, *, empty: str = "None", most: int = MOST_OFFERED
    ) -> None:
        """The newest rows, and the chosen one however old it is."""
        try:
            chosen = list(rows.filter(pk=self[name].value() or None))
        except (ValueError, ValidationError):
            chosen = []
        offered = dict.fromkeys([*rows.order_by(*NEWEST_FIRST)[:most], *chosen])
        self.choose_from(name, [("", empty), *((row.pk, label(row)) for row in offered)])

    def choose_from(self, name: str, choices: Iterable[tuple[Any, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices)

    def as_input(self, shape: type[T]) -> T:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        return convert(given, shape, strict=False)


def baselines_for(run: Run) -> QuerySet[Run]:
    same_release = run.imported_run_id
    others = Run.objects.filter(evaluation_id=run.evaluation_id, metric_count__gt=0)
    return others.exclude(id=same_release).exclude(original=same_release)


def run_label(run: Run) -> str:
    """Labels repeat, so a menu needs the number too."""
    name = f"{run.label} (run {run.id})" if run.label else str(run)
    return f"{name}, recalibrated" if run.original_id else name
