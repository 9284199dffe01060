"""The parts of the benchmark. Each prints one table."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from django.conf import settings
from django.db import transaction

from benchmarks.width import inputs, served
from benchmarks.width.filling import Subject, filled
from benchmarks.width.routes import Timings, read_requests, time_requests
from benchmarks.width.writes import write_requests
from config.database.embedded import SERVING_ROLE
from config.database.schema import connected_to
from tests.support.provider import KEY, KEY_ENV, StubProvider
from tests.support.server import Installation, Server

ORGANIZATIONS = ("demo", "small", "full", "large")
MOST_MILLISECONDS = 100
MOST_TIMES_SLOWER = 2


@dataclass
class Bench:
    folder: Path
    only: str
    repeats: int

    def reads(self) -> None:
        timings: Timings = {}
        for _, subjects in self._installations():
            requests = {name: dict(read_requests(subject, self.only)) for name, subject in subjects.items()}
            _merge(timings, time_requests(requests, self.repeats))
        _print_comparison(timings)

    def writes(self) -> None:
        timings: Timings = {}
        os.environ[KEY_ENV] = KEY
        for _, subjects in self._installations():
            with StubProvider() as stub, transaction.atomic():
                stub.answer = lambda _: "Score: 50"
                requests = {name: dict(write_requests(each, stub, self.only)) for name, each in subjects.items()}
                _merge(timings, time_requests(requests, self.repeats))
                transaction.set_rollback(True)
        _print_comparison(timings)

    def sizes(self) -> None:
        with self._demo() as (_, subjects):
            timings = inputs.time_sizes(subjects["demo"], min(self.repeats, 3))
        growing = {
            name: row for name, row in timings.items() if row.get("100", 0) > MOST_TIMES_SLOWER * row.get("1", 0) > 0
        }
        _print_table(growing, [str(times) for times in inputs.TIMES])
        print(f"{len(timings) - len(growing)} other requests take at most twice as long at 100 times the size.")

    def commands(self) -> None:
        self._time_commands(served.everyday_commands)

    def upkeep(self) -> None:
        self._time_commands(served.upkeep_commands)

    def imports(self) -> None:
        """One web process, so that every read shares the interpreter and the pool with the import."""
        with self._demo() as (installation, subjects), installation.serving(ANCHORGATE_WEB_PROCESSES="1") as server:
            timings = {
                f"{path} beside {beside}": {"reads": len(samples), "median": median(samples), "longest": max(samples)}
                for beside, path, samples in served.time_reads_beside_imports(server, subjects["demo"])
            }
        _print_table(timings, ("reads", "median", "longest"))

    def _time_commands(self, lines_for: Callable[[Server, Subject], list[str]]) -> None:
        timings: Timings = {}
        for installation, subjects in self._installations():
            name, subject = subjects.popitem()
            with installation.serving() as server:
                times = served.time_commands(server, subject, lines_for(server, subject))
                _merge(timings, {command: {name: value} for command, value in times})
        _print_table(timings, ("demo", "large"))

    def _installations(self) -> Iterator[tuple[Installation, dict[str, Subject]]]:
        for opened in (self._demo, self._kept):
            with opened() as installation:
                yield installation

    @contextmanager
    def _demo(self) -> Iterator[tuple[Installation, dict[str, Subject]]]:
        """Alone in a new database."""
        with tempfile.TemporaryDirectory(dir=self.folder) as folder, _opened(Path(folder), ORGANIZATIONS[:1]) as opened:
            yield opened

    def _kept(self) -> AbstractContextManager[tuple[Installation, dict[str, Subject]]]:
        return _opened(self.folder, ORGANIZATIONS[1:])


@contextmanager
def _opened(folder: Path, names: Iterable[str]) -> Iterator[tuple[Installation, dict[str, Subject]]]:
    installation = Installation(folder, ANCHORGATE_SECRET_KEY=settings.SECRET_KEY)
    with installation.postgres.running():
        installation.run("manage", "migrate")
        with connected_to(installation.postgres.conninfo(SERVING_ROLE)):
            yield installation, {name: filled(name, folder) for name in names}


def _merge(timings: Timings, more: Timings) -> None:
    for name, row in more.items():
        timings.setdefault(name, {}).update(row)


def _print_table(timings: Timings, columns: Sequence[str]) -> None:
    print("", "| Milliseconds | " + " | ".join(columns) + " |", "| --- " * (1 + len(columns)) + "|", sep="\n")
    for name, row in timings.items():
        print(f"| {name} |", *(f"{row[column]:,.1f} |" if column in row else "|" for column in columns))


def _print_comparison(timings: Timings) -> None:
    _print_table(timings, ORGANIZATIONS)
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
