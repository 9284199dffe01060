"""Many calls to one judge, a bounded number at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing
from itertools import islice

from judges.outcomes import Outcome
from judges.providers.caller import IN_A_JOB, Caller, Judge

LONGEST_SILENCE_SECONDS = 0.25

Store = Callable[[dict[int, Outcome]], Awaitable[None]]


async def call_all(judge: Judge, prompts: Iterator[tuple[int, str]], store: Store) -> None:
    """Hands the numbered outcomes to `store` as they arrive. It is called while none do, too, and may raise to stop.

    A call keeps its slot until it is stored, so a crash loses at most as many paid calls as there are slots.
    """
    calls: dict[asyncio.Task[Outcome], int] = {}
    async with aclosing(Caller(judge, IN_A_JOB)) as caller:
        try:
            while True:
                for position, prompt in islice(prompts, judge.endpoint.concurrency - len(calls)):
                    calls[asyncio.create_task(caller.call(prompt))] = position
                if not calls:
                    return
                ended, _ = await asyncio.wait(calls, timeout=LONGEST_SILENCE_SECONDS, return_when="FIRST_COMPLETED")
                await store({calls.pop(call): call.result() for call in ended})
        finally:
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
