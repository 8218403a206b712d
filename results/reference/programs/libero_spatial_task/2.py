import numpy as np
from skills import carry_over, locate_object, pinch_at, scan_obstacles, set_down


def settled_bowl():
    """The bowl that starts against the plate may be flung outward, and so end up farther from it than the other."""
    bowl = locate_object("akita black bowl", "right")
    for _ in range(10):
        for _ in range(10):
            step(RobotAction({}))
        last, bowl = bowl, locate_object("akita black bowl", "right")
        if np.linalg.norm(bowl["centre"] - last["centre"]) + abs(bowl["top"] - last["top"]) < 0.002:
            break
    return bowl


side = np.array([-0.4, -0.917])  # Toward the base, which keeps a far bowl within reach, with little turn of the wrist.
result = []
for _ in range(3):
    bowl, plate = settled_bowl(), locate_object("plate")
    result.append([round(float(v), 2) for v in (*bowl["centre"], bowl["top"])])
    grip = [*(bowl["centre"] + (bowl["radius"] - 0.008) * side), bowl["top"] - tune(0.02, 0.012, 0.03)]
    held = pinch_at(bowl, np.array(grip), side, scan_obstacles())
    if get_robot_state().gripper_positions["primary"] > 0.03:
        carry_over(held, plate)
        set_down(held, plate)
        break
    open_gripper()
    go_home()
