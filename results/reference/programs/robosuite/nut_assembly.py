import numpy as np
from skills import measure_shape

INFO = get_robot_info()
UP = np.array([0, 0, 1.0])
GRIP = tune(0.014, 0.011, 0.022)  # from the ring's edge, out along the handle
HOVER = tune(0.03, 0.02, 0.045)  # tool above the peg's top
SINK = tune(0.06, 0.03, 0.08)  # tool below the peg's top, at release


def heading(yaw):
    return np.array([np.cos(yaw), np.sin(yaw), 0])


def wrap(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


def tool():
    return get_robot_state().end_effector_poses["primary"].position


def tool_yaw():
    """The hand's turn from its starting one. It is unwrapped by the joints."""
    state = get_robot_state()
    joints, axis = state.joint_positions["primary"], state.end_effector_poses["primary"].as_matrix()[:3, 0]
    rough = joints[0] + joints[2] - joints[6] + INFO.home_joints["primary"][6]
    return rough + wrap(np.arctan2(axis[1], axis[0]) - np.pi / 2 - rough)


def pose(position, yaw):
    half = yaw / 2 + np.pi / 4
    return Pose(position, [0, np.cos(half), np.sin(half), 0], INFO.base_frame)


def sweep(corners, yaw, share):
    """Moves through the corners, having made the given share of the turn at each."""
    start, corners, share = tool_yaw(), [tool()] + corners, [0] + share
    path = [
        pose(
            corners[i] + t * (corners[i + 1] - corners[i]),
            start + (yaw - start) * (share[i] + t * (share[i + 1] - share[i])),
        )
        for i in range(len(corners) - 1)
        for t in (0.25, 0.5, 0.75, 1)
    ]
    move_linear(path, tolerance=0.003)


def settle(position, yaw):
    """Takes out what the soft controller leaves."""
    aim = position
    for attempt in range(3):
        if np.linalg.norm(position - tool()) < 0.0015:
            break
        move_linear(pose(aim, yaw), tolerance=0.001)
        aim = aim + np.clip(position - tool(), -0.004, 0.004)


def shapes(name):
    return [
        measure_shape(mask_to_point_cloud(s, "agentview").points) for s in segment_text("agentview", name).segmentations
    ]


def top_face(shape):
    """The top's points, and the direction along which they are narrowest across."""
    points = shape["points"][abs(shape["points"][:, 2] - shape["top"]) < 0.002]
    angles = np.radians(np.arange(0, 180, 0.5))
    low, high = np.percentile(points[:, :2] @ [-np.sin(angles), np.cos(angles)], [0.3, 99.7], axis=0)
    return points, angles[np.argmin(high - low)]


def find_nut():
    shape = (shapes("square nut") or shapes("nut"))[0]
    points, yaw = top_face(shape)
    along, across = points @ heading(yaw), points @ heading(yaw + np.pi / 2)
    (back, front), (left, right) = np.percentile(along, [0.3, 99.7]), np.percentile(across, [0.3, 99.7])
    half = (right - left) / 2
    forward = np.ptp(across[along > front - 0.015]) < np.ptp(across[along < back + 0.015])
    centre = (back + half if forward else front - half) * heading(yaw) + (left + half) * heading(yaw + np.pi / 2)
    return centre + UP * (shape["top"] - 0.011), yaw if forward else yaw - np.pi, half


def find_peg():
    pegs = [s for s in shapes("square peg") + shapes("peg") if s["top"] - s["bottom"] > 0.05]
    peg = next((s for s in pegs if s["widths"].max() > 1.2 * s["widths"].min()), pegs[0])
    return np.array([*peg["centre"], peg["top"]]), (top_face(peg)[1] + np.pi / 4) % (np.pi / 2) - np.pi / 4


def choose_turns(grip, handle, peg, peg_yaw, arm):
    """The hand's yaws at the grasp and the peg, and the handle's there: least turning, within reach and the wrist's range."""
    options, now = [], tool_yaw()
    for first in handle + np.pi * np.arange(-2, 3):
        for last_handle in peg_yaw + np.pi / 2 * np.arange(-6, 7):
            last, place = first + last_handle - handle, peg + arm * heading(last_handle)
            wrist = [
                INFO.home_joints["primary"][6] + np.arctan2(p[1], p[0]) - y for p, y in ((grip, first), (place, last))
            ]
            reach = np.linalg.norm(place[:2])
            if np.abs(wrist).max() < 2.75:
                cost = max(abs(first - now), 0.5) + max(abs(last - first), 1.5) + 20 * reach + 100 * (reach > 0.797)
                options.append((cost, first, last, last_handle))
    return min(options)[1:]


def holding():
    return 0.15 < get_robot_state().gripper_positions["primary"] < 0.6


def thread(place, yaw, outward):
    """Lowers the ring over the peg; where it lands on the top, tries a little to each side."""
    side = np.cross(UP, outward)
    for a, b in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)]:
        spot = place + 0.006 * (a * outward + b * side)
        settle(spot + HOVER * UP, yaw)
        move_linear(pose(spot - SINK * UP, yaw), stop_on_contact=True)
        print("lowered", (tool() - spot).round(4))
        if tool()[2] < place[2] - 0.03 or get_task_context().metadata["episode_steps_remaining"] < 130:
            break


open_gripper()
peg, peg_yaw = find_peg()
for attempt in range(3):
    centre, handle, half = find_nut()
    grip = centre + (half + GRIP) * heading(handle)
    first, last, last_handle = choose_turns(grip, handle, peg, peg_yaw, half + GRIP)
    print(centre, half, peg, np.degrees([handle, peg_yaw, first, last, last_handle]).round())
    sweep([grip + 0.04 * UP, grip], first, [1, 1])
    settle(grip, first)
    close_gripper()
    if holding():
        break
    open_gripper()
    move_linear(pose(grip + 0.15 * UP - [0.08, 0, 0], first))

place = peg + (tool() - centre) @ heading(handle) * heading(last_handle)
above = place + HOVER * UP
sweep([tool() + 0.025 * UP, above + [-0.13, 0, 0.01], above], last, [0, 0.7, 1])
thread(place, last, heading(last_handle))
open_gripper()
move_linear(pose(above + [-0.02, 0, 0.02], last), tolerance=0.02)
result = [get_task_context().metadata["episode_steps_used"], round(np.degrees(handle)), round(np.degrees(last_handle))]
