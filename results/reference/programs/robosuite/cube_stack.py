import numpy as np
from skills import carry_over, finger_heading, locate_object, measure_whole_cube, pinch_at, scan_obstacles, set_down


def grasp_clear_of(item, neighbour, depth=tune(0.018, 0.01, 0.025), room=tune(0.015, 0.005, 0.03)):
    """Close on the pair of faces where the open fingers miss the neighbour; if both do, turn least."""
    offsets = neighbour["points"][:, :2] - item["centre"]

    def cost(angle):
        along = np.abs(offsets @ [-np.sin(angle), np.cos(angle)])
        across = np.abs(offsets @ [np.cos(angle), np.sin(angle)])
        gap = np.percentile(np.maximum(along - 0.06, across - 0.012), 1)
        turn = abs((angle - finger_heading() + np.pi / 2) % np.pi - np.pi / 2)
        print("angle", round(np.degrees(angle)), "gap", round(gap, 3))
        return 0.003 * turn - min(gap, room)

    square = item["angles"][np.argmin(item["widths"] + np.roll(item["widths"], len(item["widths"]) // 2))]
    angle = min(square, square + np.pi / 2, key=cost)
    point = np.array([*item["centre"], item["top"] - depth])
    return pinch_at(item, point, [-np.sin(angle), np.cos(angle)], scan_obstacles())


open_gripper()  # The cubes start above the table, and settle meanwhile.
red, green = locate_object("red cube"), locate_object("green cube")
for attempt in range(2):
    held = grasp_clear_of(red, green)
    if get_robot_state().gripper_positions["primary"] > 0.35:
        carry_over(held, green)
        set_down(held, green)
        seen = measure_whole_cube("red")
        if seen is None or seen["top"] > green["top"] + 0.02:
            break
    else:
        open_gripper()
    tool = get_robot_state().end_effector_poses["primary"]
    move_linear(Pose([*tool.position[:2], green["top"] + 0.12], tool.quaternion_wxyz, tool.frame))
    red, green = measure_whole_cube("red", locate_object("red cube")), measure_whole_cube("green", green)
result = attempt
