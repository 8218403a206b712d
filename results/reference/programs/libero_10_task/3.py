import numpy as np
from skills import find_facing, locate_object, pinch_at, push_drawer_shut, scan_obstacles

UP = np.array([0, 0, 1])
SKEW, LEAN = np.radians(tune(30, 20, 40)), np.radians(tune(38, 30, 45))

bottle = locate_object("bottle")
drawer = locate_object("bottom drawer")
cabinet = locate_object("cabinet")
frame = get_robot_info().base_frame

# The drawer is barely wider than the bottle is long, so the bottle lies along its diagonal.
outward = find_facing(drawer, cabinet)
near = np.cross(UP, outward)
near *= -np.sign(near[:2] @ drawer["centre"])
rim = drawer["points"][drawer["points"][:, 2] > drawer["top"] - 0.015]
middle, front = np.percentile(rim @ near, [1, 99]).mean(), np.percentile(rim @ outward, 99)
foot = (middle - tune(0.068, 0.055, 0.08)) * near + (front - tune(0.113, 0.1, 0.125)) * outward
foot[2] = drawer["floor"] + 0.02
toward = np.cos(SKEW) * near + np.sin(SKEW) * outward

held = pinch_at(bottle, np.array([*bottle["centre"], bottle["top"] - 0.035]), toward, scan_obstacles())
length = np.cos(LEAN) * UP + np.sin(LEAN) * toward
tilted = tool_orientation(-length, np.cos(LEAN) * toward - np.sin(LEAN) * UP)
grip = foot + held["hang"] * length
lifted = np.array([*bottle["centre"], drawer["top"] + held["hang"] + 0.025])
rise, aside = (drawer["top"] + 0.04 - foot[2]) * UP, 0.025 * outward  # Aside, to pass the handles above.
move_linear(
    [Pose(lifted, held["orientation"], frame)]
    + [Pose(point, tilted, frame) for point in (grip + rise + aside, grip + 0.01 * UP + aside, grip)]
)
open_gripper()
move_linear(Pose(grip + 0.06 * length, tilted, frame))
push_drawer_shut(drawer, cabinet)
result = get_task_context().metadata["episode_steps_used"]
