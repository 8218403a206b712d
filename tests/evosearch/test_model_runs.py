"""Whole runs with a model behind the real SDK: chains, budgets and replays."""

import json

import pytest

import lifting
from aspire.config import load_config
from aspire.contracts.errors import AspireError
from aspire.library.library import open_library
from aspire.reports.runs import load
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_evosearch.campaign import learn, replay
from fake_api import texts
from support import LIFT, TASK, aspire

pytestmark = pytest.mark.usefixtures("few_robosuite_seeds")


def settings(**changes):
    return load_config(**{"tasks": [LIFT], "agent": "anthropic", "verifier": lifting.SMALL_VERIFIER} | changes)


def test_a_model_goes_from_a_look_to_a_promoted_skill_within_a_budget_and_is_replayed(api, tmp_path, monkeypatch):
    api.model = lifting.model
    run, wider = tmp_path / "run", {"extra_seeds": 1}
    stopped = learn(settings(search=wider, budgets={"campaign": {"dollars": 1.05}}), run)
    assert "higher --max-cost" in stopped.stopped
    assert 0 < stopped.spending.dollars <= 1.05
    assert (stopped.promoted, load(run)[0].runs[0].scores) == ([], [])

    learned = learn(settings(search=wider), run)
    (task,) = learned.tasks
    assert (task.first_dev_score, task.dev_score, task.dev_seeds, task.heldout.trials) == (0, 1, "101-102,1001", 2)
    assert (learned.promoted, learned.model, learned.isolation) == (["raise-tool"], "claude-opus-4-6", "enforced")
    assert (len(api.answered), task.spending) == (6 + 2 + 3, learned.spending)
    library = open_library(str(run / "skills"))
    assert library["raise-tool"].evidence.verification.program == lifting.WITH_SKILL
    assert library["carry-over"].evidence.grades[LIFT].verdict == "not_applicable"
    seen = {role: json.dumps([r for r in api.requests if texts(r)[0].startswith(role)]) for role in lifting.STEPS}
    for secret in ("FINDER'S NOTE", "height = 0.1", "raise it too"):
        assert (secret in seen["# Report"], secret in seen["# Verify"]) == (True, False)

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    log = lifting.Log()
    again = replay(run, progress=log)
    assert (len(api.answered), again.spending.tokens, again.snapshot) == (11, 0, learned.snapshot)
    assert (again.tasks[0].heldout, again.episodes, log.episodes) == (task.heldout, learned.episodes, learned.episodes)
    assert not any("another answer" in line for line in log.lines)
    next(run.glob("jobs/*fix-loop*/transcript.jsonl")).write_text("")
    with pytest.raises(AspireError, match="no transcript to the end"):
        replay(run, tmp_path / "third")


def test_in_a_chain_the_model_is_paid_only_where_builtin_falls_short(api, tmp_path, monkeypatch):
    monkeypatch.setattr(LiberoBenchmark, "seeds", {"dev": [51, 52], "unseen": [66], "heldout": [1501]})
    monkeypatch.setitem(lifting.STEPS, "# Write", [("run", {"program": "pass"}), ("finish", {})])
    api.model = lifting.model
    tasks, search = [TASK, "robosuite:spill_wipe"], {"rounds": 0}
    solved, declined = learn(settings(tasks=tasks, agent="builtin, Anthropic", search=search), tmp_path / "run").tasks
    assert (solved.agent, solved.dev_score, solved.spending.tokens) == ("builtin", 1, 0)
    assert (declined.agent, len(api.requests)) == ("anthropic", 2)
    assert "builtin: " in texts(api.requests[0])[0]


def test_a_missing_key_is_said_before_any_work(no_credentials, tmp_path):
    finished = aspire("learn", LIFT, "--agent", "builtin,anthropic", "--out", "run", cwd=tmp_path)
    assert (finished.returncode, "Set ANTHROPIC_API_KEY" in finished.stderr) == (2, True)
    assert [path.name for path in (tmp_path / "run").glob("[!.]*")] == ["ledger.sqlite"]
