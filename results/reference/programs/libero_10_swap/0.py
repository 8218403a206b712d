import numpy as np
from skills import carry_swiftly, glide_over, locate_object, measure_shape, scan_obstacles, set_down, share_space

WRIST = "robot0_eye_in_hand"
DEPTH = tune(0.022, 0.012, 0.032)


def clear_orientation(can, obstacles):
    tall = obstacles[obstacles[:, 2] > can["top"] + 0.015, :2] - can["centre"]
    natural = 0.6 * np.arctan2(can["centre"][1], can["centre"][0])

    def cost(heading):
        c, s = np.cos(heading), np.sin(heading)
        outside = np.maximum(np.abs(tall @ [[c, -s], [s, c]]) - [0.032, 0.104], 0)
        return 0.01 * abs(heading - natural) - np.linalg.norm(outside, axis=1).min(initial=0.025)

    heading = min(natural + np.radians(np.arange(-45, 46, 5)), key=cost)
    # Near the base, an upright hand puts the elbow on its limit. Leaning outward unfolds it.
    lean = np.radians(np.interp(np.linalg.norm(can["centre"]), [0.27, 0.33], [12, 0]))
    c, s = np.cos(heading), np.sin(heading)
    return tool_orientation([-np.sin(lean) * c, -np.sin(lean) * s, -np.cos(lean)], [-s, c, 0])


def recentre(can):
    # The bottle hides part of the lid from the fixed camera. From above, depth alone shows all of it.
    depth = get_observation([WRIST]).cameras[WRIST].depth_m
    grid = np.zeros(depth.shape, bool)
    grid[::3, ::3] = depth[::3, ::3] > 0
    points = mask_to_point_cloud(grid, WRIST).points
    near = np.linalg.norm(points[:, :2] - can["centre"], axis=1) < 0.065
    lid = points[near & (np.abs(points[:, 2] - can["top"]) < 0.012)]
    if len(lid) < 50:
        return can
    seen = measure_shape(lid)
    return can | {"centre": seen["centre"], "radius": seen["radius"]} if seen["widths"].max() < 0.08 else can


def grasp(can):
    obstacles = scan_obstacles()
    orientation = clear_orientation(can, obstacles)
    frame = get_robot_info().base_frame
    for attempt in range(2):
        above = np.array([*can["centre"], can["top"] + 0.05])
        glide_over(above, orientation, obstacles, {"offset": np.zeros(2), "radius": 0.035, "hang": 0.01}, 0.025)
        can = recentre(can)
        move_linear([Pose([*can["centre"], can["top"] + up], orientation, frame) for up in (0.035, -DEPTH)])
        close_gripper()
        if get_robot_state().gripper_positions["primary"] > 0.6 or attempt:
            break
        open_gripper()
    tool = get_robot_state().end_effector_poses["primary"].position
    held = {"offset": can["centre"] - tool[:2], "hang": tool[2] - can["bottom"], "radius": can["radius"]}
    return held | {"orientation": orientation, "obstacles": obstacles, "item": can}


basket = locate_object("basket")
cans = [locate_object(name) for name in ("alphabet soup", "tomato sauce")]
for index, can in enumerate(cans):
    held = grasp(can)
    spot = share_space(basket, index, 2)
    carry_swiftly(held, spot)
    set_down(held, spot)
result = get_task_context().metadata["episode_steps_used"]
