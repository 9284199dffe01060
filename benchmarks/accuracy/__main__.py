"""How often verdicts and drift checks are right, on datasets with human labels and judge scores.

python -m benchmarks.accuracy FOLDER
"""

import argparse
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.accuracy.datasets import Panel, load_panels
from benchmarks.accuracy.drift import measure_drift
from benchmarks.accuracy.judge_only import measure_minimum, measure_regressions
from benchmarks.accuracy.spot_checks import measure_decisions, measure_intervals
from benchmarks.accuracy.tally import Tally


def measure(panels: list[Panel], *, seed: int, draws: int, peers: bool) -> Iterator[Tally]:
    randoms = iter(np.random.default_rng(seed).spawn(5))
    yield from measure_regressions(panels, next(randoms), draws, peers)
    yield measure_minimum(panels, next(randoms), draws)
    yield from measure_decisions(panels, next(randoms), draws, peers)
    yield measure_intervals(panels, next(randoms), draws, peers)
    yield measure_drift(panels, next(randoms), draws)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds a folder for each dataset: items.csv, human.csv, judge.csv")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=10, help="sets of anchors for each judge (default 10)")
    parser.add_argument("--no-peers", action="store_true", help="leave out cje-eval and ppi-python, which are slow")
    options = parser.parse_args()
    if not options.no_peers and not (find_spec("cje") and find_spec("ppi_py")):
        parser.error("the peers are not installed: run `uv sync --frozen --group benchmarks`, or pass --no-peers")
    panels = load_panels(options.folder)
    if not panels:
        parser.error(f"{options.folder} holds no dataset")
    warnings.filterwarnings("ignore", module="cje|ppi_py|benchmarks.accuracy.peers")
    for tally in measure(panels, seed=options.seed, draws=options.draws, peers=not options.no_peers):
        print(*tally.lines(), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
