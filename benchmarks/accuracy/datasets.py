"""Folders of human labels and judge scores, as arrays on 0 to 100."""

import csv
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.stats.sample import Sample
from calibration.stats.values import TOP_SCORE, Floats, Integers


@dataclass(frozen=True, eq=False)
class Panel:
    """One judge on one criterion: `human[system, prompt]` and `raw[repeat, system, prompt]`, NaN where missing."""

    dataset: str
    criterion: str
    judge: str
    human: Floats
    raw: Floats

    def is_another_judge_for(self, other: "Panel") -> bool:
        return (self.dataset, self.criterion) == (other.dataset, other.criterion) and self.judge != other.judge

    def draw_items(self, random: np.random.Generator, count: int, system: int | None = None) -> Integers:
        """Random labelled items, from one system or from all, as positions in the flattened arrays."""
        usable = ~np.isnan(self.human)
        if system is not None:
            usable &= (np.arange(len(usable)) == system)[:, None]
        return np.sort(random.permutation(np.flatnonzero(usable))[:count])

    def sample(self, items: Integers, repeats: Integers) -> Sample:
        runs = self.raw.reshape(len(self.raw), -1)[np.ix_(repeats, items)]
        return Sample([f"item-{item:07}" for item in items], self.human.ravel()[items], runs)


def load_panels(folder: Path) -> list[Panel]:
    """Every panel of every dataset in the folder, or of the folder itself if it is a dataset."""
    found = sorted([*folder.glob("items.csv"), *folder.glob("*/items.csv")])
    return [panel for items in found for panel in _load_dataset(items.parent)]


def _load_dataset(folder: Path) -> list[Panel]:
    items = _rows(folder / "items.csv")
    systems, prompts = (_numbered([item[column] for item in items]) for column in ("system", "prompt_id"))
    place = {item["item_id"]: (systems[item["system"]], prompts[item["prompt_id"]]) for item in items}
    shape = (len(systems), len(prompts))

    totals: dict[str, Floats] = defaultdict(lambda: np.zeros((2, *shape)))
    for row, score in _scores(folder / "human.csv"):
        totals[row["criterion"]][:, *place[row["item_id"]]] += (score, 1)
    with np.errstate(invalid="ignore"):
        human = {criterion: (total / count).round(6) for criterion, (total, count) in totals.items()}

    runs: dict[tuple[str, str], dict[str, Floats]] = defaultdict(lambda: defaultdict(lambda: np.full(shape, np.nan)))
    for row, score in _scores(folder / "judge.csv"):
        runs[row["criterion"], row["judge"]][row["repeat"]][place[row["item_id"]]] = score
    return [
        Panel(folder.name, criterion, judge, human[criterion], np.array([repeats[name] for name in sorted(repeats)]))
        for (criterion, judge), repeats in sorted(runs.items())
        if criterion in human
    ]


def _scores(path: Path) -> list[tuple[dict[str, str], float]]:
    """The files declare no scale, so a criterion's is taken to run between the whole numbers around its scores."""
    rows = [row for row in _rows(path) if row["score"]]
    seen = defaultdict(list)
    for row in rows:
        seen[row["criterion"]].append(float(row["score"]))
    scales = {criterion: (math.floor(min(scores)), math.ceil(max(scores))) for criterion, scores in seen.items()}

    def convert(row: dict[str, str]) -> float:
        low, high = scales[row["criterion"]]
        return (float(row["score"]) - low) / (high - low) * TOP_SCORE

    return [(row, convert(row)) for row in rows]


def _numbered(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
