"""How scores are spread over the scale."""

from collections.abc import Sequence

from core.ui.charts.plot import Axis, Plot
from core.ui.formats import number


def histogram_chart(title: str, counts: Sequence[int], *, boundary: float) -> str:
    """`counts` holds the anchors in each equal part of the 0 to 100 scale, from the lowest."""
    width = 100 / len(counts)
    parts = [(index * width, f"{index * width:g} to {(index + 1) * width:g}", n) for index, n in enumerate(counts)]
    plot = Plot(Axis(0, 100, range(0, 101, 20)), Axis.around([0, 4, *counts]))
    plot.y_axis("Anchors")
    plot.x_axis("Human score")
    for start, label, count in parts:
        plot.band((start + 0.4, count), (start + width - 0.4, 0), "info solid", f"{label}: {number(count)}")
    plot.upright(boundary, "guide")
    plot.text((boundary, plot.y.high), f"Pass at {boundary:g}", dy=-5)
    rows = ([label, number(count)] for _, label, count in parts)
    return plot.render(title, height=120, columns=["Human score", "Anchors"], rows=rows)
