import numpy as np
from skills import carry_over, grasp_from_above, measure_shape, set_down

CHANNELS = {"red": 0, "green": 1}
APART = tune(0.085, 0.07, 0.12)


def see(colour, cameras=("agentview",)):
    """Measure a cube from the pixels of its masks that really have its colour."""
    clouds = [mask_to_point_cloud(m, c) for c in cameras for m in segment_text(c, colour + " cube").segmentations]
    if not clouds:
        return None
    points, rgb = np.vstack([c.points for c in clouds]), np.vstack([c.colors for c in clouds])
    points = points[rgb[:, CHANNELS[colour]] > 1.2 * np.median(rgb, axis=1)]
    if len(points) < 200:
        return None
    return measure_shape(points[np.linalg.norm(points - np.median(points, axis=0), axis=1) < 0.07])


def update(colour, expected):
    """Believe a new look only if it shows a whole square top: the hand often hides a part."""
    for cameras in (["agentview"], get_robot_info().cameras):
        cube = see(colour, cameras)
        if cube and 0.035 < cube["widths"].min() and 1.3 < cube["widths"].max() / cube["widths"].min() < 1.45:
            return cube
    return expected


def is_on(upper, lower):
    return np.linalg.norm(upper["centre"] - lower["centre"]) < 0.04 and upper["top"] > lower["top"] + 0.025


def spot_clear_of_fingers(item):
    """A place on the table across the fingers' closing direction, toward the middle of the arm's reach."""
    angle = min(item["angles"][item["widths"].argmin()] + np.pi / 2 * np.arange(-1, 2), key=abs)
    way = APART * np.array([np.cos(angle), np.sin(angle)])
    centre = min(item["centre"] + way, item["centre"] - way, key=lambda c: np.linalg.norm(c - [0.53, 0]))
    return {"centre": centre, "top": table}


def holding():
    return get_robot_state().gripper_positions["primary"] > 0.2


def move(item, support, target):
    """Move a cube from the height of its support onto a target, and return where it should now be."""
    target = target | {"floor": target["top"], "traits": []}
    held = grasp_from_above(item | {"bottom": support}, depth=0.02)
    if holding():
        carry_over(held, target, clearance=0.02)
    if holding():
        set_down(held, target, gap=0.002, retreat=0.07)
        return item | {"centre": target["centre"], "top": target["top"] + item["top"] - support}
    open_gripper()
    tool = get_robot_state().end_effector_poses["primary"]
    move_linear(Pose(tool.position + [0, 0, 0.1], tool.quaternion_wxyz, tool.frame))
    return item


open_gripper()  # The cubes settle meanwhile.
red, green = see("red"), see("green")
table = green["bottom"]
green = update("green", red | {"top": green["top"]})
while not is_on(green, red) and get_task_context().metadata["episode_steps_remaining"] > 200:
    if is_on(red, green):
        red = move(red, green["top"], spot_clear_of_fingers(red))
    else:
        green = move(green, table, red)
    red, green = update("red", red), update("green", green)
result = [
    round(1000 * float(np.linalg.norm(green["centre"] - red["centre"]))),
    get_task_context().metadata["episode_steps_used"],
]
