"""Drift checks on judges that stayed the same, were replaced, or squeezed their scores."""

from dataclasses import replace

import numpy as np

from benchmarks.accuracy.datasets import Panel
from benchmarks.accuracy.releases import ANCHORS
from benchmarks.accuracy.tally import Tally
from calibration.stats.drift import check_drift
from calibration.stats.fit import fit

FIT_RUNS = 2
FEW_ANCHORS = 30
FAR = 12.0
SQUEEZE = 5


def measure_drift(panels: list[Panel], random: np.random.Generator, draws: int) -> Tally:
    """A fit on two runs and a check on a third. A judge without repeats is taken to give the same scores each time."""
    tally = Tally("Drift checks: blocked / warned", blocked=".1%", warned=".1%")
    for panel in sorted(panels, key=lambda panel: -len(panel.raw)):
        noisy = len(panel.raw) > FIT_RUNS
        distant = [
            other
            for other in panels
            if other.is_another_judge_for(panel) and abs(np.nanmean(other.raw) - np.nanmean(panel.raw)) >= FAR
        ]
        for count in (FEW_ANCHORS, ANCHORS) if noisy else (ANCHORS,):
            for _ in range(draws * (10 if noisy else 1)):
                anchors, repeats = panel.draw_items(random, count), random.permutation(len(panel.raw))
                baseline, again = panel.sample(anchors, repeats[:FIT_RUNS]), panel.sample(anchors, repeats[-1:])
                checks = [(f"Unchanged judge, {count} anchors", again)] if noisy else []
                if count == ANCHORS:
                    centre = np.nanmean(again.runs)
                    squeezed = replace(again, runs=centre + (again.runs - centre) / SQUEEZE)
                    checks.append(("Scale squeezed fivefold", squeezed))
                    for other in distant:
                        scores = other.sample(anchors, random.integers(len(other.raw), size=1))
                        checks.append((f"Judge {FAR:g} points or more away", scores))
                fitted = fit(baseline)
                for name, current in checks:
                    status = check_drift(baseline, fitted, current).status
                    tally.add(name, panel.dataset, blocked=status == "block", warned=status == "warning")
    return tally
