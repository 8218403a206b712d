"""Kills `aspire learn` at random times, and runs the same command again until it ends."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest

import lifting
from fake_api import signature
from support import LIFT

COMMAND = f"""
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark
from aspire.cli.main import main
LiberoBenchmark.seeds = {{"dev": range(51, 53), "unseen": range(66, 67), "heldout": range(1501, 1503)}}
RobosuiteBenchmark.seeds = {lifting.FEW_SEEDS}
main()
"""


def records(folder):
    """An episode that ran again would be stored again, as a new file."""
    return {file: file.stat().st_mtime_ns for file in folder.glob("run/episodes/*/*/[!.]*/outcome.json")}


def files_in(run):
    """Unlike a glob, a walk passes over drafts that are renamed under it."""
    return sum(name.endswith(".json") for *_, names in os.walk(run) for name in names)


def learn(folder, *arguments, rng=None):
    """Returns the result, and how many kills it took. Each comes up to 1.5 s after one of the first few new files."""
    folder.mkdir()
    (folder / "small.yaml").write_text(json.dumps({"verifier": lifting.SMALL_VERIFIER}))
    command = [
        sys.executable,
        "-c",
        COMMAND,
        "learn",
        *arguments,
        "--config=small.yaml",
        "--workers=1",
        "--out=run",
        "--json",
    ]
    kills, finished = 0, {}
    while True:
        with (folder / "out.json").open("w") as output:
            process = subprocess.Popen(command, cwd=folder, stdout=output, start_new_session=True)
        if rng:
            enough = files_in(folder / "run") + rng.randint(1, 30)
            while process.poll() is None and files_in(folder / "run") < enough:
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 1.5))
            process.kill()
        status = process.wait(600)
        assert finished.items() <= records(folder).items()
        finished = records(folder)
        if status != -signal.SIGKILL:
            assert status == 0
            return json.loads((folder / "out.json").read_text().replace(str(folder), "")), kills
        kills += 1


@pytest.mark.exhaustive
def test_with_builtin_it_ends_with_the_same_result_and_repeats_no_episode(tmp_path):
    arguments = "libero_goal_task:4", "libero_object_swap:9", "--at-once=2"
    undisturbed, _ = learn(tmp_path / "whole", *arguments)
    resumed, kills = learn(tmp_path / "killed", *arguments, rng=random.Random(0))
    assert kills >= 3
    assert len(undisturbed["promoted"]) == 2
    assert resumed == undisturbed


@pytest.mark.exhaustive
def test_with_a_model_no_reply_that_was_received_is_asked_for_again(api, tmp_path):
    repeated = []

    def model(request):
        stored = "".join(file.read_text() for file in tmp_path.glob("killed/run/jobs/*/transcript.jsonl"))
        if f"toolu_{signature(request, len(request['messages']))[:8]}" in stored:
            repeated.append(request)
        time.sleep(0.2)
        return lifting.model(request)

    api.model = model
    resumed, kills = learn(tmp_path / "killed", LIFT, "--agent=anthropic", rng=random.Random(1))
    assert kills >= 2
    assert (repeated, resumed["promoted"]) == ([], ["raise-tool"])
    assert len(api.requests) <= 11 + kills
