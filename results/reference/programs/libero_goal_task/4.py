import numpy as np
from skills import carry_over, grasp_by_rim, locate_object

HANGING = np.radians(tune(72, 60, 85))
RELEASE = np.radians(tune(18, 10, 35))


def tool_pose():
    return get_robot_state().end_effector_poses["primary"]


cabinet = locate_object("cabinet")
for attempt in range(3):
    plate = locate_object("plate")
    held = grasp_by_rim(plate)
    tool = tool_pose()
    move_linear(Pose(tool.position + [0, 0, 0.15], held["orientation"], tool.frame), tolerance=0.02)
    opening = get_robot_state().gripper_positions["primary"]
    if opening > 0.035:
        break
    open_gripper()

# The plate swings down in the fingers, and hangs by nearly its whole width.
outward = -held["offset"] / np.linalg.norm(held["offset"])
length = 2 * plate["radius"] - 0.008
foot = cabinet["centre"] - plate["radius"] * outward
hanging = held | {"hang": length, "offset": -length * np.cos(HANGING) * outward}
carry_over(hanging, cabinet | {"centre": foot}, clearance=0.03)

# Stand its lower edge on the top, and lay it down about that edge.
path = []
for angle in np.linspace(HANGING, RELEASE, 7):
    position = [*(foot + length * np.cos(angle) * outward), cabinet["top"] + length * np.sin(angle)]
    path.append(Pose(position, held["orientation"], tool.frame))
move_linear(path, stop_on_contact=True)
open_gripper()
move_linear(Pose(tool_pose().position + [*(0.04 * outward), 0.06], held["orientation"], tool.frame))
result = [attempt, round(opening, 3), *outward.round(1), *cabinet["centre"].round(2)]
