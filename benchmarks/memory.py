"""A worker's memory across 30 tasks or, given a task, over 1,000 episodes of it."""

import resource
import sys
from pathlib import Path

from cases import trials

from aspire.evaluation.tasks import resolve_tasks
from aspire.evaluation.worker import Worker

PROGRAM = """
found = segment_text("agentview", "object").value[0]
if EVERYTHING:
    generate_grasps("agentview", found)
    plan_motion(get_robot_info().home_joints["primary"] + 0.1, strategy=MotionStrategy(None, "collision_free"))
    result = [camera.rgb.max() for camera in get_observation().cameras.values()]
move_to_joints([0] * 7, max_steps=10)
"""
EVERYTHING_EVERY = 20


def report(label):
    """Prints the resident memory, now and at most so far."""
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{label}: {resident / 1e6:.0f} MB, at most {peak / 1e6:.0f} MB so far", flush=True)


def run(worker, task, seed, everything):
    """Runs one episode."""
    outcome = worker.run(*trials(task, [seed], PROGRAM.replace("EVERYTHING", str(everything)))).outcome
    assert outcome.program_ok, outcome.error


def over_episodes(worker, task):
    """Stays on one task."""
    for count in range(1000):
        run(worker, task, 1001 + count, everything=count % EVERYTHING_EVERY == 0)
        if (count + 1) % 250 == 0 or count + 1 == 50:
            report(f"{task}, {count + 1} episodes")


def across_tasks(worker):
    """Changes task for each episode, and after every ten returns to the first, since scenes differ in size."""
    tasks = [*resolve_tasks(["libero_pro"])[::3][:24], *resolve_tasks(["robosuite"])[1:]]
    for count, task in enumerate(sorted(tasks, key=lambda task: task[::-1])):
        run(worker, task, 1001, everything=True)
        if (count + 1) % 10 == 0 or not count:
            run(worker, tasks[0], 1001, everything=True)
            report(f"back on {tasks[0]} after {count + 1} tasks")


if __name__ == "__main__":
    worker = Worker()
    over_episodes(worker, sys.argv[1]) if sys.argv[1:] else across_tasks(worker)
    worker.close()
