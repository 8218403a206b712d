import json
import subprocess
import sys

import pytest

# Every stage of the learning, on fewer seeds.
COMMAND = """
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire.cli.main import main
LiberoBenchmark.seeds = {"dev": range(51, 57), "unseen": range(66, 68), "heldout": range(1501, 1511)}
main()
"""


@pytest.mark.exhaustive
def test_learn_with_no_arguments_reaches_its_targets(tmp_path):
    finished = subprocess.run([sys.executable, "-c", COMMAND, "learn", "--json"], cwd=tmp_path, capture_output=True)
    assert finished.returncode == 0, finished.stderr
    learned = json.loads(finished.stdout)
    tasks = learned["tasks"]
    assert len(tasks) >= 3
    assert all(task["heldout"]["trials"] == 10 and task["heldout"]["successes"] >= 8 for task in tasks)
    assert any(task["dev_score"] > task["first_dev_score"] and not task["rounds"] for task in tasks)
    assert any(task["dev_score"] > task["first_dev_score"] and task["rounds"] for task in tasks)
    assert learned["promoted"]
