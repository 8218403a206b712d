"""An arm's kinematics on its own, apart from the scene that it stands in."""

from collections.abc import Sequence
from itertools import pairwise

import mujoco
import numpy as np

from aspire.contracts.protocols import ArmChain
from aspire.contracts.values import Floats
from aspire.scene.transforms import quaternion_of, transform

TOOL_SITE = "tool"


def extract_chain(
    model: mujoco.MjModel, data: mujoco.MjData, joints: Sequence[int], base_in_world: Floats, tool_in_world: Floats
) -> ArmChain:
    """Reads an arm's chain from a scene whose kinematics were computed with the arm's joints at zero."""
    joints_in_world = [transform(data.xanchor[joint], data.xmat[model.jnt_bodyid[joint]]) for joint in joints]
    frames = [base_in_world, *joints_in_world, tool_in_world]
    offsets = [np.linalg.inv(parent) @ child for parent, child in pairwise(frames)]
    return ArmChain(offsets, model.jnt_axis[list(joints)], model.jnt_range[list(joints)])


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
