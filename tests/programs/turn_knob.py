"""Grasp the stove's knob from above, and turn it anticlockwise."""

import numpy as np

UP = np.array([0, 0, 1])

knob = localize_object("stove knob")
pose = select_grasp(generate_grasps("agentview", knob.segmentation)).pose
above = Pose(pose.position + 0.08 * UP, pose.quaternion_wxyz, pose.frame)
move_to_pose(above, strategy=MotionStrategy(trajectory_planner="collision_free"))
move_linear(pose)
close_gripper()
result = move_arc(pose.position, UP, 1.0, stop_on_contact=True).status
