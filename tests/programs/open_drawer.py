"""Grasp the middle drawer's handle from the front, and pull it straight away from the cabinet."""

import numpy as np

handle = localize_object("middle drawer handle")
cabinet = localize_object("cabinet").geometry.pose.position
centre, along = handle.geometry.pose.position, handle.geometry.pose.as_matrix()[:3, 0]
outward = np.cross(along, [0, 0, 1])
outward *= np.sign((centre - cabinet) @ outward)
bar = centre + (((handle.point_cloud.points - centre) @ outward).max() - 0.01) * outward

# Leaning down a little keeps the wrist above the things on the table.
approach = -outward - [0, 0, 0.35]
grip = tool_orientation(approach, np.cross(approach, along))
before, at_bar, pulled = (Pose(p, grip, "robot_base") for p in (bar - 0.06 * approach, bar, bar + 0.17 * outward))
move_to_pose(before, strategy=MotionStrategy(trajectory_planner="collision_free"))
move_linear(at_bar, stop_on_contact=True)
close_gripper()
result = move_linear(pulled, stop_on_contact=True).status
