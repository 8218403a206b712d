import numpy as np
from skills import glide_through_joints, locate_object, swing_door_shut

mug, microwave, door = [locate_object(name) for name in ("yellow and white mug", "microwave", "microwave door")]
frame, top = get_robot_info().base_frame, microwave["top"]


def pose(position, lean):
    # The hand leans toward -y, closes along x, and has its camera on the mug's side.
    a, b = np.cos(np.radians(lean) / 2), np.sin(np.radians(lean) / 2)
    return Pose(position, np.array([-b, a, a, b]) / np.sqrt(2), frame)


def log(name):
    state = get_robot_state()
    print(
        name,
        get_task_context().metadata["episode_steps_used"],
        state.end_effector_poses["primary"].position.round(3),
        state.gripper_positions,
        state.joint_positions["primary"].round(2),
    )


roof = microwave["points"][microwave["points"][:, 2] > top - 0.01]
back = np.percentile(roof[:, 1], 99.5)
near, far = np.percentile(roof[roof[:, 1] > back - 0.15, 0], [0.5, 99.5])
middle = near + tune(0.39, 0.36, 0.45) * (far - near)
front = np.percentile(roof[np.abs(roof[:, 0] - middle) < 0.05, 1], 1)

offsets = mug["points"][:, :2] - mug["centre"]
handle = mug["points"][np.linalg.norm(offsets, axis=1) > mug["radius"] + 0.015]
grip = np.array([np.median(handle[:, 0]), np.percentile(handle[:, 1], 2) + 0.01, mug["top"] - 0.032])
hang = grip[2] - mug["bottom"]
# Lean as far as the microwave's back lets the wrist.
gap, rise = grip[1] - back, top - grip[2]
lean = np.clip(np.degrees(np.arctan2(gap, rise) - np.arcsin(0.05 / np.hypot(gap, rise))), 0, 14)
print(lean, grip, middle, front)
glide_through_joints([solve_ik(pose(grip + [0, 0.005, 0.045], lean)).joint_positions])
move_linear([pose(grip + [0, 0, 0.03], lean), pose(grip, lean)])
close_gripper()
log("grasp")

# Before the opening the arm is nearly stretched out, and every degree of lean costs reach and ticks.
tilt, high = lean + tune(8, 0, 15), top + hang + 0.03
sill, out = top - 0.164 + hang + tune(0.018, 0.008, 0.03), front - tune(0.146, 0.135, 0.155)
move_linear(
    [
        pose([grip[0] - 0.01, grip[1] + 0.01, top], lean),
        pose([grip[0] - 0.04, back + 0.04, high], lean),
        pose([middle, out + 0.012, high], lean - 6),
        pose([middle, out, top + 0.04], lean - 6),
        pose([middle, out, sill + 0.015], lean - 2),
    ],
    tolerance=0.02,
)
log("mouth")
move_linear(
    [pose([middle, out + 0.035, sill], lean + 3), pose([middle, front + 0.003, sill], tilt)], stop_on_contact=True
)
log("in")
inside = get_robot_state().end_effector_poses["primary"].position
move_linear(pose(inside - [0, 0, 0.015], tilt), stop_on_contact=True)
open_gripper()
log("down")
move_linear(
    [pose([middle, front - 0.05, sill + 0.02], tilt), pose([middle - 0.02, front - 0.09, top + 0.03], tilt / 2)],
    tolerance=0.02,
)
log("out")
swing_door_shut(door, microwave, lever=0.5)
log("shut")
