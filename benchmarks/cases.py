"""The episodes that the benchmarks run: a pick-and-place with two looks from each LIBERO suite, and Robosuite's."""

from pathlib import Path

from aspire.config import load_config
from aspire.evaluation.evaluator import trials_for
from aspire.evaluation.programs import program_file
from aspire.evaluation.tasks import resolve_tasks
from aspire.library.library import open_library

_CHANGES = ("_swap", "_task", "", "_lan", "_object")
_CAN = ["alphabet soup"], "basket", "grasp_from_above"
_PICKS = {
    **{f"libero_object{change}:0": _CAN for change in _CHANGES},
    **{f"libero_goal{change}:8": (["bowl"], "plate", "grasp_by_rim") for change in _CHANGES},
    **{f"libero_spatial{change}:7": (["bowl", "on", ["stove"]], "plate", "grasp_by_rim") for change in _CHANGES},
    **{f"libero_10{change}:0": _CAN for change in _CHANGES},
    "libero_90:46": _CAN,
}
_PROGRAM = """
from skills import carry_over, locate_object, set_down, {grasp}
item, target = locate_object(*{item!r}), locate_object({target!r})
held = {grasp}(item)
carry_over(held, target)
set_down(held, target)
"""
ROBOSUITE = resolve_tasks(["robosuite"])
CASES = [*_PICKS, *ROBOSUITE]


def trials(task, seeds, source=None):
    """Returns the trials of a task's case, or of another program."""
    if source is None and task in _PICKS:
        item, target, grasp = _PICKS[task]
        source = _PROGRAM.format(item=item, target=target, grasp=grasp)
    source = source or program_file(Path(__file__).parents[1] / "tests/programs", task).read_text()
    return trials_for(open_library("starter").link(source), task, seeds, load_config().conditions)
