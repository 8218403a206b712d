"""Whole runs on the real simulator. The demonstration itself is in test_demonstration.py."""

import json
import shutil
import sqlite3

import pytest

from aspire.config import load_config
from aspire.contracts.errors import AspireError, InputError
from aspire.evaluation import identity
from aspire.files import read_stored
from aspire.library.exchange import write_library
from aspire.library.library import open_library
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_evosearch.bench import Bench
from aspire_evosearch.campaign import learn
from aspire_evosearch.results import Frozen
from aspire_evosearch.run_folder import RunFolder
from lifting import Log
from support import WIPE

PLATE_ON_CABINET = "libero_goal_task:4"
FEW_SEEDS = {"dev": range(51, 53), "unseen": range(66, 67), "heldout": range(1501, 1503)}


@pytest.fixture(scope="module", autouse=True)
def few_seeds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LiberoBenchmark, "seeds", FEW_SEEDS)
        yield


@pytest.fixture(scope="module")
def settings():
    tasks, verifier = [WIPE, PLATE_ON_CABINET], {"seeds": 2, "successes": 2}
    return load_config(tasks=tasks, verifier=verifier, coordinator={"order": "given"})


@pytest.fixture(scope="module")
def finished(few_seeds, settings, tmp_path_factory):
    jobs, assign = [], Bench.assign
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Bench, "assign", lambda bench, agent, job: jobs.append(job) or assign(bench, agent, job))
        learned = learn(settings, tmp_path_factory.mktemp("learn"))
    return learned, [job for job in jobs if job.task == PLATE_ON_CABINET]


def test_a_failing_program_is_repaired_evolved_and_its_lesson_promoted(finished):
    learned, _ = finished
    task = learned.tasks[1]
    assert (task.first_dev_score, task.dev_score, task.heldout.trials) == (0, 1, 2)
    assert task.repairs == 3
    assert task.rounds >= 1
    assert task.picture.read_bytes().startswith(b"\x89PNG")
    library = open_library(str(learned.folder / "skills"))
    (promoted,) = (library[name] for name in learned.promoted)
    assert (promoted.evidence.status, promoted.evidence.learned_from) == ("verified", [PLATE_ON_CABINET])
    assert promoted.function in promoted.evidence.verification.program
    assert library["grasp-by-rim"].evidence.usage[PLATE_ON_CABINET].successes == 2


def test_a_run_without_checks_touches_only_development_seeds(tmp_path):
    learned = learn(load_config(tasks="libero_goal_swap:8", checks=[]), tmp_path)
    (task,) = learned.tasks
    assert (task.dev_score, task.unseen.trials, task.heldout.trials, task.rerun) == (1, 0, 0, False)
    assert sqlite3.connect(tmp_path / "ledger.sqlite").execute(
        "SELECT min(seed), max(seed) FROM episodes"
    ).fetchone() == (51, 52)


def test_the_frozen_program_has_a_lineage_back_to_the_first(finished):
    frozen = read_stored(finished[0].folder / "tasks/libero_goal_task/4/frozen.json", Frozen)
    (attempt,) = (attempt for attempt in frozen.attempts if attempt.source == frozen.program.source)
    assert (attempt.stage, attempt.score.rate) == ("evolution", 1)
    assert attempt.hypothesis
    assert "tune(" in attempt.diff
    while attempt.parent:
        attempt = frozen.attempts[attempt.parent - 1]
    assert attempt.source == frozen.first.source


def test_a_task_that_no_skill_fits_is_reported_tried_once_more_and_not_scored(finished):
    learned, _ = finished
    task = learned.tasks[0]
    assert task.note.startswith("builtin: ")
    assert (task.heldout.trials, task.rerun, learned.tasks[1].rerun) == (0, True, False)
    first, _, again = json.loads((learned.folder / "curriculum.json").read_text())["steps"]
    assert f"It is weak (no program), and other tasks have since taught: {learned.promoted[0]}" in again["reason"]
    before, after = (open_library(f"{learned.folder}@{step['snapshot']}") for step in (first, again))
    assert [skill.name for skill in after if skill.name not in before] == learned.promoted


def test_jobs_get_development_seeds_only_and_the_verifier_no_program(finished):
    _, jobs = finished
    assert {job.role for job in jobs} == {"actor", "proposer", "reporter", "verifier"}
    assert {seed for job in jobs for seed in job.seeds} == set(FEW_SEEDS["dev"])
    assert {o.seed for job in jobs for version in job.versions for o in version.outcomes} == set(FEW_SEEDS["dev"])
    assert [(job.versions, job.tried, job.history) for job in jobs if job.role == "verifier"] == [((), (), ())]


def test_the_ledger_shows_each_jobs_budget_and_one_held_out_evaluation(finished):
    ledger = sqlite3.connect(finished[0].folder / "ledger.sqlite")
    spent = ledger.execute("SELECT role, budget, programs FROM jobs WHERE programs ORDER BY role").fetchall()
    assert spent == [("actor", 8, 4), ("verifier", 2, 1)]
    assert ledger.execute("SELECT task FROM heldout").fetchall() == [(PLATE_ON_CABINET,)]


def test_running_again_resumes_without_an_episode_and_spares_an_edited_skill(finished, settings, library, tmp_path):
    log, file = Log(), finished[0].folder / "skills/set-down/SKILL.md"
    file.write_text(edited := file.read_text().replace("Set an object down", "Put it down"))
    write_library(tmp_path, library, evidence=False)
    same_library = settings.model_copy(update={"skills": str(tmp_path)})
    assert learn(same_library, finished[0].folder, progress=log) == finished[0]
    assert (log.episodes, file.read_text()) == (0, edited)
    assert "has been edited" in log.lines[-1]


def test_a_changed_environment_is_said_and_the_frozen_program_scored_again(finished, settings, monkeypatch, tmp_path):
    folder = shutil.copytree(finished[0].folder, tmp_path / "moved")
    monkeypatch.setattr(identity, "_LIBRARIES", ("numpy",))
    log = Log()
    again = learn(settings, folder, progress=log)
    assert any("have changed" in line for line in log.lines)
    assert log.episodes == 2 + 2 + 1 + 2
    assert again.tasks[1].heldout == finished[0].tasks[1].heldout


def test_other_settings_or_a_second_command_are_kept_out_of_a_runs_folder(finished, settings, library):
    folder = finished[0].folder
    with pytest.raises(InputError, match="differs in: protocol"):
        learn(settings.model_copy(update={"protocol": "paper"}), folder)
    with RunFolder(folder, settings, library), pytest.raises(AspireError, match="Another aspire command"):
        learn(settings, folder)
