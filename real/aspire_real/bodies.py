"""A rig's arms as MuJoCo bodies, for IK, for the safety checks and for the twin.

The base frame has its origin under the left arm, x in the direction in which that arm reaches, and z up. A tool points
along its z and closes along its y, as on LIBERO.
"""

import dataclasses
from typing import Any

import mujoco
import numpy as np

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.values import Floats
from aspire.scene.chains import extract_chain
from aspire.scene.transforms import quaternion_of, transform
from aspire_real.linkage import Capsule
from aspire_real.settings import ARM_NAMES, WRIST_CAMERAS, RigSettings

# Commands keep this far inside the joint limits, so that the joints themselves never pass them.
JOINT_MARGIN_RAD = 0.01
FINGER_M = 0.018, 0.008, 0.06

_TOOL_BEHIND_TIPS_M = 0.008
_HAND_RADIUS_M, _PALM_RADIUS_M, _CAMERA_RADIUS_M = 0.036, 0.024, 0.03


def rig_spec(rig: RigSettings) -> Any:
    """Returns an `MjSpec` of the arms. Their geoms are named `SIDE/LINK/...`, and collide with nothing yet."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-9  # A short link may have no capsule.
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    for side in rig.sides:
        _add_arm(spec, rig, side)
    return spec


def joint_addresses(model: mujoco.MjModel, rig: RigSettings) -> Any:
    """Returns the place in `qpos` of each arm's joints, (arms, 6)."""
    return np.array([[model.joint(f"{side}/joint{n}").qposadr[0] for n in range(1, 7)] for side in rig.sides])


def chains_of(rig: RigSettings) -> dict[str, ArmChain]:
    """Returns each arm's chain, by the name that programs use."""
    model = rig_spec(rig).compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    chains = {}
    for side in rig.sides:
        joints, tool = [model.joint(f"{side}/joint{n}").id for n in range(1, 7)], data.site(f"{side}/tool")
        chain = extract_chain(model, data, joints, np.eye(4), transform(tool.xpos, tool.xmat), np.array([0.0, 1, 0]))
        chains[ARM_NAMES[side]] = dataclasses.replace(chain, limits=commandable(rig, side))
    return chains


def commandable(rig: RigSettings, side: str) -> Floats:
    """Returns the bounds within which an arm's joints are commanded, (6, 2)."""
    return np.array(
        [(low + JOINT_MARGIN_RAD, high - JOINT_MARGIN_RAD) for low, high in rig.arms[side].joint_limits_rad]
    )


def _add_arm(spec: Any, rig: RigSettings, side: str) -> None:
    robot, arm = rig.linkage, rig.arms[side]
    half_yaw = np.radians(arm.base_yaw_deg) / 2
    links = [spec.worldbody.add_body(name=f"{side}/0", pos=arm.base_m, quat=[np.cos(half_yaw), 0, 0, np.sin(half_yaw)])]
    for n, (origin, limits) in enumerate(zip(robot.origins, robot.limits_rad, strict=True), 1):
        links.append(links[-1].add_body(name=f"{side}/{n}", pos=origin[:3, 3], quat=quaternion_of(origin[:3, :3])))
        links[-1].add_joint(name=f"{side}/joint{n}", axis=[0, 0, 1], range=limits)
    for index, (link, start, end, radius) in enumerate([*robot.capsules, *_hand(rig, side)]):
        # A body of its own makes a capsule a solid of its own, and so keeps a bent link's hull tight.
        body = links[link].add_body() if link else links[0]
        body.add_geom(
            name=f"{side}/{link}/{index}", type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=[*start, *end], size=[radius] * 3
        )
    links[6].add_site(name=f"{side}/tool", pos=[0, 0, rig.fingertip_m - _TOOL_BEHIND_TIPS_M], group=5)
    half = np.array(FINGER_M) / 2
    for sign, name in ((1, "a"), (-1, "b")):
        finger = links[6].add_body(pos=[0, 0, rig.fingertip_m])
        travel = {"axis": [0, sign, 0], "range": [0, rig.gripper_width_m / 2]}
        finger.add_joint(name=f"{side}/finger_{name}", type=mujoco.mjtJoint.mjJNT_SLIDE, **travel)
        box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": half, "pos": [0, sign * half[1], -half[2]]}
        finger.add_geom(name=f"{side}/6/finger_{name}", **box)
        finger.add_site(name=f"{side}/tip_{name}", group=5)


def _hand(rig: RigSettings, side: str) -> list[Capsule]:
    palm, reach = rig.fingertip_m - FINGER_M[2] - _PALM_RADIUS_M, rig.gripper_width_m / 2
    capsules = [
        Capsule(6, (0, 0, 0), (0, 0, palm - _HAND_RADIUS_M + _PALM_RADIUS_M), _HAND_RADIUS_M),
        Capsule(6, (0, -reach, palm), (0, reach, palm), _PALM_RADIUS_M),
    ]
    for name, its_side in WRIST_CAMERAS.items():
        if its_side == side and (pose := rig.cameras[name].pose):
            camera = pose.as_matrix()
            middle = camera[:3, 3] - _CAMERA_RADIUS_M * camera[:3, 2] + [0, 0, rig.fingertip_m - _TOOL_BEHIND_TIPS_M]
            start, end = (tuple(middle + sign * 0.02 * camera[:3, 0]) for sign in (-1, 1))
            capsules.append(Capsule(6, start, end, _CAMERA_RADIUS_M))
    return capsules
