import json

import pytest

from support import aspire


@pytest.mark.exhaustive
def test_learn_with_no_arguments_reaches_its_targets(tmp_path):
    finished = aspire("learn", "--json", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    learned = json.loads(finished.stdout)
    tasks = learned["tasks"]
    assert len(tasks) >= 3
    assert all(task["heldout"]["trials"] == 50 and task["heldout"]["successes"] >= 40 for task in tasks)
    assert any(task["dev_score"] > task["first_dev_score"] and not task["rounds"] for task in tasks)
    assert any(task["dev_score"] > task["first_dev_score"] and task["rounds"] for task in tasks)
    assert learned["promoted"]
