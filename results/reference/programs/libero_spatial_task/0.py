import numpy as np
from skills import carry_over, find_objects, locate_object, pinch_at, scan_obstacles, set_down


def sweep_off(plate):
    """Push a leaning plate sideways off its support, so that it falls flat."""
    low, high = np.percentile(plate["points"], [1, 99], axis=0)
    x, _, z = (low + high) / 2
    down, frame = tool_orientation([0, 0, -1], [0, 1, 0]), get_robot_info().base_frame
    start, end = low[1] - 0.08, low[1] + tune(0.05, 0.02, 0.08)
    for path in ([(start, z + 0.07), (start, z), (end, z)], [(end - 0.03, z + 0.1)]):
        move_linear([Pose([x + 0.005, *point], down, frame) for point in path], 0.02, stop_on_contact=True)


for _ in range(20):  # The bowl between the two may have been flung, and things may still be falling.
    step(RobotAction({}))
ramekin, plate = locate_object("ramekin"), locate_object("plate")
# A flung bowl can land anywhere, so know the other by its own place: beside the ramekin.
beside = ramekin["centre"] + [0, 0.11]
bowl = min(find_objects("akita black bowl"), key=lambda item: np.linalg.norm(item["centre"] - beside))
if plate["top"] > ramekin["bottom"] + 0.04:
    sweep_off(plate)
    plate = locate_object("plate")

side = np.array([-0.94, 0.34])  # Clear of the ramekin, and toward the base, which keeps a far plate within reach.
grip = [*(bowl["centre"] + (bowl["radius"] - 0.008) * side), bowl["top"] - 0.02]
held = pinch_at(bowl, np.array(grip), side, scan_obstacles())
carry_over(held, plate)
set_down(held, plate)
