"""The tables on a run's pages."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse

from core.ui import formats, html
from core.ui.table_view import TableView
from core.ui.tables import Column, Filter, Table
from scorers.models import Run, Scoring
from scorers.rules.results import OK
from scorers.selectors.comparisons import RunComparison
from scorers.selectors.results import searchable_results
from scorers.selectors.runs import case_texts

RAW_SCORE = Column("Raw", "raw_score", style="number", sort="raw_score", term="raw score")
MAPPED_SCORES = [
    Column(
        "Normalized", "normalized_score", partial(formats.number, places=3), style="number", term="normalized score"
    ),
    Column("Human scale", "human_scale_score", style="number", sort="human_scale_score", term="human points"),
]
STATUS = Filter(
    "status",
    "Status",
    [OK, ("failed", "Any failure"), "malformed", "timeout", "error"],
    where=lambda status: ~Q(status=OK) if status == "failed" else Q(status=status),
)


def case_url(run: Run, baseline: Run | None, key: str) -> str:
    return reverse("run-case", args=[run.id], query={"key": key, "baseline": baseline.id if baseline else ""})


def _text(label: str, path: str, length: int) -> Column:
    return Column(label, path, lambda text: formats.excerpt(text, length) or formats.MISSING, style="prose")


def result_table(request: HttpRequest, run: Run, metric: Scoring, baseline: Run | None) -> TableView:
    def with_cases(rows: Sequence[Any]) -> Sequence[Any]:
        cases = case_texts(run, [row.case_key for row in rows])
        for row in rows:
            row.case = cases.get(row.case_key)
        return rows

    case = Column(
        "Case", "case_key", formats.excerpt, link=lambda row: case_url(run, baseline, row.case_key), sort="case_key"
    )
    texts = [_text("Input", "case__input", 90), _text("Output", "case__output", 90)] if run.has_text else []
    table = Table(
        "Results",
        [
            case,
            Column("Status", "status", html.badge),
            RAW_SCORE,
            *(MAPPED_SCORES if metric.mapping_id else []),
            *texts,
        ],
        search=["text"],
        search_hint="Search keys, inputs and outputs" if texts else "Search case keys",
        filters=[STATUS],
        order="case_key",
        key="case_key",
        name="results",
    )
    return TableView(request, table, searchable_results(run, metric), prepare=with_cases)


def move_table(request: HttpRequest, comparison: RunComparison) -> TableView:
    run, baseline, movement = comparison.run, comparison.baseline, comparison.movement
    texts = [_text("Baseline's output", "old__output", 220), _text("This run's output", "new__output", 220)]
    table = Table(
        "Cases that moved",
        [
            Column(
                "Case", "move__case_key", formats.excerpt, link=lambda row: case_url(run, baseline, row.move.case_key)
            ),
            Column("Baseline", "move__before", style="number", sort="before"),
            Column("This run", "move__after", style="number", sort="after"),
            Column("Change", "move__change", formats.signed, style="number", sort="change"),
            *(texts if run.has_text or baseline.has_text else []),
        ],
        search=["case_key"],
        search_hint="Search case keys",
        filters=[Filter("direction", "Direction", ["worse", "better"])],
        empty="No case moved",
    )
    return TableView(request, table, movement.largest if movement else [], prepare=comparison.with_text)
