"""Stack the red cube on the green one with move_to_pose, naming curobo as the planner."""

import numpy as np

UP = np.array([0, 0, 1])
CUROBO = MotionStrategy(ik_solver="curobo", trajectory_planner="curobo")

open_gripper()
red = localize_object("red cube")
green = localize_object("green cube").point_cloud.points
grasp = select_grasp(generate_grasps("agentview", red.segmentation, backend="contact-graspnet"))


def at(position, above=0.0):
    return {"position": position + above * UP, "quaternion_wxyz": grasp.pose.quaternion_wxyz, "frame": grasp.frame}


pick = grasp.pose.position
place = (green.min(axis=0) + green.max(axis=0)) / 2
place[2] = green[:, 2].max() + pick[2] - red.point_cloud.points[:, 2].min()

move_to_pose(at(pick, 0.08), strategy=CUROBO)
move_linear(at(pick))  # move_to_pose would swerve, and land on the cube.
close_gripper()
move_to_pose(at(pick, 0.1))
move_to_pose(at(place, 0.04), strategy=CUROBO)
move_linear(at(place, 0.003))
open_gripper()
result = move_to_pose(at(place, 0.08)).status
