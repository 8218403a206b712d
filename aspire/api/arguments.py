"""The kinds of argument that several tools take, and their checks. A request is refused before anything moves."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field, TypeAdapter
from scipy.spatial.transform import Rotation

from aspire.api.rig import Rig, require
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.values import Floats, Joints, Vector3


def _from_rpy(given: object) -> object:
    if not isinstance(given, dict) or "rpy_deg" not in given:
        return given
    if "quaternion_wxyz" in given:
        raise ValueError("give quaternion_wxyz or rpy_deg, not both")
    rotation = Rotation.from_euler("xyz", _VECTOR.validate_python(given["rpy_deg"]).copy(), degrees=True)
    rest = {key: content for key, content in given.items() if key != "rpy_deg"}
    return rest | {"quaternion_wxyz": rotation.as_quat(scalar_first=True)}


_VECTOR: TypeAdapter[Floats] = TypeAdapter(Vector3)
PoseLike = Annotated[Pose, BeforeValidator(_from_rpy)]
Targets = Annotated[dict[str, PoseLike | Joints], Field(min_length=1)]
Tolerance = Annotated[float, Field(gt=0)]
Steps = Annotated[int, Field(ge=1)]

# Programs may push a joint against its limit, but no arm that we know turns this far: these would be degrees.
_LARGEST_ANGLE_RAD = 2.5 * np.pi


def check_joints(rig: Rig, arm: str, joints: Floats) -> Floats:
    """Returns joint positions, or rows of them, if they fit the arm."""
    require("arm", arm, rig.robot.arms)
    count = len(rig.robot.joint_names[arm])
    if joints.shape[-1] != count:
        raise ToolError(f"The arm has {count} joints, but {joints.shape[-1]} positions were given.")
    if np.count_nonzero(abs(joints) > _LARGEST_ANGLE_RAD):
        raise ToolError("A joint position lies far outside the arm's limits. Angles are in radians.")
    return joints


def check_gripper(rig: Rig, arm: str) -> None:
    """Refuses an arm that has no gripper to control."""
    require("arm", arm, rig.robot.arms)
    if not rig.robot.gripper_width_m[arm]:
        raise ToolError(f"The arm {arm!r} has no gripper to control.", ErrorCode.UNSUPPORTED)


def check_openings(rig: Rig, openings: Mapping[str, Floats]) -> Mapping[str, Floats]:
    """Returns gripper commands, by arm, if the grippers can follow them. A tool without one is always open."""
    for arm, commands in openings.items():
        require("arm", arm, rig.robot.arms)
        asked = set(commands.tolist())
        if min(asked) < 0 or max(asked) > 1:
            raise ToolError("A gripper position lies between 0 (closed) and 1 (open).")
        if asked != {1}:
            check_gripper(rig, arm)
        if asked - {0, 1}:
            raise ToolError("This gripper only closes (0) or opens (1).", ErrorCode.UNSUPPORTED)
    return openings
