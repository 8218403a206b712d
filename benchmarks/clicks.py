"""Teaches an object and its target with three clicks each, and runs a pick-and-place on new scenes with only those."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from perception_scores import three_clicks

from aspire.evaluation.tasks import benchmark_of
from aspire.providers.sim_masks import SimMasks

SEEDS = "2001-2010"
CASES = [
    ("libero_object_swap:5", "tomato sauce", "basket", "grasp_from_above"),
    ("libero_object_swap:6", "butter", "basket", "grasp_from_above"),
    ("libero_goal_swap:8", "bowl", "plate", "grasp_by_rim"),
    ("robosuite:cube_stack", "red cube", "green cube", "grasp_from_above"),
]
PROGRAM = """from skills import carry_over, {grasp}, locate_object, set_down
item, target = locate_object({item!r}), locate_object({target!r})
held = {grasp}(item)
carry_over(held, target)
set_down(held, target)
"""


def aspire(folder, *arguments):
    """Runs a command, and returns its JSON."""
    command = [Path(sys.executable).with_name("aspire"), *arguments, "--json"]
    return json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)


def main():
    """Prints a row for each case."""
    print(f"| Task | Taught | Teaching one, s | Solved of seeds {SEEDS} | With `sim-masks` |\n|---|---|---|---|---|")
    for task, item, target, grasp in CASES:
        with closing(benchmark_of(task).open(task)) as simulator:
            simulator.reset(benchmark_of(task).seeds["dev"][0], "seeded", 0)
            masks = {name: SimMasks(simulator).segment_text("agentview", name)[0].mask for name in (item, target)}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "program.py").write_text(PROGRAM.format(item=item, target=target, grasp=grasp))
            Path(folder, "only-mine.yaml").write_text("exemplars: [exemplars]")
            for name, mask in masks.items():
                started = time.perf_counter()
                aspire(folder, "teach", name, "--task", task, *(f"--point={x},{y}" for x, y in three_clicks(mask)))
                seconds = time.perf_counter() - started
            evaluate = "eval", "program.py", "--task", task, "--seeds", SEEDS, "--config", "only-mine.yaml"
            solved = [
                aspire(folder, *evaluate, "--perception", name)["successes"] for name in ("exemplar", "sim-masks")
            ]
        print(f"| `{task}` | {item}, {target} | {seconds:.1f} | {solved[0]} | {solved[1]} |", flush=True)


if __name__ == "__main__":
    main()
