"""The pick-and-places that the benchmarks run. Each looks twice: once through each camera."""

import io

import numpy as np

from aspire.config import load_config
from aspire.evaluation.evaluator import trials_for
from aspire.library.library import open_library

CASES = {
    "libero_object_swap:0": (["alphabet soup"], "basket", "grasp_from_above"),
    "libero_goal_swap:8": (["bowl"], "plate", "grasp_by_rim"),
    "libero_spatial_swap:7": (["bowl", "on", ["stove"]], "plate", "grasp_by_rim"),
}
_PROGRAM = """
from skills import carry_over, locate_object, set_down, {grasp}
item, target = locate_object(*{item!r}), locate_object({target!r})
held = {grasp}(item)
carry_over(held, target)
set_down(held, target)
"""


def trials(task, seeds):
    """Returns the trials of a task's pick-and-place."""
    item, target, grasp = CASES[task]
    program = open_library("starter").link(_PROGRAM.format(item=item, target=target, grasp=grasp))
    return trials_for(program, task, seeds, load_config().conditions)


def commands(record):
    """Returns the joint targets and the gripper commands of a recorded episode."""
    recording = np.load(io.BytesIO(record.files["episode/states.npz"]))
    return recording["joint_targets"], recording["gripper_commands"]
