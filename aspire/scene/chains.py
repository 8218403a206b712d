"""An arm's kinematics and shape on their own, apart from the scene that it stands in."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import mujoco
import numpy as np

from aspire.contracts.kinematics import ArmChain, Solid
from aspire.contracts.values import Floats
from aspire.scene.transforms import apply, quaternion_of, transform

TOOL_SITE = "tool"

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def extract_chain(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    joints: Sequence[int],
    base_in_world: Floats,
    tool_in_world: Floats,
    closing: Floats,
) -> ArmChain:
    """Reads an arm's chain from a scene whose kinematics were computed with all its joints at zero."""
    joints_in_world = [transform(data.xanchor[joint], data.xmat[model.jnt_bodyid[joint]]) for joint in joints]
    frames = [base_in_world, *joints_in_world, tool_in_world]
    offsets = [np.linalg.inv(parent) @ child for parent, child in pairwise(frames)]
    solids = list(_solids(model, data, joints, [np.linalg.inv(frame).astype(np.float64) for frame in frames]))
    return ArmChain(offsets, model.jnt_axis[list(joints)], model.jnt_range[list(joints)], closing, solids)


def _solids(
    model: mujoco.MjModel, data: mujoco.MjData, joints: Sequence[int], world_in_links: Sequence[Floats]
) -> Iterator[Solid]:
    first = model.jnt_bodyid[joints[0]]
    links = {model.body_parentid[first]: 0} | {model.jnt_bodyid[joint]: n + 1 for n, joint in enumerate(joints)}
    for owner in np.flatnonzero(model.body_geomnum):
        body, travel = owner, np.zeros(3)
        while body and body not in links:
            joint = model.body_jntadr[body]
            if joint >= 0 and model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE:
                travel = data.xaxis[joint] * max(model.jnt_range[joint], key=abs)
            body = model.body_parentid[body]
        # The base's other children are the stand that it is bolted to, which is no part of the arm.
        if body and (links[body] or body == owner):
            world_in_link = world_in_links[links[body]]
            # Both what collides and what only shows, which cameras would otherwise take for an obstacle.
            vertices = [
                apply(world_in_link @ transform(data.geom_xpos[geom], data.geom_xmat[geom]), _vertices(model, geom))
                for geom in np.flatnonzero(model.geom_bodyid == owner).tolist()
            ]
            yield Solid(links[body], np.vstack(vertices), world_in_link[:3, :3] @ travel)


def _vertices(model: mujoco.MjModel, geom: int) -> Floats:
    """Returns a mesh's vertices, or the corners of the box around any other geom."""
    if model.geom_type[geom] != mujoco.mjtGeom.mjGEOM_MESH:
        return np.asarray(model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:])
    mesh = model.geom_dataid[geom]
    return np.array(model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]], np.float64)


def link_frames(chain: ArmChain, joints: Floats) -> Floats:
    """Returns the 4x4 transforms to the base frame from the base link, from each further link, and from the tool."""
    frames, turn = [np.eye(4)], np.eye(4)
    for offset, axis, angle in zip(chain.offsets, chain.axes, joints, strict=False):
        cross = np.cross(np.eye(3), axis)
        turn[:3, :3] = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
        frames.append(frames[-1] @ offset @ turn)
    return np.array([*frames, frames[-1] @ chain.offsets[-1]])


def chain_model(chain: ArmChain) -> mujoco.MjModel:
    """Builds a model of the arm alone: its world is the base frame, and `TOOL_SITE` is the tool."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    link = spec.worldbody
    *joint_offsets, tool_offset = chain.offsets
    for offset, axis, limits in zip(joint_offsets, chain.axes, chain.limits, strict=True):
        link = link.add_body(pos=offset[:3, 3], quat=quaternion_of(offset[:3, :3]))
        link.add_joint(axis=axis, range=limits)
        link.add_geom(size=[0.01, 0, 0], contype=0, conaffinity=0)  # MuJoCo refuses a link without mass.
    link.add_site(name=TOOL_SITE, pos=tool_offset[:3, 3], quat=quaternion_of(tool_offset[:3, :3]))
    return spec.compile()
