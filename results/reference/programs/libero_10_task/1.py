import numpy as np
from skills import (
    carry_swiftly,
    grasp_from_above,
    locate_object,
    pinch_at,
    scan_obstacles,
    set_down,
    share_space,
    travel_to,
)


def scan_table():
    """Both cameras: the fixed one does not see the back of a carton."""
    camera = get_robot_info().cameras[1]
    depth = get_observation([camera]).cameras[camera].depth_m
    grid = np.zeros(depth.shape, bool)
    grid[::4, ::4] = depth[::4, ::4] > 0.13
    return np.vstack([scan_obstacles(), mask_to_point_cloud(grid, camera).points])


def clear_grip(item, scene, room=tune(0.012, 0.005, 0.02)):
    """The least skewed and least off-centre grip at which the palm passes the neighbours."""
    height = max(item["top"] - 0.025, item["bottom"] + 0.008)
    tall = scene[scene[:, 2] > height + 0.025, :2] - item["centre"]
    tall = tall[np.linalg.norm(tall, axis=1) < 0.16]
    square = item["angles"][np.argmin(item["widths"])]
    length = np.array([np.cos(square), np.sin(square)])
    side = np.array([-length[1], length[0]])
    grips = []
    for skew in np.radians(np.arange(-40, 41, 5)):
        angle = square + skew
        axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        for slide in np.linspace(-0.018, 0.018, 7):
            for aside in (-0.006, 0, 0.006):
                shift = slide * length + aside * side
                gap = (np.abs((tall - shift) @ axes) - [0.032, 0.104]).max(axis=1).min(initial=room)
                cost = -gap + 0.008 * abs(skew) + 0.15 * abs(slide) + 0.2 * abs(aside)
                grips.append((cost, gap, angle, shift))
    cost, gap, angle, shift = min(grips, key=lambda grip: grip[0])
    print("gap", gap, "angle", angle, "shift", shift)
    return np.array([*(item["centre"] + shift), height]), angle


def grasp_between(item, scene):
    point, angle = clear_grip(item, scene)
    travel_to(item | {"centre": point[:2], "angles": np.array([angle]), "widths": np.zeros(1)})
    # Without the near points, pinch_at comes straight down instead of swerving into the basket.
    far = scene[np.linalg.norm(scene[:, :2] - point[:2], axis=1) > 0.125]
    return pinch_at(item, point, [-np.sin(angle), np.cos(angle)], far) | {"obstacles": scan_obstacles()}


def holding():
    return get_robot_state().gripper_positions["primary"] > 0.15


soup = locate_object("alphabet soup")
basket = locate_object("basket")
butter = locate_object("butter")
scene = scan_table()

spot = share_space(basket, 0, 2)
held = grasp_from_above(soup)
carry_swiftly(held, spot)
set_down(held, spot)

spot = share_space(basket, 1, 2)
held = grasp_between(butter, scene)
if not holding():
    open_gripper()
    tool = get_robot_state().end_effector_poses["primary"]
    move_linear(Pose([*tool.position[:2], butter["top"] + 0.13], tool.quaternion_wxyz, tool.frame), tolerance=0.02)
    held = grasp_between(locate_object("butter"), scene)
carry_swiftly(held, spot)
set_down(held, spot)
