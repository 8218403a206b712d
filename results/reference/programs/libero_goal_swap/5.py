import numpy as np
from skills import find_objects, find_spot, locate_object


def fit_rim(item):
    """Fit a circle to the outermost points, which holds for a tilted or partly hidden disc."""
    points, angles = item["points"], np.radians(np.arange(0, 360, 6))
    rim = points[np.argsort(points[:, :2] @ [np.cos(angles), np.sin(angles)], axis=0)[-3]]
    kept = rim
    for _ in range(4):
        fit = np.linalg.lstsq(np.c_[2 * kept[:, :2], np.ones(len(kept))], (kept[:, :2] ** 2).sum(axis=1))[0]
        centre, radius = fit[:2], np.sqrt(fit[2] + fit[:2] @ fit[:2])
        misfit = np.abs(np.linalg.norm(rim[:, :2] - centre, axis=1) - radius)
        kept = rim[misfit <= np.percentile(misfit, 75)]
    slope = np.linalg.lstsq(np.c_[kept[:, :2], np.ones(len(kept))], kept[:, 2])[0][:2]
    return item | {"centre": centre, "radius": radius, "slope": slope}


def at(xy, height, side=(0, 1)):
    return Pose([*xy, table + height], tool_orientation([0, 0, -1], [*side, 0]), get_robot_info().base_frame)


def draw(item, shift):
    """Press one open finger inside the leading rim, and draw the item along by about `shift`."""
    way, low = shift / np.linalg.norm(shift), tune(0.002, -0.004, 0.008)
    start = item["centre"] + 0.027 * way + [0, 0.04]
    move_linear([at(start, 0.06), at(start, low)], tolerance=0.02)
    move_linear(at(start + shift + 0.03 * way, low), tolerance=0.02, stop_on_contact=True)
    move_linear(at(get_robot_state().end_effector_poses["primary"].position[:2], 0.07))


def pinch_snugly(item, reach, snug=tune(0.295, 0.27, 0.33)):
    """Pinch the rim. A pinch that stays wide slips later, so then try a little farther round."""
    path, openings = [at(item["centre"] + [0, reach], 0.07)], {}
    for angle in (0, 12, 24, "best"):
        if angle == "best":
            angle = min(openings, key=openings.get)
            if openings[angle] > openings[24] - 0.02:
                break
        side = np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))])
        point = item["centre"] + reach * side
        if openings:
            open_gripper()
            path = [at(point, 0.028, side)]
        move_linear(path + [at(point, 0.012, side)])
        close_gripper()
        openings[angle] = get_robot_state().gripper_positions["primary"]
        result.append(round(openings[angle], 2))
        if openings[angle] < snug:
            break
    return point, side


def drag(item, end, height):
    """Raise the pinched edge to `height`, and draw the item along with its far edge trailing."""
    reach = item["radius"] - 0.008
    point, side = pinch_snugly(item, reach)
    end = end + [0, reach]
    move_linear([at(point, height, side), at(end, height), at(end, 0.017)], tolerance=0.03)
    open_gripper()
    move_linear(at(end, 0.07))


plate = fit_rim(locate_object("plate"))
spot = find_spot(plate, "front", locate_object("stove"), across=tune(0.005, -0.02, 0.03))
table, result = spot["bottom"], []
for attempt in range(8):
    shift = spot["centre"] - plate["centre"]
    off, slope = np.linalg.norm(shift), plate["slope"][1]
    result.append([round(float(off), 3), round(float(slope), 2)])
    if off < 0.032 or get_task_context().metadata["episode_steps_remaining"] < 100:
        break
    if off > 0.2 and slope < -0.07 and attempt < 3:  # It leans, and its low rim is too near the table to pinch.
        draw(plate, np.array([0, 0.04]))
    elif off < 0.12 and slope < 0.15 and plate["top"] > table + 0.025:  # It is perched on something, nearly there.
        draw(plate, shift)
    else:  # No way across the table is free, so the far edge has to trail over things.
        drag(plate, spot["centre"], tune(0.115, 0.08, 0.14) if off > 0.08 else 0.045)
    seen = find_objects("plate")
    if not seen:
        break
    plate = fit_rim(max(seen, key=lambda item: len(item["points"])))
