"""Set the red cube down beside the green one, then put the green cube on it, along straight lines."""

import numpy as np

UP = np.array([0, 0, 0.07])


def bounds(name):
    points = localize_object(name).point_cloud.points
    return points.min(axis=0), points.max(axis=0)


def carry(name, destination):
    """Put a cube down with the centre of its underside at the destination."""
    low, _ = bounds(name)
    grasp = select_grasp(generate_grasps("agentview", segment_text("agentview", name).segmentations[0]))
    pick = grasp.pose.position
    place = destination + np.array([0, 0, pick[2] - low[2] + 0.002])
    over_pick, at_pick, over_place, at_place = (
        Pose(p, grasp.pose.quaternion_wxyz, grasp.frame) for p in (pick + UP, pick, place + UP, place)
    )
    move_to_pose(over_pick, strategy=MotionStrategy(trajectory_planner="collision_free"))
    move_linear(at_pick)
    close_gripper()
    move_linear([over_pick, over_place, at_place], stop_on_contact=True)
    open_gripper()
    return move_linear(over_place)


open_gripper()
low, high = bounds("green cube")
x, y, _ = (low + high) / 2
carry("red cube", np.array([x, y - np.copysign(0.12, y), low[2]]))
low, high = bounds("red cube")
result = carry("green cube", np.array([*(low + high)[:2] / 2, high[2]])).status
