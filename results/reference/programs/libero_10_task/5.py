"""The cup is wider than the compartment: tilt it forward, and wedge its foot between the back wall and the divider."""

import numpy as np
from skills import locate_object, pinch_at, scan_obstacles

TILT = np.radians(tune(25, 12, 35))
FOOT = 0.34  # the foot's radius, as a share of the rim's width
SINK = tune(0.008, 0.0, 0.02)  # how far below the divider's top to aim the foot
HANDLE = np.radians(-45)  # where the handle ends up: over the low front, clear of the side walls
FRAME = get_robot_info().base_frame


def heading(angle):
    return np.array([np.cos(angle), np.sin(angle)])


def measure_slot(caddy):
    """The back wall's inner x, the middle y, and the divider's height."""
    points = caddy["points"]
    middle = np.percentile(points[points[:, 2] > caddy["top"] - 0.02, 1], [1, 99]).mean()
    strip = points[np.abs(points[:, 1] - middle) < 0.04]
    back = np.median(strip[strip[:, 2] > caddy["top"] - 0.05, 0])
    return back, middle, np.percentile(strip[np.abs(strip[:, 0] - back - 0.065) < 0.025, 2], 99)


def handle_angle(cup):
    offsets = (
        cup["points"][cup["points"][:, 2] > cup["bottom"] + 0.02, :2] - cup["centre"]
    )  # A mask may spill onto the table.
    x, y = np.median(offsets[np.argsort(np.linalg.norm(offsets, axis=1))[-60:]], axis=0)
    return np.arctan2(y, x)


cup, caddy = locate_object("cup"), locate_object("caddy")
back, middle, divider = measure_slot(caddy)
# Pinch what will be the front of the rim, where the fingers have room to open.
side, reach = heading(handle_angle(cup) - HANDLE), cup["radius"] - 0.006
held = pinch_at(cup, np.array([*(cup["centre"] + reach * side), cup["top"] - 0.022]), side, scan_obstacles())

tool = get_robot_state().end_effector_poses["primary"]
axis, forward = np.array([np.sin(TILT), 0, np.cos(TILT)]), np.array([np.cos(TILT), 0, -np.sin(TILT)])
tilted, foot = tool_orientation(-axis, forward), FOOT * 2 * cup["radius"]
front_edge = np.array([back + 2 * foot * forward[0], middle, divider - SINK])
end = front_edge + (reach - foot) * forward + held["hang"] * axis
lifted = Pose([*tool.position[:2], caddy["top"] + held["hang"]], held["orientation"], FRAME)
move_linear([lifted, Pose(end + [0.02, 0, 0.08], tilted, FRAME)])
move_linear([Pose(end + [0.003, 0, 0.025], tilted, FRAME), Pose(end, tilted, FRAME)], 0.003, stop_on_contact=True)
open_gripper()
move_linear(Pose(end + 0.07 * axis, tilted, FRAME))
