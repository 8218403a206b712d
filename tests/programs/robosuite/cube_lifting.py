"""Lift the red cube with joint moves alone, naming the back ends of ASPIRE v1.0."""

import numpy as np

UP = np.array([0, 0, 1])

open_gripper()
cube = segment_text("agentview", "red cube").segmentations[0]
grasp = select_grasp(generate_grasps("agentview", cube, backend="contact-graspnet"))


def go(height):
    pose = Pose(grasp.pose.position + height * UP, grasp.pose.quaternion_wxyz, grasp.frame)
    return move_to_joints(solve_ik(pose, backend="pyroki").joint_positions, max_steps=250)


go(0.08)
go(0)
close_gripper()
result = go(0.15).status
