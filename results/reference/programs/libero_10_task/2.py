import numpy as np
from skills import (
    carry_swiftly,
    glide_over,
    grasp_by_handle,
    locate_object,
    scan_obstacles,
    set_down,
    travel_to,
    turn_knob,
)


def round_body(pan):
    """The handle lies along y, so the pan's extent in x is its body's diameter."""
    low, high = np.percentile(pan["points"][:, :2], [0.2, 99.8], axis=0)
    radius = (high[0] - low[0]) / 2
    return np.array([low[0] + radius, low[1] + radius]), radius


def crowding(pan, obstacles):
    """How far the pan must come toward the robot for a hand on its handle to miss tall things."""
    centre, radius = round_body(pan)
    offsets = obstacles[obstacles[:, 2] > pan["top"] + 0.02, :2] - centre - [0, radius + 0.022]
    near = offsets[(np.abs(offsets[:, 1]) < 0.07) & (offsets[:, 0] > 0), 0]
    return tune(0.125, 0.11, 0.15) - near.min(initial=1)


def rake_closer(pan, distance, obstacles):
    """Reach into the pan with open fingers, and draw it in by its near wall."""
    centre, radius = round_body(pan)
    frame = get_robot_info().base_frame
    orientation = tool_orientation([0, 0, -1], [-1, 0.05, 0])
    start, end = centre - [0.01, 0], centre - [radius - tune(0.065, 0.05, 0.08) + distance, 0]
    low, high = pan["bottom"] + tune(0.028, 0.02, 0.036), pan["top"] + 0.025
    glide_over(
        np.array([*start, high]), orientation, obstacles, {"offset": np.zeros(2), "radius": 0.05, "hang": 0.01}, 0.025
    )
    move_linear([Pose([*start, low], orientation, frame), Pose([*end, low], orientation, frame)])
    move_linear(Pose([*(end + [0.015, 0]), high], orientation, frame), tolerance=0.02)


knob = locate_object("stove knob")
pan = locate_object("pan")
burner = locate_object("stove burner")
distance = crowding(pan, scan_obstacles())
turn_knob(knob, "on")
if distance > 0:
    rake_closer(pan, distance, scan_obstacles())
    before, pan = pan, locate_object("pan")
    print(distance, round_body(before), round_body(pan))
else:
    travel_to(pan)
held = grasp_by_handle(pan)
carry_swiftly(held, burner)
set_down(held, burner)
result = round(float(distance), 3)
