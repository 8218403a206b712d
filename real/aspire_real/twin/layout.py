"""How each twin is built: its cameras, and where its objects lie. This is the truth, whatever a rig file says."""

import secrets
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aspire.scene.transforms import pose_of, transform
from aspire_real.settings import BASE_FRAME, FIXED_CAMERA, WRIST_CAMERAS, Placement, RigSettings, rig_settings

WIDTH, HEIGHT = 640, 480
Point = tuple[float, float, float]


class Layout(NamedTuple):
    """`eye` and `sight` are the fixed camera's place and what it looks at. `spots` are by side."""

    camera: str
    depth_unit_m: float
    fovy_deg: float
    eye: Point
    sight: Point
    spots: dict[str, tuple[float, float]]
    board: tuple[float, float]


LAYOUTS = {
    "dobot_xtrainer": Layout(
        "Intel RealSense D405",
        0.0001,
        58,
        (0.53, 0.42, 0.45),
        (0.53, 0.03, 0),
        {"left": (0.4, 0.06), "right": (0.66, 0.06)},
        (0.53, -0.07),
    ),
    "piper": Layout(
        "Intel RealSense D435I",
        0.001,
        44,
        (0.72, -0.3, 0.55),
        (0.3, -0.3, 0),
        {"left": (0.26, -0.12), "right": (0.26, -0.48)},
        (0.33, -0.29),
    ),
}

# A command's own twin shares its cores with whatever else runs, and is held up as no robot is.
_PATIENCE = {"feedback_age_s": 0.5, "late_s": 0.5, "lag_s": 0.3}
_SERIALS = {FIXED_CAMERA: "012322070001", "robot0_eye_in_hand": "218622270002", "robot1_eye_in_hand": "218622270003"}
_LEADER_OFFSETS = {"left": [5.57, 0.91, 4.7, 3.72, 2.32, -0.01], "right": [2.38, 2.32, 6.47, 0.78, 3.76, 3.24]}


def twin_rig(robot: str, folder: Path, shared_bus: bool) -> RigSettings:
    """Returns the calibrated settings of a new twin. They name loopback addresses, and ports in its folder."""
    shipped, layout = rig_settings(robot), LAYOUTS[robot]
    subnet = f"127.{1 + secrets.randbelow(254)}.{secrets.randbelow(256)}"
    arms: dict[str, Any] = {}
    for number, side in enumerate(shipped.sides, 1):
        if robot == "piper":
            arms[side] = {
                "can": f"{folder}/can_{side}",
                "leader_can": None if shared_bus else f"{folder}/can_{side}_leader",
            }
        else:
            arms[side] = {
                "address": f"{subnet}.{number}",
                "workspace_m": [
                    *shipped.arms[side].workspace_m[:2],
                    [0.002, 1.0],
                ],  # Its table is level with the bases.
                "gripper": {"port": f"{folder}/tty_{side}_gripper"},
                "leader": {"port": f"{folder}/tty_{side}_leader", "offsets_rad": _LEADER_OFFSETS[side]},
            }
    poses = {FIXED_CAMERA: _looking(layout.eye, layout.sight, (0, 0, -1))}
    poses |= dict.fromkeys(WRIST_CAMERAS, _looking((-0.065, 0.004, -0.085), (0, 0, 0.15), (1, 0, 0)))
    turned = () if robot == "piper" else (FIXED_CAMERA, "robot1_eye_in_hand")
    cameras = {
        name: {"serial": _SERIALS[name], "pose": pose.model_dump(), "upside_down": name in turned}
        for name, pose in poses.items()
    }
    own = {"can_interface": "slcan"} if robot == "piper" else {}
    return rig_settings(robot, {"arms": arms, "cameras": cameras, "camera_feed": f"{folder}/cameras", **own})


def limits_for_twin(rig: RigSettings, written: dict[str, Any]) -> dict[str, Any]:
    """Returns what a twin takes over from a lab's settings, given the keys that their file names. It is no address."""
    arms = {}
    for side, arm in rig.arms.items():
        x, y, z = arm.workspace_m  # Heights keep their distance from the table, which on a twin is at 0.
        workspace = x, y, [height - rig.limits.table_height_m for height in z]
        its = {"home_rad": arm.home_rad, "joint_limits_rad": arm.joint_limits_rad, "workspace_m": workspace}
        arms[side] = {key: its[key] for key in its if key in ((written.get("arms") or {}).get(side) or {})}
    own, shipped = rig.limits.model_dump(), rig_settings(rig.robot).limits.model_dump()
    limits = (
        own | {"table_height_m": 0} | {key: patient for key, patient in _PATIENCE.items() if own[key] == shipped[key]}
    )
    return {"limits": limits, "arms": arms, "exemplars": rig.exemplars, "one_arm": rig.one_arm}


def _looking(eye: Point, sight: Point, down: Point) -> Placement:
    forward = np.subtract(sight, eye) / np.linalg.norm(np.subtract(sight, eye))
    right = np.cross(down, forward) / np.linalg.norm(np.cross(down, forward))
    axes = np.column_stack([right, np.cross(forward, right), forward])
    return Placement.of(pose_of(transform(np.array(eye), axes), BASE_FRAME))
