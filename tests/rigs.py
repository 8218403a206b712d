"""What the tests of real rigs share."""

import threading
import time
from contextlib import contextmanager

import numpy as np

from aspire_real.station import Station

DOBOT, PIPER = ROBOTS = "dobot_xtrainer", "piper"
# A busy test machine can hold up the twin, or us, for far longer than a robot is allowed to be silent.
PATIENT = {"feedback_age_s": 1.0, "late_s": 2.0, "lag_s": 0.6, "settle_s": 3.0, "leader_quiet_s": 0.1}
BRISK = {"speed_rad_s": 2.0, "acceleration_rad_s2": 5.0}


def settings(twin, *changes, **limits):
    return twin.rig.changed({"limits": PATIENT | BRISK | limits}, *changes)


def home(rig, side="left"):
    return np.array(rig.arms[side].home_rad)


def swung(rig, radians, side="left", joint=1):
    """Returns one waypoint: the home pose with a joint turned."""
    return {side: (home(rig, side) + radians * np.eye(6)[joint - 1])[None]}


@contextmanager
def at_home(twin, *changes, **limits):
    """Yields a station whose arms are enabled and at home, with some limits changed."""
    with Station(settings(twin)) as station:
        station.monitor.allow()
        station.monitor.move({side: home(twin.rig, side)[None] for side in twin.rig.sides}, {})
    with Station(settings(twin, *changes, **limits)) as station:
        station.monitor.allow()
        yield station


def eventually(check, seconds=20):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return found


@contextmanager
def in_mid_motion(twin, act, side="left", radians=0.02):
    """Calls `act` from another thread, once an arm has moved a little."""
    start = np.array(twin.truth().followers[side].joints)

    def wait_and_act():
        eventually(lambda: np.abs(twin.truth().followers[side].joints - start).max() > radians)
        act()

    thread = threading.Thread(target=wait_and_act, daemon=True)
    thread.start()
    yield
    thread.join()


def mend(twin):
    for part, fault in twin.truth().faults:
        twin.undo(part, fault)
    for side in twin.rig.sides:
        twin.power_cycle(side)
