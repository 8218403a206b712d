"""How soon the last command reaches either arm after a fault in mid-motion, under the shipped limits.

A program swings both arms, and the fault comes at full speed. The hold counts as a command. A blocked joint, or a
PiPER that repeats its joint values, can be detected once it is `tracking_rad` from all commands of the last `lag_s`,
which is worked out here from the targets that the twin received. Any other fault counts from its injection.
Usage: python benchmarks/real_stops.py [REPEATS]
"""

import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from aspire.contracts.trials import Program
from aspire.episodes.record import check_record, read_calls, read_recording
from aspire_real.station import Station
from aspire_real.trials import RigEvaluator, Session, rig_config
from aspire_real.twin.control import start_twin
from aspire_real.twin.scene import Scene
from aspire_real.twin.stand_in import StandIn

SWING = Program(
    source="home = get_robot_info().home_joints\n"
    "move_synchronized({arm: joints + [0, 0, 0, 0, 0, 0.9] for arm, joints in home.items()})\n"
)
FAULTS = {"unplugged": None, "estop": None, "frozen": None, "blocked": 6}


def sabotage(twin, fault, noted, over):
    """Injects a fault once the wrist is at full speed, and notes when it could be detected."""
    limits, start, seen = twin.rig.limits, twin.rig.arms["left"].home_rad[5], []
    while not over.wait(0.004):
        arm = twin.truth().followers["left"]
        seen.append((arm.commanded_at, arm.target[5]))
        if "injected" not in noted and arm.joints[5] > start + 0.2:
            noted["injected"], stuck_at = twin.inject("left.follower", fault, FAULTS[fault]), arm.joints[5]
    is_gradual = fault == "blocked" or (fault == "frozen" and twin.rig.robot == "piper")
    passed_at = next((at for at, target in seen if target > stuck_at + limits.tracking_rad), np.inf)
    noted["detectable"] = passed_at + limits.lag_s if is_gradual else noted["injected"]


def stop_once(twin, folder, fault):
    """Returns the seconds to the last command, and the cause that the record names. Checks that the record is whole."""
    noted, over = {}, threading.Event()
    with Station(twin.rig) as station, Session(station, "swing", StandIn(twin, Scene()), allow_motion=True) as session:
        with RigEvaluator(session, folder) as evaluator:
            conditions = rig_config(twin.rig).conditions
            evaluator.run_anew(session.trial(Program(source=""), 0, conditions))  # This takes the arms home.
            (thread := threading.Thread(target=sabotage, args=[twin, fault, noted, over])).start()
            episode = evaluator.run_anew(session.trial(SWING, 0, conditions))
        time.sleep(0.2)
        over.set()
        thread.join()
    last = max(arm.commanded_at for arm in twin.truth().followers.values())
    twin.undo("left.follower", fault)
    for side in twin.rig.sides:
        twin.power_cycle(side)
    check_record(episode.path)
    outcome = episode.outcome
    assert outcome.termination_reason == "safety_stop" and read_calls(episode.path)[-1].error == outcome.error
    assert len(read_recording(episode.path)["qpos"]) == outcome.ticks + 1
    return last - noted["detectable"], last - noted["injected"], outcome.error.partition(". ")[0]


if __name__ == "__main__":
    for robot in ("dobot_xtrainer", "piper"):
        with start_twin(robot, replay_frames=True) as twin, tempfile.TemporaryDirectory() as scratch:
            for fault in FAULTS:
                runs = [stop_once(twin, Path(scratch), fault) for _ in range(int(sys.argv[1] if sys.argv[1:] else 3))]
                detectable, injected, causes = zip(*runs, strict=True)
                worst = (1000 * max(seconds) for seconds in (detectable, injected))
                times = "{:.0f} ms after it was detectable, {:.0f} ms after it began".format(*worst)
                print(f"{robot}, {fault}: at worst {times}; named {set(causes)}", flush=True)
