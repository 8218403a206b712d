"""How closely the fused stepper follows stock robosuite through whole pick-and-places, in both its modes."""

import sys

import numpy as np
from cases import CASES, commands, trials

from aspire.contracts.motion import Motion, StopCondition
from aspire.evaluation.worker import Worker
from aspire_envs.libero.adapter import LiberoAdapter
from aspire_envs.libero.stock import stock_replay

SEEDS = range(1001, 1006)
# Stock against itself under commands that differ by this much shows how far contact alone amplifies a difference.
NUDGE_RAD = 1e-9


def largest(difference):
    """Formats the largest difference of the arm's joints, and of all other coordinates."""
    return f"{np.abs(difference[:, :7]).max():.0e}, {np.abs(difference[:, 7:]).max():.0e}"


def main():
    """Prints the largest difference in any coordinate at any tick, for each episode."""
    worker = Worker()
    print("task, seed, ticks | arm, objects: nudged stock | fast | redundant solves | solved: stock, fast, redundant")
    for task in sys.argv[1:] or CASES:
        adapters = [LiberoAdapter(task, redundant_solves=mode) for mode in (False, True)]
        for trial in trials(task, SEEDS):
            targets, grippers = commands(worker.run(trial))
            stock, stock_solved = stock_replay(task, trial.seed, targets, grippers)
            nudged, _ = stock_replay(task, trial.seed, targets + NUDGE_RAD, grippers)
            cells, solved = [largest(nudged - stock)], [stock_solved]
            for adapter in adapters:
                adapter.reset(trial.seed, "seeded", len(targets))
                adapter.follow(Motion("primary", targets, grippers, StopCondition("joints", np.inf, 0)))
                cells.append(largest(adapter.recording()["qpos"] - stock))
                solved.append(adapter.task_success())
            print(f"{task}, {trial.seed}, {len(targets)}", *cells, solved, sep=" | ", flush=True)
        for adapter in adapters:
            adapter.close()
    worker.close()


if __name__ == "__main__":
    main()
