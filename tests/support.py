"""Helpers that several test modules share."""

import json
import subprocess
import sys
from pathlib import Path

TASK = "libero_goal_swap:8"
BOWL_ON_PLATE = Path(__file__).with_name("programs") / "bowl_on_plate.py"
PROGRAMS = BOWL_ON_PLATE.parent
LIFT, WIPE, TWO_ARMS = "robosuite:cube_lifting", "robosuite:spill_wipe", "robosuite:two_arm_lift"
ASPIRE = Path(sys.executable).with_name("aspire")


def pick_and_place(item, target, grasp):
    source = BOWL_ON_PLATE.read_text().replace('"bowl"', repr(item)).replace('"plate"', repr(target))
    return source.replace("grasp_by_rim", grasp)


def calls_of(record):
    return [json.loads(line) for line in record.files["trace/calls.jsonl"].splitlines()]


def aspire(*arguments, cwd, typed=None):
    command = [ASPIRE, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, input=typed, capture_output=True, text=True, timeout=1500)


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()
