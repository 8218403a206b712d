"""Runs the learning loop on ten pick-and-place tasks drawn at random, and compares first and frozen programs."""

import random
import sys
from pathlib import Path

from aspire.cli.output import working
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator, score, trials_for
from aspire.evaluation.hosts import default_workers
from aspire.evaluation.tasks import benchmark_of, resolve_tasks, task_folder
from aspire.files import read_stored
from aspire_evosearch.builtin.instruction import read_actions
from aspire_evosearch.campaign import learn
from aspire_evosearch.results import Frozen


def main(draw):
    """The first programs also run on the unseen seeds, so that the gain is not only on the seeds that chose it."""
    short = resolve_tasks(["libero_pro_short"])
    transfers = [
        task
        for task in short
        if [action.verb for action in read_actions(benchmark_of(task).instruction(task))] == ["put"]
    ]
    config = load_config(tasks=random.Random(draw).sample(transfers, 10))
    folder = Path(f"results/random-tasks-{draw}")
    rows = []
    with working() as progress:
        learned = learn(config, folder, default_workers(), progress)
        with Evaluator(folder, default_workers(), progress) as evaluator:
            for result in learned.tasks:
                stored = folder / "tasks" / task_folder(result.task) / "frozen.json"
                first = read_stored(stored, Frozen).first
                unseen = trials_for(first, result.task, benchmark_of(result.task).seeds["unseen"], config.conditions)
                first_unseen = score(evaluator.run(unseen, result.task)).rate
                rows.append(
                    (result.first_dev_score, result.dev_score, first_unseen, result.unseen.rate, result.heldout.rate)
                )
    print(f"Ten of {len(transfers)} tasks | development: first, frozen | unseen: first, frozen | held-out: frozen")
    means = [sum(column) / len(rows) for column in zip(*rows, strict=True)]
    for name, row in zip([*config.tasks, "mean"], [*rows, means], strict=True):
        print(name, *(f"{rate:.1%}" for rate in row), sep=" | ")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
