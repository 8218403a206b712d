"""Lift the red cube with the primary arm and the green one with the secondary arm, both at once."""

import numpy as np

from skills import locate_object

frame = get_robot_info().base_frame
items = {"primary": locate_object("red cube"), "secondary": locate_object("green cube")}


def grasp_pose(arm, height):
    """Closes across two faces, and of those takes the pair that needs the least travel."""
    item, poses = items[arm], []
    for angle in item["angles"][np.argmin(item["widths"])] + np.array([0, np.pi / 2]):
        orientation = tool_orientation([0, 0, -1], [-np.sin(angle), np.cos(angle), 0], arm=arm)
        poses.append(Pose([*item["centre"], item["top"] - 0.02 + height], orientation, frame))
    return min(poses, key=lambda pose: estimate_ticks(pose, arm=arm))


above = {arm: grasp_pose(arm, 0.06) for arm in items}
move_synchronized(above)
move_synchronized({arm: Pose(pose.position - [0, 0, 0.06], pose.quaternion_wxyz, frame) for arm, pose in above.items()})
set_grippers(dict.fromkeys(items, 0))
result = move_synchronized(above).ok
