import numpy as np
from skills import carry_swiftly, grasp_from_above, locate_object, scan_obstacles, set_down, share_space, travel_to


def grasp_clear_of_neighbours(item, margin=tune(0.006, 0.002, 0.015)):
    obstacles = scan_obstacles()
    start = get_robot_state().end_effector_poses["primary"].position
    # The fixed camera does not see the backs of cartons.
    grid = np.zeros((512, 800), bool)
    grid[::5, ::5] = True
    overhead = mask_to_point_cloud(grid, "robot0_eye_in_hand").points
    seen = np.vstack([obstacles, overhead[overhead[:, 2] < start[2] - 0.03]])
    centre = np.array([*item["centre"], max(item["top"] - 0.025, item["bottom"] + 0.008)])
    near = np.linalg.norm(seen[:, :2] - item["centre"], axis=1) < 0.2
    tall = seen[near & (seen[:, 2] > item["top"] + 0.015)]
    angle = item["angles"][np.argmin(item["widths"])]
    length = np.array([np.cos(angle), np.sin(angle), 0])

    def hand(shift, turn, pitch):
        closing = np.array([-np.sin(angle + turn), np.cos(angle + turn), 0])
        up = np.cos(pitch) * np.array([0, 0, 1]) + np.sin(pitch) * np.cross(closing, [0, 0, 1])
        return centre + shift * length, closing, up

    def cost(choice):
        point, closing, up = hand(*choice)
        along, across, height = np.array([closing, np.cross(closing, up), up]) @ (tall - point).T
        palm = np.max([abs(along) - 0.104, abs(across) - 0.032, 0.031 - height], axis=0)
        fingers = np.maximum(abs(along) - 0.055, abs(across) - 0.012)
        return 100 * (margin - np.minimum(palm, fingers).min(initial=margin)) + np.abs(choice) @ [5, 0.4, 0.8]

    # Only outward pitches: leaning toward the base is very slow.
    shifts, turns, pitches = np.linspace(-0.024, 0.024, 7), np.radians([-20, -10, 0, 10, 20]), np.radians([0, 15, 30])
    best = min([(s, t, p) for s in shifts for t in turns for p in pitches], key=cost)
    print(np.round(best, 3), cost(best), cost((0, 0, 0)))
    if np.allclose(best, 0):
        return grasp_from_above(item)

    point, closing, up = hand(*best)
    frame, orientation = get_robot_info().base_frame, tool_orientation(-up, closing)
    above = point + 0.07 * up / up[2]
    over = [*above[:2], max(above[2], min(start[2], tall[:, 2].max() + 0.04))]
    move_linear([Pose(position, orientation, frame) for position in (over, above, point)])
    close_gripper()
    tool = get_robot_state().end_effector_poses["primary"].position
    move_linear(Pose(tool + [0, 0, 0.04], orientation, frame), tolerance=0.02)
    held = {"offset": item["centre"] - tool[:2], "hang": tool[2] - item["bottom"], "radius": item["radius"]}
    return held | {"orientation": orientation, "obstacles": obstacles, "item": item}


basket, cheese, butter = locate_object("basket"), locate_object("cream cheese box"), locate_object("butter")
spot = share_space(basket, 0, 2)
held = grasp_clear_of_neighbours(cheese)
carry_swiftly(held, spot)
set_down(held, spot)
spot = share_space(basket, 1, 2)
travel_to(butter)
held = grasp_from_above(butter)
carry_swiftly(held, spot)
set_down(held, spot)
