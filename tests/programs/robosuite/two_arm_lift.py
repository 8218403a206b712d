"""Grasp a handle of the pot with each arm, and lift both along one hand-built trajectory."""

import numpy as np

UP = np.array([0, 0, 1])
ARMS = ("primary", "secondary")


def grip(position):
    set_grippers(dict.fromkeys(ARMS, position))
    hold = {arm: ArmCommand("joint_position", get_robot_state().joint_positions[arm]) for arm in ARMS}
    for _ in range(25):
        step(RobotAction(hold))


def raised(height):
    return {arm: Pose(p.position + height * UP, p.quaternion_wxyz, p.frame) for arm, p in poses.items()}


grip(1)
handles = segment_text("agentview", "handle").segmentations
handles = sorted(handles, key=lambda handle: mask_to_point_cloud(handle, "agentview").points[:, 0].mean())
poses = {arm: select_grasp(generate_grasps("agentview", handles[i], arm=arm)).pose for i, arm in enumerate(ARMS)}
move_synchronized(raised(0.06), strategy=MotionStrategy(trajectory_planner="collision_free"))
move_synchronized(raised(0))
grip(0)

state = get_robot_state()
goals = {arm: solve_ik(pose, arm=arm).joint_positions for arm, pose in raised(0.16).items()}
waypoints = {arm: np.linspace(state.joint_positions[arm], goals[arm], 80) for arm in ARMS}
result = execute_trajectory(SynchronizedTrajectory(waypoints, 0.05, state.joint_names, "linspace", False, state)).status
