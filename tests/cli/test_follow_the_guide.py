import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from tests.support.server import ANCHORGATE

DOCS = Path(__file__).parents[2] / "docs"


def guide_commands():
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / "ci.md").read_text(), re.DOTALL)
    return "".join(blocks).replace("\\\n", "").splitlines()


def workflow_command(name):
    return " ".join(re.search(r"anchorgate gate .*\n.*", (DOCS / "examples" / name).read_text())[0].split())


def test_the_guide_and_its_workflows_fail_a_worse_release_and_pass_the_repaired_one(server, tmp_path):
    folder = shutil.copytree(DOCS / "examples", tmp_path / "examples")
    who = {"organization": "Guide", "email": "guide@example.com"}
    environment = os.environ | {
        "PATH": f"{ANCHORGATE.parent}{os.pathsep}{os.environ['PATH']}",
        "ANCHORGATE_URL": server.url,
        "ANCHORGATE_API_KEY": server.installation.create_key(**who),
    }

    def run(command, expected):
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == expected, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    printed = "".join(run(command, int(command.endswith("# exits with 1"))) for command in guide_commands())
    assert re.findall(r"^([A-Z]+): ", printed, re.MULTILINE) == ["INFORMATIONAL", "FAIL", "PASS", "STABLE"]
    assert ElementTree.parse(folder / "verdict.xml").find("testsuite").get("failures") == "1"

    ci_key = server.installation.create_key(**who, scopes=("eval:read", "runs:write"))
    environment |= {"ANCHORGATE_API_KEY": ci_key, "LABEL": "branch", "GITHUB_STEP_SUMMARY": "verdict.md"}
    for workflow, release, code, verdict in (
        ("gitlab-ci.yml", "fixed.json", 0, "pass"),
        ("github-actions.yml", "worse.json", 1, "fail"),
    ):
        shutil.copy(folder / release, folder / "results.json")
        run(workflow_command(workflow), code)
        assert (folder / "verdict.md").read_text().startswith(f"### Anchorgate: {verdict}\n")
