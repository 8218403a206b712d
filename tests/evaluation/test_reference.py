"""The frozen programs in results/reference, and their published scores."""

import csv
from pathlib import Path

import pytest

from aspire.config import load_config
from aspire.evaluation.programs import plan_trials
from aspire.evaluation.tasks import resolve_tasks

REFERENCE = Path(__file__).parents[2] / "results/reference"
SAMPLE = ["libero_goal_task:4", "libero_10_task:9", "robosuite:two_arm_lift"]
PUBLISHED = [file.stem.removeprefix("heldout-") for file in sorted(REFERENCE.glob("heldout-*.csv"))]


def rows_of(name):
    return list(csv.DictReader((REFERENCE / f"{name}.csv").read_text().splitlines()))


def test_every_scored_task_has_its_record_of_development():
    assert [row["task"] for row in rows_of("programs")] == resolve_tasks(["libero_pro", "robosuite"])
    assert "sim-masks" in PUBLISHED


@pytest.mark.parametrize("perception", PUBLISHED)
def test_the_scores_are_those_of_todays_programs_and_a_sample_comes_out_the_same(evaluator, perception):
    config, rows = load_config(skills="shipped", perception=perception), rows_of(f"heldout-{perception}")
    trials = plan_trials(REFERENCE / "programs", resolve_tasks(["libero_pro", "robosuite"]), "1", config)
    assert {(row["task"], row["program"]) for row in rows} == {(t.task, t.program.digest()) for t in trials}
    published = {row["task"]: row["task_success"] for row in rows if (row["seed"], row["protocol"]) == ("1", "v1")}
    again = evaluator.run([trial for trial in trials if trial.task in SAMPLE])
    assert {e.trial.task: str(int(e.outcome.task_success)) for e in again} == {task: published[task] for task in SAMPLE}
