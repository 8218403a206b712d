import numpy as np
from skills import find_objects

DEPTH = tune(0.013, 0.008, 0.02)
LIFT = tune(0.18, 0.14, 0.24)
ARMS = ("primary", "secondary")


def find_end_bars():
    """Returns the middles of the two handles' outer bars, the primary's first, and the line through them."""
    pot = max(find_objects("pot"), key=lambda item: len(item["points"]))
    # Depth at the rim's height holds both handles, even where a mask leaves them out.
    seen = []
    for name, camera in get_observation().cameras.items():
        seen.append(mask_to_point_cloud(camera.depth_m < 2, name).points[::3])
    points = np.vstack(seen)
    points = points[np.linalg.norm(points[:, :2] - pot["centre"], axis=1) < 0.25]
    top = np.percentile(pot["points"][:, 2], 95)
    rim = points[np.abs(points[:, 2] - top) < 0.008, :2]
    angle = min(np.radians(np.arange(-90, 90)), key=lambda a: np.ptp(rim @ [-np.sin(a), np.cos(a)]))
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    middle = np.mean(np.percentile(rim @ across, [0.1, 99.9])) * across
    ends = np.percentile(rim @ along, [0.1, 99.9]) + [0.01, -0.01]
    return [np.append(middle + end * along, top - DEPTH) for end in ends], np.append(along, 0)


def move_both(goals, within=0.01, ticks=300):
    joints = {arm: solve_ik(goals[arm], arm=arm).joint_positions for arm in ARMS}
    for _ in range(ticks):
        now = get_robot_state().joint_positions
        gap = max(np.abs(joints[arm] - now[arm]).max() for arm in ARMS)
        if gap < within:
            break
        share = min(1, 0.05 / gap)
        step(RobotAction({a: ArmCommand("joint_position", now[a] + share * (joints[a] - now[a])) for a in ARMS}))


def raised(poses, height):
    return {arm: Pose(p.position + [0, 0, height], p.quaternion_wxyz, p.frame) for arm, p in poses.items()}


def grip_both(position, ticks):
    for _ in range(ticks):
        set_grippers({arm: position for arm in ARMS})


for attempt in range(2):
    grip_both(1, 15)
    bars, along = find_end_bars()
    grips = {}
    for arm, bar in zip(ARMS, bars):
        turns = [tool_orientation([0, 0, -1], along, arm=arm, flipped=flipped) for flipped in (False, True)]
        poses = [Pose(bar, turn, get_robot_info().base_frame) for turn in turns]
        poses = [pose for pose in poses if solve_ik(pose, arm=arm).ok]
        grips[arm] = min(poses, key=lambda pose: estimate_ticks(pose, arm=arm))
    move_both(raised(grips, 0.06))
    move_both(grips, 0.005, 80)
    grip_both(0, 25)
    if min(get_robot_state().gripper_positions.values()) > 0.1:
        break
    if attempt == 0:
        grip_both(1, 15)
        move_both(raised(grips, 0.08))

for height in np.linspace(0, LIFT, 7)[1:]:
    move_both(raised(grips, height), 0.03, 45)
result = [
    get_task_context().metadata["episode_steps_used"],
    *np.round(list(get_robot_state().gripper_positions.values()), 2),
]
