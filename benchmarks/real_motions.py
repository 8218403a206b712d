"""Random motions under the shipped limits, judged by the twins' own measurements. Exits with 1 if one is passed.

Half of the motions are random in the joints. The others head for a wall, the table or the other arm, again and again,
so that the arms spend their time at the limits. Four twins run side by side.
Usage: python benchmarks/real_motions.py [MOTIONS]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from aspire.providers.mink_ik import MinkIk
from aspire.scene.transforms import pose_of
from aspire_real.errors import MotionRefusedError, RigError
from aspire_real.homing import go_home
from aspire_real.moment import Body
from aspire_real.settings import ARM_NAMES
from aspire_real.station import Station
from aspire_real.twin.control import start_twin

ROBOTS = "dobot_xtrainer", "piper"


def random_motion(random, body, joints, number):
    """Returns one to three waypoints for one arm or for both."""
    sides, count, motion = body.rig.sides, random.integers(1, 4), {}
    aim = number // 25 % 5
    for arm in random.permutation(2)[: random.integers(1, 3)]:
        side, rows = sides[arm], [joints[arm]]
        for _ in range(count):
            if random.random() < 0.03:
                rows.append(random.uniform(-3.5, 3.5, 6))
            elif number % 2:
                pull = 0.2 * (np.array(body.rig.arms[side].home_rad) - rows[-1])
                rows.append(rows[-1] + (pull + random.uniform(-0.3, 0.3, 6)) / count)
            else:
                tool = body.tool(side, rows[-1])
                other = body.tool(sides[1 - arm], joints[1 - arm])[:3, 3] - tool[:3, 3]
                way = np.array([other, other, [0, 0, -1], [0, 1, 0], [-1, 0, 0]][aim], float)
                tool[:3, 3] += way / np.linalg.norm(way) * random.uniform(-0.02, 0.14) / count
                rows.append(MinkIk(body.chains[ARM_NAMES[side]]).solve(pose_of(tool, "base"), rows[-1])[0])
        motion[side] = np.array(rows[1:])
    return motion


def run(robot, seed, motions):
    """Returns how the motions on one twin ended, and how near they came to each limit."""
    random, ends = np.random.default_rng(seed), Counter()
    with start_twin(robot) as twin, Station(twin.rig) as station:
        body, monitor = Body(twin.rig), station.monitor
        monitor.allow()
        go_home(monitor, body)
        twin.measure()
        for number in range(motions):
            try:
                ends[monitor.move(random_motion(random, body, monitor.commanded.joints, number), {})] += 1
            except MotionRefusedError as refusal:
                ends[f"refused by {refusal.limit.split('.')[-1]}"] += 1
            except RigError as error:
                ends[f"stopped: {error.cause}"] += 1
                monitor.allow()
        return robot, ends, room_left(twin.rig, twin.measure())


def room_left(rig, measured):
    """Returns how far each measure stayed inside its limit."""
    limits, arms = rig.limits, rig.arms.values()
    joints, boxes = np.array([arm.joint_limits_rad for arm in arms]), np.array([[arm.workspace_m] for arm in arms])
    return {
        "joint_limits_rad": min(
            (measured["joints_rad"][0] - joints[..., 0]).min(), (joints[..., 1] - measured["joints_rad"][1]).min()
        ),
        "workspace_m": min(
            (measured["fingertips_m"][0] - boxes[..., 0]).min(), (boxes[..., 1] - measured["fingertips_m"][1]).min()
        ),
        "speed_rad_s": limits.speed_rad_s - measured["speed_rad_s"][1],
        "acceleration_rad_s2": limits.acceleration_rad_s2 - measured["acceleration_rad_s2"][1],
        "arm_gap_m": measured["arm_gap_m"][0] - limits.arm_gap_m,
        "table_height_m": measured["height_m"][0] - limits.table_height_m,
    }


if __name__ == "__main__":
    each = int(sys.argv[1] if sys.argv[1:] else 1000) // 4
    with ProcessPoolExecutor(4) as pool:
        runs = list(pool.map(run, ROBOTS * 2, range(1001, 1005), [each] * 4))
    for robot in ROBOTS:
        its = [(ends, room) for name, ends, room in runs if name == robot]
        print(robot, dict(sum((ends for ends, _ in its), Counter()).most_common()))
        print("  least room left:", ", ".join(f"{key} {min(room[key] for _, room in its):.4f}" for key in its[0][1]))
    sys.exit(int(any(min(room.values()) < 0 for *_, room in runs)))
