"""Take the square nut by its handle, square it with the peg, and lower it over the peg."""

import numpy as np

UP = np.array([0, 0, 1])


def top_face(name):
    points = localize_object(name).point_cloud.points
    return points[points[:, 2] > points[:, 2].max() - 0.003]


def heading(angle):
    return np.array([np.cos(angle), np.sin(angle), 0])


def pose(position, quaternion):
    return Pose(position, quaternion, "robot0_base")


open_gripper()
nut, handle, peg = top_face("square nut"), top_face("nut handle"), top_face("square peg")
peg_top = (peg.min(axis=0) + peg.max(axis=0)) / 2

# The nut's tightest box gives its heading, and the hole is half a width from the end without the handle.
offset = handle.mean(axis=0) - nut.mean(axis=0)
angles = np.arctan2(offset[1], offset[0]) + np.linspace(-0.4, 0.4, 81)
yaw = min(angles, key=lambda angle: np.ptp(nut @ heading(angle + np.pi / 2)))
along, across = heading(yaw), heading(yaw + np.pi / 2)
width = np.ptp(nut @ across)
hole = along * ((nut @ along).min() + width / 2) + across * ((nut @ across).min() + width / 2)
lever = (handle.mean(axis=0) - hole) @ along
pick = hole + lever * along + (nut[:, 2].max() - 0.01) * UP

grip = tool_orientation(-UP, across)
move_linear([pose(pick + 0.06 * UP, grip), pose(pick, grip)])
close_gripper()

# The peg is far away, so the handle must not end up behind it.
final = min(np.pi * np.array([-1, -0.5, 0.5, 1]), key=lambda angle: abs(angle - yaw))
place = peg_top + lever * heading(final)
square = tool_orientation(-UP, heading(final + np.pi / 2))
move_linear([pose([*pick[:2], place[2] + 0.04], grip), pose(place + 0.04 * UP, square)], tolerance=0.003)
move_linear(pose(place - 0.07 * UP, square), stop_on_contact=True)
open_gripper()
result = move_linear(pose(place + 0.04 * UP, square)).status
