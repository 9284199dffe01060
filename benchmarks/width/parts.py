"""The parts of the benchmark. Each prints one table."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.width import inputs, served
from benchmarks.width.filling import Subject, kept_organizations, new_demo
from benchmarks.width.routes import Request, Timings, read_requests, time_requests
from benchmarks.width.tables import print_comparison, print_growth, print_table
from benchmarks.width.writes import write_requests
from tests.support.provider import KEY, KEY_ENV, StubProvider
from tests.support.server import Server


@dataclass
class Bench:
    folder: Path
    only: str
    repeats: int

    def reads(self) -> None:
        self._compare(partial(read_requests, only=self.only))

    def writes(self) -> None:
        os.environ[KEY_ENV] = KEY
        with StubProvider() as stub:
            stub.answer = lambda _: "Score: 50"
            self._compare(partial(write_requests, stub=stub, only=self.only))

    def sizes(self) -> None:
        with new_demo(self.folder) as demo:
            timings = inputs.time_sizes(demo, min(self.repeats, 3))
        print_growth(timings, [str(times) for times in inputs.TIMES])

    def imports(self) -> None:
        """One web process, so that every read shares the interpreter and the pool with the import."""
        with new_demo(self.folder) as demo, demo.installation.serving(ANCHORGATE_WEB_PROCESSES="1") as server:
            timings = {
                f"{path} beside {beside}": {"reads": len(samples), "median": median(samples), "longest": max(samples)}
                for beside, path, samples in served.time_reads_beside_imports(server, demo)
            }
        print_table(timings, ("reads", "median", "longest"))

    def commands(self) -> None:
        self._time_commands(served.everyday_commands)

    def upkeep(self) -> None:
        self._time_commands(served.upkeep_commands)

    def _compare(self, requests_for: Callable[[Subject], Iterator[tuple[str, Request]]]) -> None:
        """Whatever is written meanwhile is rolled back."""
        with new_demo(self.folder) as demo, kept_organizations(self.folder) as kept, ExitStack() as stack:
            requests = {}
            for subject in (demo, *kept):
                stack.enter_context(subject.rolled_back())
                requests[subject.name] = {name: partial(subject.run, each) for name, each in requests_for(subject)}
            print_comparison(time_requests(requests, self.repeats))

    def _time_commands(self, lines_for: Callable[[Server, Subject], list[str]]) -> None:
        timings: Timings = defaultdict(dict)
        with new_demo(self.folder) as demo, kept_organizations(self.folder) as kept:
            for subject in (demo, kept[-1]):
                subject.connect()
                with subject.installation.serving() as server:
                    for command, value in served.time_commands(server, subject, lines_for(server, subject)):
                        timings[command][subject.name] = value
        print_table(timings, ("demo", "large"))
