"""What the debugger's steps take on a healthy twin: the median of five, in seconds and in this process's CPU seconds.

Usage: python benchmarks/spine.py
"""

import time
from functools import partial

import numpy as np

from aspire_real.scenarios.injector import Injector
from aspire_real.scenarios.lab import open_lab
from aspire_real.scenarios.operator import SimulatedOperator
from aspire_real.spine.case import Case
from aspire_real.spine.profile import load_profile


def timed(step):
    """Returns the seconds and the CPU seconds of one call."""
    started = np.array([time.perf_counter(), time.process_time()])
    step()
    return np.array([time.perf_counter(), time.process_time()]) - started


for robot in ("dobot_xtrainer", "piper"):
    with open_lab(robot) as lab:
        case = Case(lab.profile, SimulatedOperator(lab, Injector(lab, {}, {}, 0)), allow_motion=True)
        steps = {"build": lab.late_profile, "load": partial(load_profile, lab.profile.folder)}
        for name, step in (steps | {"check": case.examine, "validate": case.validate}).items():
            seconds, cpu = np.median([timed(step) for _ in range(5)], axis=0)
            print(f"{robot} {name}: {seconds:.3f} s, {cpu:.3f} s of CPU")
        assert case.proof
