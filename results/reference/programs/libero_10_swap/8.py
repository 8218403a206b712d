import numpy as np
from skills import find_objects, locate_object

DEPTH = tune(0.006, 0.002, 0.012)
UP = np.array([0, 0, 1.0])
# For each pot: its place on the burner, the hand's lean (upright, it does not reach), and its yaw before and after.
# Turned aslant, one pot's spout clears the other's handle. More lean or turn than this runs out of ticks.
PLANS = [([-0.04, -0.038], tune(17, 12, 25), -35, 0), ([-0.024, 0.05], tune(26, 20, 32), -8, 20)]


def pose(position, lean, yaw):
    lean, c, s = np.radians(lean), np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return Pose(
        position, tool_orientation([c * np.sin(lean), s * np.sin(lean), -np.cos(lean)], [-s, c, 0]), "robot_base"
    )


burner = locate_object("stove burner")
pots = sorted(find_objects("moka pot"), key=lambda pot: pot["centre"][1])
for pot, (place, lean, before, after) in zip(pots, PLANS):
    knob = np.array([*pot["centre"], pot["top"] - DEPTH])
    move_linear([pose(knob + 0.03 * UP, lean, before), pose(knob, lean, before)], tolerance=0.004)
    close_gripper()
    spot = np.array([*(burner["centre"] + place), burner["top"] + knob[2] - pot["bottom"]])
    middle = np.array([*(knob + spot)[:2] / 2, spot[2] + 0.045])
    beside = spot + [-0.01, 0.4 * place[1], 0.015]
    path = [pose(knob + 0.02 * UP, lean, before), pose(middle, lean, (before + after) / 2), pose(beside, lean, after)]
    move_linear([*path, pose(spot, lean, after)], stop_on_contact=True)
    open_gripper()
    move_linear(pose(spot + [-0.015, 0, 0.035], lean, after), tolerance=0.02)
result = get_task_context().metadata["episode_steps_used"]
