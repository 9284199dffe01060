import argparse
import time

import httpx

from tests.support.database import throw_away_folder
from tests.support.provider import KEY, KEY_ENV, Answer, StubProvider, last_number
from tests.support.server import Installation

CALLS = 2000
AT_A_TIME = 32
ANSWER_SECONDS = 0.2
IDEAL_SECONDS = CALLS / AT_A_TIME * ANSWER_SECONDS
POLL_SECONDS = 0.1


def post(client: httpx.Client, path: str, **body: object) -> dict:
    return client.post(path, json=body).raise_for_status().json()


def time_job(client: httpx.Client, judge_id: int) -> float:
    """From the request that starts the job until its run can be read."""
    cases = [{"caseKey": f"case-{n}", "input": "x" * 500, "output": f"{'y' * 500} {n % 101}"} for n in range(CALLS)]
    evaluation = post(client, "/api/evaluations", name="Benchmark")
    metrics = [{"key": "quality", "judgeConfigId": judge_id}]
    started = time.perf_counter()
    job = post(client, f"/api/evaluations/{evaluation['id']}/runs/score", cases=cases, metrics=metrics)
    while job["status"] in ("queued", "running"):
        time.sleep(POLL_SECONDS)
        job = client.get(f"/api/jobs/{job['jobId']}").json()
    assert (job["status"], job["done"], job["unscored"]) == ("succeeded", CALLS, 0), job
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=f"Times {CALLS} calls to a stub provider, through `anchorgate serve`.")
    parser.add_argument("--kind", choices=["openai", "anthropic"], default="openai")
    parser.add_argument("--jobs", type=int, default=3, help="the first also loads the provider's SDK")
    options = parser.parse_args()
    with (
        StubProvider() as stub,
        throw_away_folder() as folder,
        Installation(folder, **{KEY_ENV: KEY}).serving() as server,
        server.client() as client,
    ):
        stub.answer = lambda prompt: Answer(last_number(prompt), delay=ANSWER_SECONDS)
        server.installation.run("manage", *stub.add_provider_command(options.kind), f"--concurrency={AT_A_TIME}")
        template = "Rate the answer. {{input}} {{output}}"
        judge = post(client, "/api/llm-judge/configs", name="Stub", promptTemplate=template, provider="stub", model="m")
        print(f"{CALLS} calls of {ANSWER_SECONDS} s, {AT_A_TIME} at a time: ideally {IDEAL_SECONDS} s")
        for number in range(1, options.jobs + 1):
            seconds = time_job(client, judge["id"])
            print(f"job {number}: {seconds:.2f} s, {seconds / IDEAL_SECONDS:.2f} times the ideal")
        print(f"{len(stub.requests)} requests, at most {stub.most_in_flight} at once")


main()
