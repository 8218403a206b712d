"""Builds a twin's MuJoCo model: the rig's arms with motors, a table, the cameras and a scene's objects."""

from typing import Any

import mujoco
import numpy as np
from PIL import ImageColor

from aspire.scene.renderer import OPTICAL_AXES
from aspire.scene.transforms import quaternion_of
from aspire_real import board
from aspire_real.bodies import rig_spec
from aspire_real.settings import WRIST_CAMERAS, RigSettings
from aspire_real.twin.layout import LAYOUTS
from aspire_real.twin.scene import Scene

# Each joint is a critically damped servo, whose inertia is mostly its gearbox's.
_ARMATURE, _OMEGA, _TORQUE_NM = 1.0, 36.0, 200.0
_FINGER_MASS, _FINGER_STIFFNESS, _FINGER_FORCE_N = 0.5, 2500.0, 15.0
_ARM, _THING = 1, 2  # Arms meet things, and pass through each other: the gauge measures that instead.
_BOX, _SEEN = mujoco.mjtGeom.mjGEOM_BOX, 1


def build_model(rig: RigSettings, scene: Scene, timestep_s: float) -> mujoco.MjModel:
    """Returns the model. Its actuators are the six joints and the two fingers of one arm after the other."""
    spec = rig_spec(rig)
    spec.option.timestep, spec.option.integrator = timestep_s, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.stat.extent, spec.visual.map.znear = 1, 0.005
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.45] * 3, [0.2] * 3
    spec.visual.headlight.specular = [0] * 3
    spec.visual.quality.numslices, spec.visual.quality.numstacks, spec.visual.quality.numquads = 16, 6, 1
    spec.worldbody.add_light(
        directional=True, dir=[0.2, -0.3, -1], diffuse=[0.4] * 3, specular=[0] * 3, castshadow=False
    )
    _power_arms(spec, rig)
    table = {"size": [1.2, 1.2, 0.05], "pos": [0.5, -0.1, -0.05], "rgba": [0.72, 0.66, 0.56, 1]}
    spec.worldbody.add_geom(name="table", type=_BOX, group=_SEEN, contype=_THING, conaffinity=_ARM | _THING, **table)
    for name, camera in rig.cameras.items():
        assert camera.pose
        pose, holder = camera.pose.as_matrix(), spec.worldbody
        if side := WRIST_CAMERAS.get(name):
            holder = spec.body(f"{side}/6")
            pose[:3, 3] += spec.site(f"{side}/tool").pos
        holder.add_camera(
            name=name,
            pos=pose[:3, 3],
            quat=quaternion_of(pose[:3, :3] @ OPTICAL_AXES),
            fovy=LAYOUTS[rig.robot].fovy_deg,
        )
    for name, item in scene.objects.items():
        body, half = spec.worldbody.add_body(name=f"object {name}"), np.array(item.size_m) / 2
        body.add_freejoint(name=f"object {name}")
        shape = (
            {"type": _BOX, "size": half}
            if item.shape == "box"
            else {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "size": half[[0, 2, 2]]}
        )
        looks = {"rgba": [*np.array(ImageColor.getrgb(item.colour)[:3]) / 255, 1], "group": _SEEN}
        body.add_geom(
            contype=_THING, conaffinity=_ARM | _THING, density=600, condim=4, solref=[0.008, 1], **shape, **looks
        )
    if scene.board:
        _add_board(spec, rig)
    return spec.compile()


def _power_arms(spec: Any, rig: RigSettings) -> None:
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for geom in spec.geoms:
        link, is_finger = int(geom.name.split("/")[1]), "finger" in geom.name
        geom.group, geom.density, geom.contype = _SEEN, 300, _ARM * (link >= 2)
        geom.rgba = [0.15, 0.15, 0.17, 1] if link == 6 else [0.88, 0.88, 0.9, 1]
        geom.friction, geom.solref = [1.5 if is_finger else 0.5, 0.02, 0.001], [0.008, 1]
    for side in rig.sides:
        for n in range(1, 7):
            _add_servo(spec, f"{side}/joint{n}", _ARMATURE, _ARMATURE * _OMEGA**2, _TORQUE_NM)
        for finger in "ab":
            _add_servo(spec, f"{side}/finger_{finger}", _FINGER_MASS, _FINGER_STIFFNESS, _FINGER_FORCE_N)
        linked = {"name1": f"{side}/finger_a", "name2": f"{side}/finger_b", "data": [0, 1, *[0] * 9]}
        spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, objtype=mujoco.mjtObj.mjOBJ_JOINT, solref=[0.008, 1], **linked)


def _add_servo(spec: Any, name: str, inertia: float, stiffness: float, force: float) -> None:
    joint = spec.joint(name)
    joint.armature, joint.damping = inertia, 2 * np.sqrt(stiffness * inertia)
    motor = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, biastype=mujoco.mjtBias.mjBIAS_AFFINE)
    motor.gainprm[0], motor.biasprm[1] = stiffness, -stiffness
    motor.forcerange = [-force, force]


def _add_board(spec: Any, rig: RigSettings) -> None:
    image = board.board_image(168)
    texture = spec.add_texture(name="board", type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3)
    texture.height, texture.width = image.shape
    texture.data = np.repeat(image, 3).tobytes()
    spec.add_material(name="board", specular=0).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "board"
    half = (np.array(board.SQUARES) / 2 + board.BORDER_SQUARES) * board.SQUARE_M
    yaw = (np.pi / 2 if rig.robot == "piper" else 0) + 0.1
    placed = {"pos": [*LAYOUTS[rig.robot].board, 0.001], "quat": [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]}
    spec.worldbody.add_geom(type=_BOX, size=[*half, 0.001], material="board", group=_SEEN, **placed)
