"""Timings as Markdown."""

from collections.abc import Sequence
from math import inf
from statistics import median

from benchmarks.width.routes import Timings

ORGANIZATIONS = ("demo", "small", "full", "large")
MOST_MILLISECONDS = 100
MOST_TIMES_SLOWER = 2


def print_table(timings: Timings, columns: Sequence[str]) -> None:
    print("", "| Milliseconds | " + " | ".join(columns) + " |", "| --- " * (1 + len(columns)) + "|", sep="\n")
    for name, row in timings.items():
        print(f"| {name} |", *(f"{row[column]:,.1f} |" if column in row else "|" for column in columns))


def print_comparison(timings: Timings) -> None:
    print_table(timings, ORGANIZATIONS)
    for name in ORGANIZATIONS:
        column = [row[name] for row in timings.values() if name in row]
        slow = f"{sum(value > MOST_MILLISECONDS for value in column)} over {MOST_MILLISECONDS}"
        print(f"{name}: {len(column)} requests, median {median(column):.1f}, longest {max(column):.1f}, {slow}")
    for larger, smaller in (("large", "demo"), ("large", "full"), ("small", "demo")):
        ratios = {name: row[larger] / row[smaller] for name, row in timings.items() if {larger, smaller} <= row.keys()}
        missed = sorted(((ratio, name) for name, ratio in ratios.items() if ratio > MOST_TIMES_SLOWER), reverse=True)
        share = f"{len(missed)} of {len(ratios)} over {MOST_TIMES_SLOWER}"
        print(f"\n{larger} / {smaller}: median {median(ratios.values()):.2f}, {share}")
        for ratio, name in missed:
            print(f"  {ratio:.1f}  {name}")


def print_growth(timings: Timings, sizes: Sequence[str]) -> None:
    growing = {
        name: row for name, row in timings.items() if row.get(sizes[-1], 0) > MOST_TIMES_SLOWER * row.get(sizes[0], inf)
    }
    print_table(growing, sizes)
    print(f"{len(timings) - len(growing)} other requests take at most twice as long at {sizes[-1]} times the size.")
