"""A mapping's curve over the anchors that it was fitted on."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from core.ui.charts.plot import Axis, Plot, Point
from core.ui.formats import excerpt, number

SCALE = Axis(0, 100, (0, 25, 50, 75, 100))
MOST_DOTS = 400
MOST_CORNERS = 400


class AnchorDot(NamedTuple):
    """One anchor, or `weight` anchors at the same place."""

    key: str
    raw: float
    human: float
    weight: int = 1


class Curve(NamedTuple):
    """(raw score, human score) corners in rising order. The curve is flat beyond the first and the last."""

    label: str
    points: Sequence[Point]

    def at(self, raw: float) -> float:
        index = bisect_right(self.points, raw, key=lambda point: point[0])
        if index in (0, len(self.points)):
            return self.points[max(index - 1, 0)][1]
        (x0, y0), (x1, y1) = self.points[index - 1 : index + 1]
        return y0 + (y1 - y0) * (raw - x0) / (x1 - x0)


def curve_chart(curves: Sequence[Curve], anchors: Sequence[AnchorDot] = (), *, boundary: float | None = None) -> str:
    """The first curve is the subject; any others are drawn dashed behind it."""
    plot = Plot(SCALE, SCALE)
    plot.y_axis("Human score")
    plot.x_axis("Judge's raw score")
    styles = ["series tone-info", *["series earlier tone-warning"] * (len(curves) - 1)]
    legend = [(style, curve.label) for style, curve in zip(styles, curves, strict=True)]
    if anchors:
        legend.append(("tone-neutral", "Anchors (larger where several meet)"))
        _draw_anchors(plot, anchors)
    if boundary is not None:
        legend.append(("guide tone-neutral", f"Pass at {boundary:g}"))
        plot.across(boundary, "guide")
    for style, curve in reversed(list(zip(styles, curves, strict=True))):
        corners = [raw for raw, _ in curve.points]
        raws = [0, *corners, 100] if len(corners) <= MOST_CORNERS else [step / 4 for step in range(401)]
        plot.path(((raw, curve.at(raw)) for raw in raws), style)
    for raw in range(0, 101, 5):
        values = "".join(f"\n{curve.label}: {curve.at(raw):.1f}" for curve in curves)
        plot.dot((raw, curves[0].at(raw)), "unseen tone-info", f"Raw score {raw}{values}")
    return plot.render(
        "The human score that each raw score maps to",
        height=280,
        columns=["Raw score", *(curve.label for curve in curves)],
        rows=([str(raw), *(number(curve.at(raw), 1) for curve in curves)] for raw in range(0, 101, 10)),
        legend=legend,
    )


def _draw_anchors(plot: Plot, anchors: Sequence[AnchorDot]) -> None:
    cell = 4 if len(anchors) > MOST_DOTS else 0.5
    groups = defaultdict(list)
    for anchor in anchors:
        groups[round(anchor.raw / cell), round(anchor.human / cell)].append(anchor)
    largest = max(sum(anchor.weight for anchor in group) for group in groups.values())
    smallest_radius = 2 if len(anchors) > MOST_DOTS else 3.5
    for group in groups.values():
        weights = [anchor.weight for anchor in group]
        count = sum(weights)
        raw, human = fmean([a.raw for a in group], weights), fmean([a.human for a in group], weights)
        name = excerpt(group[0].key, 60) if count == 1 else f"{count:,} anchors"
        radius = smallest_radius + 5.5 * math.sqrt((count - 1) / max(largest, 8))
        plot.dot((raw, human), "faint tone-neutral", f"{name}\nJudge {raw:.1f}, people {human:.1f}", radius=radius)
