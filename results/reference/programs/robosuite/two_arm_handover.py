"""Pinch the handle next to the head, point both hands level at each other, and let the second take it further out."""

import numpy as np

FRAME = get_robot_info().base_frame
UP, FORWARD, SIDE = np.array([0, 0, 1.0]), np.array([1.0, 0, 0]), np.array([0, 1.0, 0])
NECK = tune(0.025, 0.015, 0.035)  # from the head to the first grip
SPACING = tune(0.042, 0.03, 0.055)  # between the two grips
DEPTH = tune(0.018, 0.012, 0.022)  # of the first grip, under the handle's top
HEIGHT = tune(0.72, 0.66, 0.76)  # of the meeting: a level hand needs height to keep its wrist within limits
STANDOFF = 0.18  # the second hand waits outside the sweep of a long handle
REACHING = [0, 0.2, 0, -1.6, 0, 3.4, 0.785]  # IK seed for a level hand


def tool(arm):
    return get_robot_state().end_effector_poses[arm]


def holds(arm):
    return 0.15 < get_robot_state().gripper_positions[arm] < 0.8


def cloud(phrase):
    for camera in get_robot_info().cameras:
        for mask in segment_text(camera, phrase).segmentations:
            return mask_to_point_cloud(mask, camera).points


def find_grip():
    """Returns the first grip, and the level direction from the head along the handle."""
    handle, head = cloud("hammer handle"), cloud("hammer head")
    if head is None:
        head = cloud("hammer")
    top = np.percentile(handle[:, 2], 90)
    face = handle[np.abs(handle[:, 2] - top) < 0.008]
    normals = np.array([[np.cos(a), np.sin(a), 0] for a in np.radians(np.arange(180))])
    low, high = np.percentile(face @ normals.T, [2, 98], axis=0)
    best = np.argmin(high - low)
    across = normals[best]
    along = np.cross(across, UP)
    if (handle.mean(axis=0) - head.mean(axis=0)) @ along < 0:
        along = -along
    start = np.percentile(face @ along, 1)
    return (start + NECK) * along + (low[best] + high[best]) / 2 * across + (top - DEPTH) * UP, along


def drive(goals, ticks=330):
    """Moves several arms at once, each along a line in joint space."""
    for _ in range(ticks):
        now = get_robot_state().joint_positions
        gaps = {arm: goals[arm] - now[arm] for arm in goals}
        if max(np.abs(gap).max() for gap in gaps.values()) < 0.01:
            return
        step(
            RobotAction(
                {
                    arm: ArmCommand("joint_position", now[arm] + gap * 0.05 / max(0.05, np.abs(gap).max()))
                    for arm, gap in gaps.items()
                }
            )
        )


def level_joints(arm, position):
    pose = Pose(position, LEVEL[arm], FRAME)
    return solve_ik(pose, REACHING, arm=arm).joint_positions


def pick():
    """Lifts the hammer, and returns the handle's direction in the tool's frame."""
    for _ in range(3):
        point, along = find_grip()
        down = tool_orientation(-UP, np.cross(along, UP))
        move_linear([Pose(point + h * UP, down, FRAME) for h in (0.06, 0)], tolerance=0.004)
        close_gripper()
        direction = tool("primary").as_matrix()[:3, :3].T @ along
        move_linear(Pose(point + 0.08 * UP, down, FRAME), tolerance=0.03)
        if holds("primary"):
            break
        open_gripper()
        move_linear(Pose(point + 0.2 * UP, down, FRAME), tolerance=0.03)
    return direction


LEVEL = {"primary": tool_orientation(FORWARD, SIDE), "secondary": tool_orientation(-FORWARD, SIDE, arm="secondary")}
meeting = (tool("primary").position + tool("secondary").position) / 2 * [1, 1, 0] + HEIGHT * UP
goals = {
    "primary": level_joints("primary", meeting),
    "secondary": level_joints("secondary", meeting + STANDOFF * FORWARD),
}

set_grippers({"primary": 1, "secondary": 1})
for _ in range(8):
    step(RobotAction({}))
direction = pick()
drive(goals)

for spacing in (SPACING, SPACING - 0.012):
    giver = tool("primary")
    point = giver.position + giver.as_matrix()[:3, :3] @ direction * spacing + 0.002 * FORWARD
    before = Pose(point + 0.06 * FORWARD, LEVEL["secondary"], FRAME)
    move_linear([before, Pose(point, LEVEL["secondary"], FRAME)], tolerance=0.004, arm="secondary")
    close_gripper(arm="secondary")
    if holds("secondary"):
        open_gripper()
        move_linear(Pose(giver.position - 0.07 * FORWARD, giver.quaternion_wxyz, FRAME))
        break
    open_gripper(arm="secondary")
result = [holds("secondary"), get_task_context().metadata["episode_steps_used"]]
