"""Scores over releases, with no line across a break."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.ui.charts.plot import Axis, Plot, Point
from core.ui.formats import interval, number


class TrendPoint(NamedTuple):
    """`mark` says what changed at this run; `gap` says why it cannot be compared with the one before."""

    label: str
    estimate: float | None
    low: float | None = None
    high: float | None = None
    url: str = ""
    mark: str = ""
    gap: str = ""

    @property
    def bounds(self) -> Point | None:
        return None if self.low is None or self.high is None else (self.low, self.high)


def trend_chart(title: str, points: Sequence[TrendPoint], *, minimum: float | None = None) -> str:
    """Oldest point first. A point without an estimate is left out, and the line stops there."""
    values = [
        minimum,
        minimum and minimum - 1,
        *(value for point in points for value in (point.estimate, point.low, point.high)),
    ]
    plot = Plot(Axis.slots(len(points)), Axis.around(value for value in values if value is not None))
    legend = {"series tone-info": "Mean, with its interval"}
    for slot, point in enumerate(points):
        if point.gap:
            plot.band((slot - 0.7, plot.y.high), (slot - 0.3, plot.y.low), "warning", f"Trend break: {point.gap}")
            legend["band tone-warning"] = "Trend break"
        if point.mark:
            plot.upright(slot - 0.5, "guide")
            plot.dot((slot - 0.5, plot.y.high), "tone-neutral", point.mark)
            legend["guide tone-neutral"] = "Mapping changed"
    plot.y_axis("Human points")
    plot.x_labels([point.label for point in points])
    if minimum is not None:
        plot.across(minimum, "limit")
        legend["limit tone-danger"] = f"Minimum {minimum:g}"
    for stretch in _unbroken_stretches(points):
        plot.path(stretch, "series tone-info")
    for slot, point in enumerate(points):
        _draw_point(plot, slot, point)
    return plot.render(
        title,
        height=200,
        columns=["Run", "Mean", "Interval", "Note"],
        rows=([p.label, number(p.estimate, 1), interval(p.bounds), f"{p.mark} {p.gap}".strip()] for p in points),
        legend=list(legend.items()),
        notes=list(_breaks_by_reason(points)),
    )


def _breaks_by_reason(points: Sequence[TrendPoint]) -> Iterator[tuple[str, str]]:
    labels = defaultdict(list)
    for point in points:
        if point.gap:
            labels[point.gap].append(point.label)
    for reason, (first, *others) in labels.items():
        yield f"Break before {first} and {len(others)} more:" if others else f"Break before {first}:", reason


def _unbroken_stretches(points: Sequence[TrendPoint]) -> list[list[Point]]:
    stretches: list[list[Point]] = [[]]
    for slot, point in enumerate(points):
        if point.gap or point.estimate is None:
            stretches.append([])
        if point.estimate is not None:
            stretches[-1].append((slot, point.estimate))
    return [stretch for stretch in stretches if len(stretch) > 1]


def _draw_point(plot: Plot, slot: int, point: TrendPoint) -> None:
    if point.estimate is None:
        return
    tip = f"{point.label}: {number(point.estimate, 1)}"
    if point.bounds:
        plot.line((slot, point.bounds[0]), (slot, point.bounds[1]), "whisker tone-info")
        tip += f" ({interval(point.bounds)})"
    plot.dot((slot, point.estimate), "tone-info", tip, url=point.url)
