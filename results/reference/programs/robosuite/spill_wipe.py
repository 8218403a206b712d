import numpy as np

PRESS = tune(0.025, 0.015, 0.04)  # how far below the table to aim
REACH = np.array([tune(0.018, 0.01, 0.03), tune(0.03, 0.015, 0.05)])  # what the pad surely covers, in x and y
DRIFT = tune(0.018, 0.0, 0.03)  # pressed down, the soft arm lands this much further from its base
SPEED = tune(0.006, 0.003, 0.0075)  # radians a tick
BASE = get_robot_info().base_frame
DOWN = tool_orientation((0, 0, -1), (0, 1, 0))


def pose(xy, z):
    return Pose((xy[0], xy[1], z), DOWN, BASE)


def tool():
    return get_robot_state().end_effector_poses["primary"].position


def ticks_left():
    return get_task_context().metadata["episode_steps_remaining"]


def find_dirt(level):
    """The 5 mm cells of the table that are brown in either camera."""
    found = [np.zeros((0, 2))]
    for name, camera in get_observation().cameras.items():
        r, g, b = np.moveaxis(camera.rgb.astype(float), 2, 0)
        brown = (r > 1.4 * b + 5) & (r > g) & (g > b)
        if brown.any():
            points = mask_to_point_cloud(brown, name).points
            found.append(points[abs(points[:, 2] - level) < 0.004, :2])
    cells, counts = np.unique(np.round(np.vstack(found) / 0.005), axis=0, return_counts=True)
    return cells[counts >= 4] * 0.005


def cover(cells):
    """Few places for the pad that together cover every cell."""
    covers = (abs(cells[:, None] - cells[None]) <= REACH).all(2)
    left, stops = np.ones(len(cells), bool), []
    while left.any():
        group = covers[covers[:, left].sum(1).argmax()] & left
        stops.append(cells[group].mean(0))
        left &= ~group
    return np.array(stops)


def route(stops, start):
    """The shortest of the nearest-neighbour tours."""
    tours = []
    for first in range(len(stops)):
        order = [first]
        while len(order) < len(stops):
            gaps = np.linalg.norm(stops - stops[order[-1]], axis=1)
            gaps[order] = np.inf
            order.append(int(gaps.argmin()))
        tours.append(stops[order])
    return min(tours, key=lambda t: np.linalg.norm(np.diff(np.vstack([start, t]), axis=0), axis=1).sum())


def rub(stops, z):
    """Stream joint targets through the stops: move_linear would give up, since the table holds the tool back."""
    joints, here = get_robot_state().joint_positions["primary"], stops[0]
    for stop in stops:
        for xy in np.linspace(here, stop, int(np.linalg.norm(stop - here) / 0.03) + 2)[1:]:
            ik = solve_ik(pose(xy, z), joints)
            if ik.ok:
                ticks = int(abs(ik.joint_positions - joints).max() / SPEED) + 1
                for target in np.linspace(joints, ik.joint_positions, ticks + 1)[1:]:
                    step(RobotAction({"primary": ArmCommand("joint_position", target)}))
                joints = ik.joint_positions
        here = stop
    for _ in range(12):  # the arm lags behind its targets
        step(RobotAction({}))


# The table is most of what the downward wrist camera sees.
everything = np.ones(get_observation().cameras["robot0_eye_in_hand"].depth_m.shape, bool)
level = float(np.median(mask_to_point_cloud(everything, "robot0_eye_in_hand").points[:, 2]))
dirt = find_dirt(level)
result = []
while len(dirt) and ticks_left() > 30 and len(result) < 8:
    stops = route(cover(dirt), tool()[:2])
    stops -= DRIFT * stops / np.linalg.norm(stops, axis=1, keepdims=True)
    move_linear([pose(stops[0], level + 0.015), pose(stops[0], level - PRESS)], stop_on_contact=True)
    rub(stops, level - PRESS)
    print(len(stops), stops[-1].round(3), tool().round(3), ticks_left())
    # Rise over the middle of what was wiped, and look again.
    middle = (dirt.min(0) + dirt.max(0)) / 2
    move_linear(pose(middle - (0.04, 0), level + 0.15))
    before, dirt = len(dirt), find_dirt(level)
    result.append((before, len(dirt), ticks_left()))
