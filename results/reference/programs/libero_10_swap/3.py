"""The gap between the upper handles and the drawer's front is narrower than the bowl: dip its far rim under them."""

import numpy as np
from skills import find_facing, locate_object, push_drawer_shut

DIP = np.radians(tune(30, 24, 35))
MARGIN = tune(0.005, 0.0, 0.015)  # between the bowl and the upper handles
TUCK = tune(0.029, 0.02, 0.04)  # inward, once the rim is below them
ENTRY = tune(0.052, 0.04, 0.06)  # the rim's centre above the drawer's front: a foot that touches it drags it shut
ASIDE = tune(0.025, 0.0, 0.035)  # push off-centre, toward the robot, so that the palm misses the bottle
UP = np.array([0, 0, 1])

bowl, drawer, cabinet = locate_object("black bowl"), locate_object("bottom drawer"), locate_object("cabinet")
outward, middle = find_facing(drawer, cabinet), np.array([*drawer["centre"], 0])
near = np.cross(UP, outward)
near *= -np.sign(near @ middle)
upper = cabinet["points"][cabinet["points"][:, 2] > drawer["top"] + 0.02]
overhang = np.percentile(upper @ outward, 99.7)
spot = (middle @ near - 0.01) * near + (overhang + bowl["radius"] + MARGIN) * outward


def rim_at(centre, height, dip=0):
    """The hand leans outward while the bowl is level, so that an upright hand dips it."""
    axis, hand = (np.cos(angle) * UP + np.sin(angle) * outward for angle in (-dip, DIP - dip))
    point = centre + height * UP + (bowl["radius"] - 0.008) * near - 0.014 * axis
    return Pose(point, tool_orientation(-hand, near), get_robot_info().base_frame)


start, high = np.array([*bowl["centre"], 0]), drawer["top"] + 0.09
for _ in range(2):
    move_linear([rim_at(start, bowl["top"] + 0.07), rim_at(start, bowl["top"])], tolerance=0.004)
    close_gripper()
    if get_robot_state().gripper_positions["primary"] > 0.03:
        break
    open_gripper()

move_linear([rim_at(start, high - 0.02, DIP / 2), rim_at(spot + 0.015 * outward, high, DIP)])
move_linear(rim_at(spot, drawer["top"] + ENTRY, DIP), tolerance=0.004, stop_on_contact=True)
inside, resting = spot - TUCK * outward, drawer["floor"] + bowl["top"] - bowl["bottom"] + 0.018
move_linear(rim_at(inside, drawer["top"] + ENTRY - 0.017, 0.8 * DIP), tolerance=0.004, stop_on_contact=True)
move_linear(rim_at(inside, resting, DIP / 3), stop_on_contact=True)
result = [
    np.round(get_robot_state().end_effector_poses["primary"].position - rim_at(inside, resting, DIP / 3).position, 3)
]
open_gripper()
move_linear(rim_at(spot + 0.01 * outward, high - 0.04))
push_drawer_shut(drawer | {"points": drawer["points"] + ASIDE * near}, cabinet)
