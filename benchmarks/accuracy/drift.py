"""Drift checks on judges that stayed the same, were replaced, or squeezed their scores."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.datasets import Panel
from benchmarks.accuracy.releases import ANCHORS
from benchmarks.accuracy.tally import Tally
from calibration.stats.drift import check_drift
from calibration.stats.fit import fit
from calibration.stats.sample import Sample
from calibration.stats.values import Integers

FIT_RUNS = 2
FEW_ANCHORS = 30
FAR = 12.0
SQUEEZE = 5


def measure_drift(panels: list[Panel], random: np.random.Generator, draws: int) -> Tally:
    """A fit on two runs, and a check on each other run. A judge without repeats is fitted and checked on its one."""
    tally = Tally("Drift checks: blocked / warned", blocked=".1%", warned=".1%")
    for panel in sorted(panels, key=lambda panel: -len(panel.raw)):
        noisy = len(panel.raw) > FIT_RUNS
        distant = [
            other
            for other in panels
            if other.is_another_judge_for(panel) and abs(np.nanmean(other.raw) - np.nanmean(panel.raw)) >= FAR
        ]
        for count in (FEW_ANCHORS, ANCHORS) if noisy else (ANCHORS,):
            for _ in range(10 * draws):
                anchors, repeats = panel.draw_items(random, count), random.permutation(len(panel.raw))
                baseline = panel.sample(anchors, repeats[:FIT_RUNS])
                fitted = fit(baseline)
                again = [panel.sample(anchors, run) for run in repeats[FIT_RUNS:, None]]
                checks = [(f"Unchanged judge, {count} anchors", current) for current in again]
                if count == ANCHORS:
                    checks += _changed(again[0] if again else baseline, distant, anchors)
                for name, current in checks:
                    status = check_drift(baseline, fitted, current).status
                    tally.add(name, panel.dataset, blocked=status == "block", warned=status == "warning")
    return tally


def _changed(sample: Sample, distant: list[Panel], anchors: Integers) -> Iterator[tuple[str, Sample]]:
    centre = np.nanmean(sample.runs)
    yield "Scale squeezed fivefold", replace(sample, runs=centre + (sample.runs - centre) / SQUEEZE)
    for other in distant:
        for run in np.arange(len(other.raw))[:, None]:
            yield f"Judge {FAR:g} points or more away", other.sample(anchors, run)
