import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="the example needs curl and jq")
def test_the_manuals_curl_example_prints_what_its_comments_say(server):
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    (script,) = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    variables = os.environ | {"ANCHORGATE_URL": server.url, "ANCHORGATE_API_KEY": server.key, "no_proxy": "*"}

    done = subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, text=True, check=True)

    assert done.stdout.split() == re.findall(r"  # (\S+)$", script, re.MULTILINE)
