import numpy as np
from skills import locate_object, pinch_at, scan_obstacles

LEAN, PITCH = tune(20, 10, 25), tune(15, 5, 25)


def go(path, orientation, **options):
    move_linear([Pose(position, orientation, "robot_base") for position in path], **options)


burner = locate_object("stove burner")
obstacles = scan_obstacles()

# A rack overhangs the burner's back half. Hold the rim on the side away from it, with the hand leaning away too.
for attempt in range(2):
    bowl = locate_object("bowl")
    side = np.array([0, np.sign(bowl["centre"][1] - burner["centre"][1])])
    rim = bowl["centre"] + (bowl["radius"] - 0.01) * side
    held = pinch_at(bowl, np.array([*rim, bowl["top"] - 0.016]), side, obstacles, LEAN)
    high = 0.17 + held["hang"]  # Clears the bottle.
    go([[*rim, high]], held["orientation"], tolerance=0.02)
    if attempt or get_robot_state().gripper_positions["primary"] > 0.02:
        break
    open_gripper()

# Come down in front of the overhang, tip the wrist away from it, and slide the bowl in underneath.
edge = obstacles[(np.abs(obstacles[:, 1] - burner["centre"][1]) < 0.1) & (obstacles[:, 2] > 0.09), 0].max(initial=0)
x, y = burner["centre"] - held["offset"]
outside, inside = max(x, edge + 0.08), np.clip(edge + tune(0.03, 0.02, 0.05), x, x + 0.04)
low = burner["top"] + held["hang"] + 0.008
up = np.array([np.tan(np.radians(PITCH)), np.tan(np.radians(LEAN)) * side[1], 1])
tipped = tool_orientation(-up / np.linalg.norm(up), np.cross(up, [1, 0, -up[0]]))
go([[outside, rim[1], high], [outside, y + 0.05 * side[1], high - 0.03]], held["orientation"], tolerance=0.02)
go([[outside, y, low + 0.025], [inside, y, low + 0.015], [inside, y, low]], tipped, stop_on_contact=True)
result = (get_robot_state().end_effector_poses["primary"].position - [x, y, low]).round(3)
open_gripper()
go([[inside + 0.02, y + 0.02 * side[1], low + 0.06]], tipped)
