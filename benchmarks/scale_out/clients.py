"""Clients that send each request to either server, and write down what they were told had been stored."""

import random
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import httpx

from benchmarks.speed.data import made_up_cases

RESULTS_A_RUN = 1000
CASES_A_JOB = 25
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Records:
    """What was set up before the clients started."""

    evaluation: int
    uploading_judge: int
    calling_judge: int
    mapping: str
    observations: list[dict[str, Any]]


@dataclass
class Ledger:
    # By run id: the number of results and the sum of their raw scores.
    runs: dict[int, tuple[int, int]] = field(default_factory=dict)
    verdicts: list[str] = field(default_factory=list)
    drift_checks: list[str] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


class Client:
    def __init__(self, number: int, servers: list[httpx.Client], records: Records, ledger: Ledger) -> None:
        self.random, self.servers, self.records, self.ledger = random.Random(number), servers, records, ledger
        self.keys = [case.key for case in made_up_cases(RESULTS_A_RUN, number, with_text=False)]
        self.runs: list[int] = []

    def work(self, until: float) -> None:
        mix: dict[Callable[[], None], int] = {
            self.import_run: 15,
            self.import_run_on_both_servers: 5,
            self.verdict: 20,
            self.drift_check: 5,
            self.judge_job: 3,
            self.page: 52,
        }
        while time.monotonic() < until:
            [step] = self.random.choices(list(mix), list(mix.values())) if len(self.runs) > 1 else [self.import_run]
            started = time.perf_counter()
            try:
                step()
            except (httpx.HTTPError, AssertionError) as error:
                self.ledger.errors.append(f"{step.__name__}: {error!r}")
            self.ledger.seconds[step.__name__].append(time.perf_counter() - started)

    def import_run(self) -> None:
        self._import([self.random.choice(self.servers)])

    def import_run_on_both_servers(self) -> None:
        """The same request twice at once, as a retry through a load balancer would send it."""
        self._import(self.servers)

    def verdict(self) -> None:
        run, baseline = self.random.sample(self.runs, 2)
        self.ledger.verdicts.append(
            self._send("POST", f"/api/runs/{run}/verdicts", baselineRunId=baseline).json()["id"]
        )

    def drift_check(self) -> None:
        """It holds the lifecycle lock alone, while imports and verdicts share it."""
        path = f"/api/calibration/mappings/{self.records.mapping}/drift"
        self.ledger.drift_checks.append(self._send("POST", path, observations=self.records.observations).json()["id"])

    def judge_job(self) -> None:
        scores = self.random.choices(range(101), k=CASES_A_JOB)
        cases = [
            {"caseKey": key, "output": f"{uuid4().hex} {score}"} for key, score in zip(self.keys, scores, strict=False)
        ]
        metrics = [{"key": "called", "judgeConfigId": self.records.calling_judge}]
        job = self._send(
            "POST", f"/api/evaluations/{self.records.evaluation}/runs/score", cases=cases, metrics=metrics
        ).json()
        self.ledger.prompts += [case["output"] for case in cases]
        while job["status"] in ("queued", "running"):
            time.sleep(POLL_SECONDS)
            job = self._send("GET", f"/api/jobs/{job['jobId']}").json()
        assert job["status"] == "succeeded", job
        self.ledger.runs[job["resultId"]] = (len(scores), sum(scores))

    def page(self) -> None:
        lists = ("", "/verdicts", "/drift", "/jobs", "/activity")
        records = (
            f"/evaluations/{self.records.evaluation}",
            f"/runs/{self.runs[-1]}",
            f"/mappings/{self.records.mapping}",
        )
        self._send("GET", "/calibration" + self.random.choice(lists + records))

    def _import(self, servers: list[httpx.Client]) -> None:
        scores = self.random.choices(range(40, 90), k=RESULTS_A_RUN)
        results = [{"caseKey": key, "rawScore": score} for key, score in zip(self.keys, scores, strict=True)]
        body = {"metrics": [{"key": "quality", "judgeConfigId": self.records.uploading_judge, "results": results}]}
        path, once = f"/api/evaluations/{self.records.evaluation}/runs/import", {"Idempotency-Key": uuid4().hex}
        with ThreadPoolExecutor() as threads:
            answers = list(threads.map(lambda server: server.post(path, json=body, headers=once), servers))
        ids = {answer.raise_for_status().json()["id"] for answer in answers}
        assert len(ids) == 1, f"one request made the runs {ids}"
        self.runs += ids
        self.ledger.runs[self.runs[-1]] = (len(scores), sum(scores))

    def _send(self, method: str, path: str, **body: Any) -> httpx.Response:
        return self.random.choice(self.servers).request(method, path, json=body or None).raise_for_status()
