"""Judges that call the stub provider, and background work run to its end. It needs `transactional_db`."""

from concurrent.futures import ThreadPoolExecutor

from judges.services.providers import ProviderInput, add_provider
from judges.worker import run_chores, worker_app
from tests.support.calibration import HUMAN, MAPPINGS, RAW, approve_mapping, approved_anchors, new_judge
from tests.support.provider import KEY_ENV


def run_jobs():
    """Does what a worker would: its chores, then every task that is due, and those that these defer."""

    def work():
        run_chores()
        for _ in range(2):
            worker_app().run_worker(wait=False, listen_notify=False)

    # A thread, because a browser test has an event loop running in its own.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(work).result()


def follows_people(prompt, shift=0):
    """A stub judge for the anchors of `tests.support.calibration`, whose prompts end in their keys."""
    return f"Score: {min(100, RAW[prompt.split()[-1]] + shift)}"


def stub_judge(who, stub, *, kind="openai", concurrency=8, **fields):
    provider = ProviderInput(
        name="stub", kind=kind, base_url=stub.base_url(kind), key_env=KEY_ENV, concurrency=concurrency
    )
    add_provider(organization=who.organization, provider=provider)
    return new_judge(who, provider="stub", model="stub-judge", **fields)


def start_fit(admin, judge, *, human=HUMAN, expect=202, **fields):
    body = {
        "mappingKey": "quality",
        "calibrationSetVersionId": approved_anchors(admin, human)["id"],
        "method": "isotonic",
    }
    return admin.post(f"{MAPPINGS}/run", {**body, "judgeConfigId": judge["id"], **fields}, expect=expect)


def finished(who, job):
    run_jobs()
    return who.get(f"/api/jobs/{job['jobId']}")


def approved_stub_mapping(admin, stub, human=HUMAN):
    stub.answer = follows_people
    return approve_mapping(
        admin, {"id": finished(admin, start_fit(admin, stub_judge(admin, stub), human=human))["resultId"]}
    )
