import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from benchmarks.speed.rows import ROW_GROUPS, Line


def figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:#.3g} {unit}"


def cells(line: Line) -> list[str]:
    ours = [line.work, figure(line.ours, line.unit)]
    if line.theirs is None:
        return [*ours, "", "", ""]
    if line.times_better:
        ratio, target = line.theirs / line.ours, f"{line.times_better} times"
        found, is_met = f"{ratio:,.1f} times {'faster' if line.unit == 's' else 'less'}", ratio >= line.times_better
    else:
        ratio, target = line.ours / line.theirs, f"within {line.within}" if line.within else ""
        found, is_met = f"{ratio:.2f} of it", not line.within or ratio <= line.within
    return [
        *ours,
        f"{line.other}: {figure(line.theirs, line.unit)}",
        found,
        target + ("" if is_met else ", **missed**"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description="Prints a table of medians.")
    parser.add_argument("--only", nargs="+", choices=ROW_GROUPS, default=ROW_GROUPS, help="the rows to measure")
    parser.add_argument("--no-peers", action="store_true", help="leave out Phoenix, which takes minutes, and cje-eval")
    parser.add_argument("--folder", default="/var/tmp", help="where the databases go; it should be a real disk")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Without cached bytecode every start would compile its imports.
    if not options.no_peers and not peers.is_isolated():
        peers.install()
        peers.restart_isolated()

    print("| Work | Anchorgate | Beside | Ratio | Target |", "| --- | --- | --- | --- | --- |", sep="\n")
    with tempfile.TemporaryDirectory(prefix="anchorgate-speed-", dir=options.folder) as folder, ExitStack() as stack:
        bench = Bench(Path(folder), stack, has_peers=not options.no_peers)
        for name, group in ROW_GROUPS.items():
            for line in group(bench) if name in options.only else ():
                print("|", " | ".join(cells(line)), "|", flush=True)


main()
