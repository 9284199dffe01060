"""Runs in the peers' environment: reads two releases, and prints the seconds that each comparison of them took."""

import json
import logging
import sys
import time

from cje import analyze_dataset


def compare(draws: dict[str, list[dict]]) -> float:
    started = time.perf_counter()
    analyze_dataset(fresh_draws_data=draws).compare_policies("candidate", "baseline")
    return time.perf_counter() - started


if __name__ == "__main__":
    logging.disable()
    releases = json.load(sys.stdin)
    print(json.dumps([compare(releases) for _ in range(int(sys.argv[1]))]))
