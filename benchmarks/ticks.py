"""The cost of a tick, a look and a reset; of a `step()` loop against a trajectory; and of Gymnasium's step."""

import json
import statistics
import sys
import time

import gymnasium
import numpy as np
from cases import trials

from aspire.evaluation.tasks import benchmark_of
from aspire.evaluation.worker import Worker
from aspire_envs import reference

TASKS = [
    *("libero_object_swap:5", "libero_spatial_swap:4", "libero_10_swap:3"),
    *("robosuite:cube_lifting", "robosuite:spill_wipe", "robosuite:two_arm_lift"),
]
TICKS = 600
PATH = f"""
import numpy as np
state = get_robot_state()
home, names = state.joint_positions["primary"], state.joint_names["primary"]
path = [home + 0.3 * np.sin(4 * np.pi * tick / {TICKS}) * np.array([1, 0, 0, 0, 1, 0, 1]) for tick in range({TICKS})]
"""
STEP = "step(RobotAction({'primary': ArmCommand('joint_position', joints)}))"
PROGRAMS = {
    "trajectory": f"{PATH}execute_trajectory(Trajectory(path, 0.05, names, 'sine', False, state))",
    "steps": f"{PATH}for joints in path:\n    assert {STEP}.ok",
    "steps that read the state": f"{PATH}for joints in path:\n    get_robot_state()\n    assert {STEP}.ok",
}


def median_ms(action, arguments):
    """Returns the median time of a function over some arguments."""
    seconds = []
    for argument in arguments:
        started = time.perf_counter()
        action(argument)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds) * 1000


def looks_and_resets(task):
    """Times a reset with its ticks at rest, depth with masks, and colour."""
    simulator = benchmark_of(task).open(task)
    reset = median_ms(lambda seed: simulator.reset(seed, "seeded", 0), range(1001, 1012))
    recording = simulator.recording()
    depth = median_ms(lambda _: simulator.recall(recording, 0).camera("agentview").depth_m, range(11))
    colour = median_ms(lambda _: simulator.recall(recording, 0).camera("agentview").rgb, range(11))
    simulator.close()
    return f"reset {reset:.0f} ms", f"depth and masks {depth:.0f} ms", f"colour {colour:.0f} ms"


def loops(worker, task):
    """Times whole episodes of the same ticks, in turns."""
    rounds = [[worker.run(*trials(task, [1001], source)) for source in PROGRAMS.values()] for _ in range(5)]
    infos = [[json.loads(record.files["run.json"]) for record in records] for records in rounds]
    whole, *others = np.median([[info["seconds"] for info in row] for row in infos], axis=0)
    tick_ms = (
        statistics.median(row[0]["seconds_by_use"]["physics"] for row in infos) / rounds[0][0].outcome.ticks * 1000
    )
    return f"tick {tick_ms:.2f} ms", *(
        f"{name} {s / whole:.2f}x" for name, s in zip(list(PROGRAMS)[1:], others, strict=True)
    )


def gymnasium_step(task):
    """Times the same random actions through `gymnasium.make` and through stock."""
    with gymnasium.make(f"aspire/{task.replace(':', '-')}-v0") as env:
        env.reset(seed=1001)
        actions = np.random.default_rng(0).uniform(-1, 1, (200, *env.action_space.shape)).astype(np.float32)
        ours = median_ms(env.step, actions)
    stock = median_ms(reference.new_episode(task, 1001).step, actions)
    return f"Gymnasium {ours:.2f} ms, stock {stock:.2f} ms ({stock / ours:.1f}x)"


if __name__ == "__main__":
    worker = Worker()
    for task in sys.argv[1:] or TASKS:
        print(task, *looks_and_resets(task), *loops(worker, task), gymnasium_step(task), sep=" | ", flush=True)
    worker.close()
