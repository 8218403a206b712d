"""Pick the hammer up near its head, hold it between the arms, and let the other arm take the handle's end."""

import numpy as np

UP = np.array([0, 0, 1])
FRAME = get_robot_info().base_frame

open_gripper()
handle = localize_object("hammer handle").geometry
head = localize_object("hammer head").geometry.pose.position
along = handle.pose.as_matrix()[:3, 0] * [1, 1, 0]
along *= np.sign((handle.pose.position - head) @ along) / np.linalg.norm(along)  # from the head to the free end
pick = handle.pose.position - 0.2 * handle.extents[0] * along - 0.008 * UP

tools = get_robot_state().end_effector_poses
middle = (tools["primary"].position + tools["secondary"].position) / 2
grip = tool_orientation(-UP, np.cross(-UP, along))
move_linear([Pose(pick + 0.07 * UP, grip, FRAME), Pose(pick, grip, FRAME)])
close_gripper()
move_linear(Pose(pick + 0.1 * UP, grip, FRAME))

# The hands meet side by side, with the handle along y. Each leans 45 degrees to reach that far.
apart = np.array([0, np.copysign(0.038, along[1]), 0])
give = Pose(middle - apart, tool_orientation([1, 0, -1], [1, 0, 1]), FRAME)
take = Pose(middle + apart, tool_orientation([-1, 0, -1], [1, 0, -1], arm="secondary"), FRAME)
wait = Pose(take.position + np.array([0.06, 0, 0.06]), take.quaternion_wxyz, FRAME)
move_synchronized({"primary": give, "secondary": wait}, strategy=MotionStrategy(trajectory_planner="collision_free"))
move_linear(take, arm="secondary", stop_on_contact=True)
close_gripper(arm="secondary")

set_grippers({"primary": 1, "secondary": 0})
hold = RobotAction({"primary": ArmCommand("joint_position", get_robot_state().joint_positions["primary"])})
for _ in range(20):
    step(hold)
result = move_linear(Pose(give.position + np.array([-0.06, 0, 0.06]), give.quaternion_wxyz, FRAME)).status
