"""How closely the fused stepper follows stock robosuite through whole episodes, in both its modes."""

import sys

import numpy as np
from cases import ROBOSUITE, trials

from aspire.episodes.record import recording_of
from aspire.evaluation.tasks import benchmark_of
from aspire.evaluation.worker import Worker
from aspire_envs import reference
from aspire_envs.adapter import SimAdapter

TASKS = ["libero_object_swap:0", "libero_goal_swap:8", "libero_spatial_swap:7", *ROBOSUITE]
SEEDS = range(1001, 1004)
# Stock against itself under commands that differ by this much shows how far contact alone amplifies a difference.
NUDGE_RAD = 1e-9


def largest(difference, joints):
    """Formats the largest difference of the arms' joints, and of all other coordinates."""
    others = np.delete(difference, joints, axis=1)
    return f"{np.abs(difference[:, joints]).max():.0e}, {np.abs(others).max(initial=0):.0e}"


def main():
    """Prints the largest difference in any coordinate at any tick, for each episode."""
    worker = Worker()
    print("task, seed, ticks | arm, objects: nudged stock | fast | redundant solves | solved: stock, fast, redundant")
    for task in sys.argv[1:] or TASKS:
        fast = benchmark_of(task).open(task)
        adapters, joints = [fast, SimAdapter(fast.scene, redundant_solves=True)], fast.arms.qpos.ravel()
        for trial in trials(task, SEEDS):
            recording, env = recording_of(worker.run(trial)), reference.new_episode(task, trial.seed)
            stock, solved = reference.repeat(env, recording), [reference.is_solved(env)]
            nudged = recording | {"joint_targets": recording["joint_targets"] + NUDGE_RAD}
            cells = [largest(reference.repeat(reference.new_episode(task, trial.seed), nudged) - stock, joints)]
            for adapter in adapters:
                adapter.reset(trial.seed, "seeded", len(stock))
                adapter.repeat(recording)
                cells.append(largest(adapter.recording()["qpos"] - stock, joints))
                solved.append(adapter.task_success())
            print(f"{task}, {trial.seed}, {len(stock) - 1}", *cells, solved, sep=" | ", flush=True)
        fast.close()
    worker.close()


if __name__ == "__main__":
    main()
