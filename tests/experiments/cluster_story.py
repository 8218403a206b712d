"""Run in namespaces of its own, in an experiment's folder. It writes what it saw to story.json."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

BIN, HERE = Path(sys.executable).parent, Path.cwd()
ADDRESS = "127.0.0.1:6399"
NODE = ["--block", "--disable-usage-stats", "--num-gpus=0", "--object-store-memory=100000000", '--resources={"TPU": 0}']


def start_node(*options, **environment):
    """Its processes see an empty folder in place of the driver's, and have no key."""
    hide = f'mount -t tmpfs none "{HERE}" && cd / && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", hide, "sh", BIN / "ray", "start", *NODE, *options]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC")}
    inherited |= environment | {"PYTHONUNBUFFERED": "1"}
    node = subprocess.Popen(command, env=inherited, stdout=subprocess.PIPE, text=True, start_new_session=True)
    # Nodes that start together on one machine choose the same sockets.
    assert any("Ray runtime started" in line for line in node.stdout)
    return node


def descendants(pid):
    children = [
        int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
    ]
    return [each for child in children for each in (child, *descendants(child))]


def kill(*pids):
    subprocess.run(["kill", "-KILL", *map(str, pids)], stderr=subprocess.DEVNULL, check=False)


def sweep(out):
    command = [BIN / "aspire", "sweep", "mine.yaml", "--address", ADDRESS, "--workers", "2", "--out", out]
    with (HERE / f"{out}.log").open("a") as log:
        return subprocess.Popen(command, stdout=log, stderr=log)


def records():
    return {
        str(file): file.stat().st_mtime_ns for file in HERE.glob("disturbed/arms/*/*/episodes/*/*/[!.]*/outcome.json")
    }


def after_more_episodes(count, driver):
    wanted = len(records()) + count
    while len(records()) < wanted:
        assert driver.poll() is None, (HERE / "disturbed.log").read_text()
        time.sleep(0.02)


def main(scratch):
    os.environ.update(
        RAY_AUTH_TOKEN=secrets.token_hex(32), RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1"
    )
    other = Path(scratch, "other/mujoco-9.9.dist-info")
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: mujoco\nVersion: 9.9\n")
    start_node("--head", "--port=6399", "--num-cpus=0", "--include-dashboard=false", f"--temp-dir={scratch}/ray")
    environments = [{}, {}, {"PYTHONPATH": str(other.parent)}]
    first, second, _ = (start_node("--address", ADDRESS, "--num-cpus=1", **its) for its in environments)

    driver = sweep("disturbed")
    workers = []
    while len(workers) < 2:
        after_more_episodes(2, driver)
        pids = (pid for node in (first, second) for pid in descendants(node.pid))
        workers = [pid for pid in pids if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(b"ray::Worker")]
    sees_our_folder = [Path(f"/proc/{pid}/root{HERE}/mine.yaml").exists() for pid in workers]
    kill(workers[0])
    after_more_episodes(4, driver)
    kill(second.pid, *descendants(second.pid))
    while "A node has left" not in (HERE / "disturbed.log").read_text():
        after_more_episodes(0, driver)
        assert driver.poll() is None
        time.sleep(0.1)
    after_more_episodes(2, driver)
    driver.send_signal(signal.SIGKILL)
    driver.wait()
    before = records()
    status = sweep("disturbed").wait()
    story = {"status": status, "before": before, "after": records(), "sees_our_folder": sees_our_folder}
    (HERE / "story.json").write_text(json.dumps(story))


if __name__ == "__main__":
    main(sys.argv[1])
