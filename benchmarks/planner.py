"""Whether planned motions touch anything where the straight path does, and how long planning takes."""

import statistics
import sys
import time
from collections import Counter

import mujoco
import numpy as np

from aspire.api import Rig
from aspire.api.ik import joints_for, tool_orientation
from aspire.api.planning import plan_motion, plan_synchronized_motion, resample
from aspire.config import load_config
from aspire.contracts.errors import ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import LAST_WAYPOINT, Motion, MotionStrategy
from aspire.evaluation.tasks import benchmark_of
from aspire.stopwatch import accounting

TASKS = [
    *("libero_goal_swap:0", "libero_goal_task:5", "libero_spatial_swap:4", "libero_object_swap:2"),
    *("libero_10_swap:0", "libero_10_swap:3", "libero_10_swap:5", "libero_10_swap:9"),
    *("robosuite:nut_assembly", "robosuite:two_arm_lift"),
]
# Where the tool starts and ends, in the first arm's base frame, and how far the robot then is from everything.
WORKSPACE = [0.35, -0.35, 0.02], [0.8, 0.35, 0.3]
CLEAR_M = 0.02
AROUND = MotionStrategy(trajectory_planner="collision_free")


class Truth:
    """MuJoCo's own contacts between a robot's moving links and anything else, the robot included."""

    def __init__(self, simulator):
        self.model, self.data = simulator.scene.model, mujoco.MjData(simulator.scene.model)
        self.joints = np.concatenate([robot._ref_joint_pos_indexes for robot in simulator.scene.env.robots])
        names = [self.model.body(body).name for body in self.model.geom_bodyid]
        self.moves = np.array([name.startswith(("robot", "gripper")) and "link0" not in name for name in names])
        self.own = np.array([name.split("_")[0][-1] for name in names])  # The number of a robot.
        self.is_robot = np.array([name.startswith(("robot", "gripper", "mount")) for name in names])

    def touches(self, qpos, joints=None, margin_m=0.0):
        self.data.qpos = qpos
        if joints is not None:
            self.data.qpos[self.joints] = joints
        self.model.geom_margin[self.moves] += margin_m
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_collision(self.model, self.data)
        self.model.geom_margin[self.moves] -= margin_m
        pairs = self.data.contact.geom
        one_robot = self.is_robot[pairs].all(axis=1) & (self.own[pairs[:, 0]] == self.own[pairs[:, 1]])
        near = self.data.contact.dist < np.where(one_robot, 0, margin_m)
        return bool((self.moves[pairs].any(axis=1) & near).any())


def clear_joints(rig, truth, random):
    """Draws joints for all arms at which the tools point roughly down, among the objects but clear of them."""
    while True:
        try:
            joints = []
            for arm in rig.robot.arms:
                approach, closing = [*random.uniform(-0.4, 0.4, 2), -1], [*random.normal(size=2), 0]
                orientation = tool_orientation(rig, np.array(approach), np.array(closing), arm=arm)
                pose = Pose(random.uniform(*WORKSPACE), orientation, rig.robot.base_frame)
                joints += list(joints_for(rig, arm, pose, rig.robot.home_joints[arm]))
        except ToolError:
            continue
        if not truth.touches(rig.adapter.scene.data.qpos, joints, CLEAR_M):
            return np.array(joints)


def query(rig, truth, random):
    """Returns a start and a goal between which the straight path in joint space collides."""
    drawn = []
    while True:
        goal = clear_joints(rig, truth, random)
        for start in drawn:
            path = resample(np.array([start, goal]), 0.05)
            if any(truth.touches(rig.adapter.scene.data.qpos, joints) for joints in path):
                return start, goal
        drawn.append(goal)


def attempt(rig, truth, start, goal):
    """Puts the robot at the start, plans from what its cameras see there, and executes the plan in full physics."""
    simulator, arms = rig.adapter, rig.robot.arms
    simulator.scene.data.qpos[truth.joints] = start
    simulator.follow(Motion(dict(zip(arms, start.reshape(len(arms), 1, -1), strict=True)), {}, LAST_WAYPOINT))
    goals = dict(zip(arms, goal.reshape(len(arms), -1), strict=True))
    started = time.perf_counter()
    try:
        with accounting() as seconds:
            if len(arms) == 1:
                waypoints = {"primary": plan_motion(rig, goal, strategy=AROUND).trajectory.joint_positions}
            else:
                waypoints = plan_synchronized_motion(rig, goals, AROUND).trajectory.joint_positions
    except ToolError as error:
        return f"no plan: {str(error)[:24]}", time.perf_counter() - started, seconds["rendering"], None
    elapsed, first = time.perf_counter() - started, simulator.ticks
    simulator.follow(
        Motion({arm: np.vstack([path, *[path[-1]] * 20]) for arm, path in waypoints.items()}, {}, LAST_WAYPOINT)
    )
    touched = any(truth.touches(qpos) for qpos in simulator.recording()["qpos"][first:])
    detour = len(waypoints["primary"]) * rig.robot.joint_step_rad / np.abs(goal - start).max()
    return "touched" if touched else "clear", elapsed, seconds["rendering"], detour


def main(first_seed="2001", count="20", *tasks):
    """Runs one query on each of some seeds of every task."""
    conditions, rows = load_config().conditions, []
    for task in tasks or TASKS:
        simulator = benchmark_of(task).open(task)
        truth, outcomes = Truth(simulator), []
        for seed in range(int(first_seed), int(first_seed) + int(count)):
            simulator.reset(seed, "seeded", 2000)
            rig = Rig(simulator, conditions)
            simulator.follow(Motion({}, {"primary": np.ones(10)}, LAST_WAYPOINT))  # Objects settle, and fingers open.
            rows.append(attempt(rig, truth, *query(rig, truth, np.random.default_rng(seed))))
            outcomes.append(rows[-1][0] if rows[-1][0] == "clear" else f"{rows[-1][0]} ({seed})")
        print(task, dict(Counter(outcomes)), flush=True)
        simulator.close()
    outcomes, totals, renderings, detours = zip(*rows, strict=True)
    planning = np.subtract(totals, renderings) * 1000
    print(f"Clear: {outcomes.count('clear')} of {len(rows)}.")
    print(f"Planning: median {np.median(planning):.0f} ms, 90th percentile {np.percentile(planning, 90):.0f} ms.")
    print(f"Rendering the depth images: median {statistics.median(renderings) * 1000:.0f} ms more.")
    print(f"Ticks against the straight path's: median {statistics.median(filter(None, detours)):.2f}x.")


if __name__ == "__main__":
    main(*sys.argv[1:])
