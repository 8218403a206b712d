"""A real Ray cluster of four nodes, in a network namespace that has nothing but loopback."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import lifting
from aspire.reports.runs import episodes
from support import LIFT, aspire

# With a process namespace too, no process outlives the story.
UNSHARE = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", *(["--map-root-user"] if os.geteuid() else [])]


@pytest.mark.exhaustive
def test_killing_a_worker_a_node_and_the_driver_changes_no_result(tmp_path):
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("This machine lets no user make namespaces.")
    arms = {"learns": {}, "lifts": {"programs": "lifts.py", "seeds": "1001-1010"}}
    (tmp_path / "mine.yaml").write_text(json.dumps({"settings": {"tasks": LIFT}, "arms": arms}))
    (tmp_path / "lifts.py").write_text(lifting.SOLUTION)
    with tempfile.TemporaryDirectory(prefix="ray") as scratch:  # Ray's sockets need a short path.
        story = [sys.executable, Path(__file__).with_name("cluster_story.py"), scratch]
        command = [*UNSHARE, "sh", "-ec", 'ip link set lo up; exec "$@"', "sh", *story]
        told = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"HOME": scratch}, capture_output=True, text=True, timeout=500
        )
    log = "".join(file.read_text() for file in tmp_path.glob("*.log"))
    assert told.returncode == 0, told.stderr + log
    story = json.loads((tmp_path / "story.json").read_text())
    assert (story["status"], story["sees_our_folder"]) == (0, [False, False]), log
    assert "is refused: it has mujoco 9.9, and the driver 3.3.0" in log
    assert story["before"].items() < story["after"].items()

    assert aspire("sweep", "mine.yaml", "--workers", 1, "--out", "calm", cwd=tmp_path).returncode == 0
    calm, disturbed = (json.dumps(list(episodes(tmp_path / name))).replace(name, "") for name in ("calm", "disturbed"))
    assert calm == disturbed
    assert (len(json.loads(calm)), len(story["after"])) == (130 + 10, len(list(tmp_path.glob("calm/**/outcome.json"))))


def test_an_address_where_nothing_answers_is_said_at_once(tmp_path):
    (tmp_path / "p.py").write_text("pass")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address, status, message in [
            (f"127.0.0.1:{unused.getsockname()[1]}", 1, "Cannot join"),
            ("head", 2, "HOST:PORT"),
        ]:
            finished = aspire("eval", "p.py", "--task", LIFT, "--address", address, cwd=tmp_path)
            assert (finished.returncode, message in finished.stderr) == (status, True)
