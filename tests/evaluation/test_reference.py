"""The frozen programs in results/reference."""

import csv
from pathlib import Path

from aspire.config import load_config
from aspire.evaluation.evaluator import score
from aspire.evaluation.programs import plan_trials

REFERENCE = Path(__file__).parents[2] / "results/reference"
SAMPLE = ["libero_goal_task:4", "libero_10_task:9", "robosuite:two_arm_lift"]


def test_each_is_listed_and_links_and_a_sample_still_solves_its_task(evaluator):
    tasks = [row["task"] for row in csv.DictReader((REFERENCE / "programs.csv").read_text().splitlines())]
    trials = plan_trials(REFERENCE / "programs", tasks, "1001", load_config(skills="shipped"))
    assert len(trials) == len(list(REFERENCE.glob("programs/*/*.py")))
    assert score(evaluator.run([trial for trial in trials if trial.task in SAMPLE])).successes == len(SAMPLE)
