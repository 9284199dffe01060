"""The peers' own environment, and the network namespace that keeps them off the machine's interfaces."""

import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

import msgspec
import platformdirs

from benchmarks.speed.data import Case

REQUIREMENTS = ("arize-phoenix[pg]==20.26.1", "opentelemetry-sdk==1.45.3", "cje-eval==0.9.3")
ENVIRONMENT = platformdirs.user_cache_path("anchorgate-benchmarks") / "peers"
PYTHON = ENVIRONMENT / "bin" / "python"
ISOLATED = "ANCHORGATE_BENCHMARK_ISOLATED"


def install() -> None:
    receipt, wanted = ENVIRONMENT / "installed.txt", "\n".join(REQUIREMENTS)
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {', '.join(REQUIREMENTS)} in {ENVIRONMENT}", file=sys.stderr)
        venv.create(ENVIRONMENT, clear=True, symlinks=True, with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
        receipt.write_text(wanted)


def is_isolated() -> bool:
    return ISOLATED in os.environ


def restart_isolated() -> NoReturn:
    """Run this command again with only loopback, since Phoenix opens its gRPC port on every interface."""
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    script = 'ip link set lo up && exec "$@"'
    command = ["unshare", "--net", *as_user, "sh", "-c", script, "sh", sys.executable, *sys.orig_argv[1:]]
    os.execvpe("unshare", command, os.environ | {ISOLATED: "1"})


def time_cje(baseline: list[Case], candidate: list[Case], *, labelled: int, repeats: int) -> list[float]:
    """cje-eval has no anchors: it calibrates on the people's scores of the baseline's first cases."""
    draws = {
        name: [
            {"prompt_id": case.key, "judge_score": case.scores[0] / 100}
            | ({"oracle_label": case.human / 100} if cases is baseline and row < labelled else {})
            for row, case in enumerate(cases)
        ]
        for name, cases in (("baseline", baseline), ("candidate", candidate))
    }
    command = [PYTHON, "-P", Path(__file__).with_name("cje_comparison.py"), str(repeats)]
    done = subprocess.run(command, input=msgspec.json.encode(draws), stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(done.stdout.splitlines()[-1])
