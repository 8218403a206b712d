import numpy as np
from skills import locate_object, swing_door_shut

UP, INWARD = np.array([0, 0, 1]), np.array([0, 1, 0])
PITCH = np.radians(tune(36, 32, 42))
FRAME = get_robot_info().base_frame


def tool():
    return get_robot_state().end_effector_poses["primary"].position


def pose(position, heading, pitch=PITCH):
    """The hand leans to point along `heading`, with its fingers closing level."""
    c, s = np.cos(heading / 2), np.sin(heading / 2)
    a, b = np.cos(pitch / 2), np.sin(pitch / 2)
    return Pose(position, [-c * b, s * a, -c * a, -s * b], FRAME)


def joints():
    return get_robot_state().joint_positions["primary"]


def glide(*goals):
    """Straight lines in joint space, which turn the wrist much sooner than straight lines of the tool."""
    info, last = get_robot_info(), joints()
    for goal in goals:
        for target in np.linspace(last, goal, 2 + int(np.abs(goal - last).max() / info.joint_step_rad))[1:]:
            step(RobotAction({"primary": ArmCommand("joint_position", target, None, info.embodiment)}))
        last = goal


mug = locate_object("white mug")
microwave = locate_object("microwave")
door = locate_object("microwave door")

points = microwave["points"]
roof = points[points[:, 2] > microwave["top"] - 0.01]
left, right = np.percentile(roof[roof[:, 1] > np.percentile(roof[:, 1], 99) - 0.15, 0], [0.5, 99.5])
middle = left + 0.38 * (right - left)  # The control panel takes up the far end.
front = np.percentile(roof[np.abs(roof[:, 0] - middle) < 0.06, 1], 1)
floor = microwave["top"] - 0.164

offsets = mug["points"][:, :2] - mug["centre"]
handle = offsets[np.linalg.norm(offsets, axis=1) > mug["radius"] + 0.015]
out = np.median(handle, axis=0)
out /= np.linalg.norm(out)
reach = np.percentile(handle @ out, 98) - tune(0.012, 0.005, 0.02)
grip = np.array([*(mug["centre"] + reach * out), mug["top"] - tune(0.042, 0.03, 0.06)])
heading = np.arctan2(-out[1], -out[0])
before = grip + [*(0.03 * out), 0.05]
# This posture keeps the wrist off the open door.
start = solve_ik(pose(before + 0.02 * UP, heading), [-0.25, 0.5, 0.05, -2.1, -1, 2.35, -0.1]).joint_positions
plan = plan_motion(start, strategy=MotionStrategy(trajectory_planner="collision_free"))
execute_trajectory((plan if plan.ok else plan_motion(start)).trajectory)
move_linear([pose(before, heading), pose(grip, heading)])
close_gripper()

# Half a turn, so that the mug goes in ahead of the hand. Shoulder and elbow lift it over the door.
level = floor + tool()[2] - (mug["top"] - 0.112) + tune(0.014, 0.005, 0.025)
mouth = np.array([middle + tune(0.03, 0.01, 0.04), front - reach - mug["radius"] - 0.02, level])  # Clear of the door.
first = joints()
last = solve_ik(pose(mouth + 0.015 * UP, np.pi / 2), [0, 0.55, 0.1, -1.9, 0.9, 2.3, 1.7]).joint_positions
lift = tune(0.26, 0.2, 0.35) * np.array([0, -1, 0, 1, 0, 0, 0])
glide(first + 0.15 * lift, first + 0.15 * (last - first) + lift, first + 0.85 * (last - first) + lift, last)
inside = np.array([middle + 0.005, front + tune(0.005, -0.01, 0.02), level])
path = [mouth + 0.015 * INWARD, inside, inside - 0.012 * UP]
move_linear([pose(place, np.pi / 2) for place in path], stop_on_contact=True)
open_gripper()

clear = np.array([middle + 0.005, front - 0.08, microwave["top"] + 0.02])
move_linear([pose(inside - 0.04 * INWARD + 0.02 * UP, np.pi / 2), pose(clear, np.pi / 2, 0.8 * PITCH)], tolerance=0.02)
behind = [*(door["centre"] - [0.065, 0]), microwave["top"] + 0.04]
glide(solve_ik(pose(behind, np.pi / 2, 0)).joint_positions)
swing_door_shut(door, microwave, lever=0.55)
