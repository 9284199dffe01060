"""Outcomes of trials, and their averages as Markdown tables."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

POOLED = "Pooled"
Outcomes = dict[str, list[float]]


class Tally:
    """One table: a row for each rule, a column for each dataset, and in each cell the average of every measure."""

    def __init__(self, title: str, **formats: str) -> None:
        self.title, self._formats = title, formats
        self._rows: dict[str, dict[str, Outcomes]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))

    def add(self, row: str, dataset: str, **measures: float) -> None:
        for column in (dataset, POOLED):
            for measure, value in measures.items():
                self._rows[row][column][measure].append(value)

    def mean(self, row: str, measure: str, column: str = POOLED) -> float:
        return fmean(self._rows[row][column][measure])

    def lines(self) -> Iterator[str]:
        columns = [POOLED, *sorted({column for cells in self._rows.values() for column in cells} - {POOLED})]
        yield f"### {self.title}\n"
        yield f"| | {' | '.join(columns)} |"
        yield f"|{' --- |' * (len(columns) + 1)}"
        for row, cells in self._rows.items():
            yield f"| {row} | {' | '.join(self._cell(cells[column]) for column in columns)} |"

    def _cell(self, outcomes: Outcomes) -> str:
        shown = [format(fmean(outcomes[name]), spec) for name, spec in self._formats.items() if outcomes[name]]
        return " / ".join(shown) or "no trials"
