"""Experiments on the real simulator, with the real wandb library offline."""

import csv
import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import lifting
from aspire.evaluation.workers import Workers
from aspire.experiments.design import read_experiment
from aspire.experiments.sweep import Sweep
from aspire.reports.compare import compare_folders
from aspire.reports.mirror import mirror
from aspire.reports.runs import episodes, load, total
from aspire_evosearch.learner import CampaignLearner
from fake_api import texts
from support import ASPIRE, LIFT, aspire

PROGRAMS = {"good.py": lifting.SOLUTION, "bad.py": "raise ValueError('no')"}
EVALUATIONS = {
    "settings": {"tasks": LIFT, "seeds": "1001-1006"},
    "arms": {"=bad": {"programs": "bad.py"}, "good": {"programs": "good.py"}},
}


def write_experiment(folder, **changes):
    for name, content in (PROGRAMS | {"mine.yaml": json.dumps(EVALUATIONS | changes)}).items():
        (folder / name).write_text(content)
    return folder


def stored(folder):
    """`**` would walk into drafts, which a running command renames."""
    return {file: file.stat().st_mtime_ns for file in folder.glob("arms/*/*/episodes/*/*/[!.]*/outcome.json")}


def read_wandb(command, run, *options):
    (path,) = run.glob("wandb/offline-run-*")
    environment = os.environ | {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    reader = [Path(sys.executable).with_name("wandb"), "leet", command, path, *options]
    return json.loads(subprocess.run(reader, env=environment, capture_output=True, check=True).stdout)


@pytest.fixture(autouse=True)
def wandb_at_home(monkeypatch, tmp_path):
    for name in ("WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "wandb-home"))


def test_sigterm_a_second_command_and_a_changed_program_lose_and_mix_nothing(tmp_path):
    write_experiment(tmp_path)
    command, out = ["ablate", "mine.yaml", "--workers", "1", "--json"], tmp_path / "results/mine"
    with subprocess.Popen([ASPIRE, *command], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
        while len(stored(out)) < 7 and first.poll() is None:
            time.sleep(0.02)
        first.send_signal(signal.SIGTERM)
        assert "the same command goes on" in first.stderr.read()
    finished = stored(out)
    assert (first.returncode, 7 <= len(finished) < 12) == (143, True)
    with (out / ".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Another aspire command is working in" in aspire(*command, cwd=tmp_path).stderr

    (comparison,) = json.loads(aspire(*command, cwd=tmp_path).stdout)["comparisons"]
    assert (comparison["gained"], comparison["lost"], comparison["p"]) == (6, 0, pytest.approx(2 / 2**6))
    assert finished.items() < stored(out).items()
    rows = list(csv.DictReader(aspire("export", out, cwd=tmp_path).stdout.splitlines()))
    assert [(row["arm"], row["task_success"]) for row in rows] == [("'=bad", "0")] * 6 + [("good", "1")] * 6
    assert [row["record"] for row in rows] == [row["record"] for row in episodes(out)]

    (tmp_path / "good.py").write_text("pass")
    changed = aspire(*command, cwd=tmp_path)
    assert "The arm good has changed or gone" in changed.stderr
    assert [(arm["successes"], arm["trials"]) for arm in json.loads(changed.stdout)["arms"]] == [(0, 6), (0, 6)]
    assert len(stored(out)) == 18
    refused = aspire("eval", "good.py", "--task", LIFT, "--out", out, cwd=tmp_path)
    assert (refused.returncode, "whose scores this would replace" in refused.stderr) == (2, True)


def test_an_episode_that_another_arm_has_run_is_copied(tmp_path):
    write_experiment(tmp_path, arms={name: {"programs": "good.py", "seeds": "1001"} for name in "ab"})
    assert aspire("sweep", "mine.yaml", "--workers", "1", cwd=tmp_path).returncode == 0
    one, other = (file.parent for file in stored(tmp_path / "results/mine"))
    for name in ("run.json", "manifest.json", "episode/states.npz"):  # The first holds the seconds that it took.
        assert (one / name).read_bytes() == (other / name).read_bytes()


def test_a_full_disk_is_said_and_the_command_then_resumes(tmp_path):
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("This machine lets no user make a mount namespace.")
    write_experiment(tmp_path, arms={"good": {"programs": "good.py"}})
    script = """
        mkdir small; mount -t tmpfs -o size=300k none small
        "$0" sweep mine.yaml --workers 1 --out small/out; echo "status $?"
        stamps() { find small -name outcome.json -printf '%T@ %p\n' | sort; }
        stamps > before; mount -o remount,size=50m small
        "$0" sweep mine.yaml --workers 1 --out small/out; stamps > after
    """
    finished = subprocess.run([*unshare, "sh", "-c", script, ASPIRE], cwd=tmp_path, capture_output=True, text=True)
    assert ("The disk is full" in finished.stderr, "Traceback" in finished.stderr) == (True, False)
    assert ("status 1" in finished.stdout, "6/6" in finished.stdout) == (True, True)
    before, after = (set((tmp_path / name).read_text().splitlines()) for name in ("before", "after"))
    assert (bool(before), before < after, len(after)) == (True, True, 6)


def test_learning_arms_inherit_a_library_and_wandb_holds_our_numbers(api, few_robosuite_seeds, tmp_path, monkeypatch):
    api.model = lifting.model
    inherits = {"skills_from": {"arm": "source", "after_tasks": 1}}
    arms = {
        "source": {"compared": False},
        "before": {"skills_from": {"arm": "source", "after_tasks": 0}, "frozen_library": True},
        "after": inherits | {"frozen_library": True},
        "per seed": inherits | {"agent_per_seed": 2001, "compared": False},
    }
    settings = {"tasks": LIFT, "agent": "anthropic", "verifier": lifting.SMALL_VERIFIER}
    write_experiment(tmp_path, settings=settings, arms=arms, arms_at_once=2)
    sweep, out, log = (
        Sweep(read_experiment(str(tmp_path / "mine.yaml"), {}), CampaignLearner()),
        tmp_path / "out",
        lifting.Log(),
    )
    with Workers(1) as workers:
        assert sweep.run(out, workers, log, lambda *_: None) == []
    source, before, after, per_seed = (arm.runs[0] for arm in load(out))
    assert [(run.folder / "skills/raise-tool").exists() for run in (source, before, after)] == [True, False, True]
    assert sum(texts(request)[0].startswith("# Report") for request in api.requests) == 2
    assert [(row.seed, row.task_success, row.protocol) for row in per_seed.scores] == [
        (2001, True, "v1, an agent per seed")
    ]
    assert [(c.baseline.name, c.arm.name, c.seeds) for c in compare_folders([out])] == [("before", "after", "heldout")]
    assert source.stored("summary.json")["episodes"] <= sweep.estimates()["source"].most_episodes

    monkeypatch.setenv("WANDB_PROJECT", "a/project?")
    assert not mirror(out, "offline", log, ("source", 0))
    assert "Nothing is lost" in log.lines[-1]
    monkeypatch.delenv("WANDB_PROJECT")
    (stopping := threading.Event()).set()
    assert (mirror(out, "offline", log, ("source", 0), stopping), "is ending" in log.lines[-1]) == (False, True)
    known = source.stored("wandb.json")["id"]
    assert [mirror(out, "offline", log, ("source", 0)) for _ in range(2)] == [True, True]
    assert next(source.folder.glob("wandb/offline-run-*")).name.endswith(known)
    logged = read_wandb("summary", source.folder)
    history = read_wandb("history", source.folder, "--keys", "*")
    assert history["axes"]["success_by_tokens"] == "tokens"
    heldout, (point,) = total(source.on("heldout")), source.curve()
    assert (logged["summary"]["heldout/successes"], logged["summary"]["heldout/trials"]) == (heldout.successes, 2)
    assert (logged["config"]["arm"], logged["config"]["track"]) == ("source", "sim-masks")
    assert point.dollars == source.stored("summary.json")["spending"]["dollars"]
    for key, value in {
        "episodes": point.episodes,
        "tokens": point.tokens,
        "dollars": point.dollars,
        "success_by_dollars": 1,
    }.items():
        assert history["rows"][0][key] == pytest.approx(value)
    (table,) = source.folder.glob("wandb/offline-run-*/files/media/table/*.json")
    assert [LIFT, "heldout", 2, 2, 1.0] in [row[:5] for row in json.loads(table.read_text())["data"]]
    assert next(source.folder.glob("wandb/offline-run-*/files/media/videos/**/*.mp4")).stat().st_size > 10_000
    assert b"raise-tool/SKILL.md" in next(source.folder.glob("wandb/offline-run-*/*.wandb")).read_bytes()
