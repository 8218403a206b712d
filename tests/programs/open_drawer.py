"""Grasp the middle drawer's handle, and pull it straight away from the cabinet."""

import numpy as np

handle = localize_object("middle drawer handle")
cabinet = localize_object("cabinet").geometry.pose.position
outward = np.cross(handle.geometry.pose.as_matrix()[:3, 0], [0, 0, 1])
outward *= np.sign((handle.geometry.pose.position - cabinet) @ outward)

grasp = select_grasp(generate_grasps("agentview", handle.segmentation), "highest_score")
pose = grasp.pose
before = Pose(pose.position - grasp.approach_distance_m * grasp.transform[:3, 2], pose.quaternion_wxyz, pose.frame)
move_to_pose(before, strategy=MotionStrategy(trajectory_planner="collision_free"))
move_linear(pose)
close_gripper()
pulled = Pose(pose.position + 0.17 * outward, pose.quaternion_wxyz, pose.frame)
result = move_linear(pulled, stop_on_contact=True).status
