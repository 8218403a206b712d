import numpy as np
from skills import carry_over, grasp_by_rim, locate_object, pinch_at, scan_obstacles, set_down


def find_bowl():
    for _ in range(15):  # The bowl may still be sliding off the box.
        step(RobotAction({}))
    return locate_object("akita black bowl", "next to", ["cookies box"])


def grasp(bowl):
    offsets = bowl["points"][:, :2] - bowl["centre"]
    sides = [np.array([np.cos(angle), np.sin(angle)]) for angle in np.radians(np.arange(0, 360, 15))]
    rim = np.array([bowl["points"][np.argsort(offsets @ side)[-10:]].mean(axis=0) for side in sides])
    if np.ptp(rim[:, 2]) < 0.018:
        return grasp_by_rim(bowl)
    # A tilted bowl's low edge lies under a grasp that is measured from its top. It levels itself in the fingers.
    low = np.argmin(rim[:, 2])
    radius, side = bowl["widths"].max() / 2, sides[low]
    level = bowl | {"centre": rim[low, :2] - radius * side, "radius": radius, "bottom": rim[low, 2] - 0.048}
    point = np.array([*(rim[low, :2] - 0.01 * side), max(rim[low, 2] - 0.02, bowl["bottom"] + 0.003)])
    return pinch_at(level, point, side, scan_obstacles())


def holding():
    for _ in range(6):  # Empty fingers are still closing when close_gripper returns.
        step(RobotAction({}))
    return get_robot_state().gripper_positions["primary"] > 0.03


plate = locate_object("plate")
for attempt in range(3):
    held = grasp(find_bowl())
    tool = get_robot_state().end_effector_poses["primary"]
    move_linear(Pose(tool.position + [0, 0, 0.04], held["orientation"], tool.frame))
    if holding():
        break
    open_gripper()
    move_linear(Pose(tool.position + [-0.04, 0, 0.12], held["orientation"], tool.frame))
carry_over(held, plate)
set_down(held, plate)
result = attempt
