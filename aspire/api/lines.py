"""Moving along lines and arcs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.spatial.transform import Rotation

from aspire.api.arguments import PoseLike, Tolerance
from aspire.api.execution import check_arrival, failed, follow
from aspire.api.ik import FARTHEST_M, joints_for
from aspire.api.planning import resample
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import Motion, StopCondition
from aspire.contracts.results import ApiError, ExecutionResult
from aspire.contracts.values import Floats, Vector3
from aspire.scene.transforms import interpolate, pose_of, rotation_between, transform

_LINE_END = StopCondition("joints", tolerance=0.004, hold_ticks=40, stall_ticks=5, stall_change=0.0003)
_LEAD_RAD = 0.06
# Between IK solutions this close, a straight line in joint space bends the tool's path by under a millimetre.
_STEP_M, _STEP_RAD = 0.04, 0.25
_ARC_STEP_RAD = 0.1


def _straight_path(rig: Rig, arm: str, poses: Sequence[Pose]) -> Floats:
    """Returns waypoints that take the tool in straight lines through the poses, as fast as the arm can track."""
    corners, start = [rig.joints(arm)], rig.tool_pose(arm)
    for end in poses:
        metres = min(float(np.abs(end.position - start.position).max()), FARTHEST_M)
        radians = float(np.linalg.norm(rotation_between(start, end)))
        steps = max(math.ceil(max(metres / _STEP_M, radians / _STEP_RAD)), 1)
        require("frame", end.frame, [rig.robot.base_frame])
        try:
            for step in range(1, steps + 1):
                corners.append(joints_for(rig, arm, interpolate(start, end, step / steps), corners[-1]))
        except ToolError as error:
            raise ToolError(
                f"The line to {end.position.round(3).tolist()} cannot be followed. {error}", error.code
            ) from None
        start = end
    return resample(np.array(corners), rig.robot.joint_step_rad)


@tool
def move_linear(
    rig: Rig,
    pose_or_poses: PoseLike | Annotated[list[PoseLike], Field(min_length=1, max_length=200)],
    tolerance: Tolerance = 0.01,
    *,
    arm: str = "primary",
    stop_on_contact: bool = False,
) -> ExecutionResult:
    """Moves the tool in straight lines through up to 200 poses, without stopping at each, as fast as the arm can track.

    It ends as soon as something holds the arm still, and `diagnostics["end"]` is then `stalled`. Short of the last
    pose, that is `controller_failed` unless `stop_on_contact` is set.
    """
    poses = pose_or_poses if isinstance(pose_or_poses, list) else [pose_or_poses]
    path = _straight_path(rig, arm, poses)
    until = replace(_LINE_END, hold_ticks=_LINE_END.hold_ticks + len(path) // 2)
    result = follow(rig, Motion({arm: path}, {}, until, _LEAD_RAD, stop_on_contact))
    checked = check_arrival(rig, result, {arm: poses[-1]}, tolerance)
    if result.diagnostics["end"] != "stalled":
        return checked
    if stop_on_contact:
        return replace(result, final_errors=checked.final_errors)
    # A path that returns to where it began can be blocked right at its last pose.
    sent = rig.adapter.recording()["joint_targets"][-1, rig.robot.arms.index(arm)]
    unsent = path[np.abs(path - sent).max(axis=1).argmin() :]
    if checked.ok and np.abs(unsent - path[-1]).max() > _LEAD_RAD:
        return failed(checked, ApiError(ErrorCode.CONTROLLER_FAILED, "Something blocked the path before its end."))
    return checked


@tool
def move_arc(
    rig: Rig,
    center: Vector3,
    axis: Vector3,
    angle_rad: Annotated[float, Field(ge=-2 * math.pi, le=2 * math.pi)],
    tolerance: Tolerance = 0.01,
    *,
    arm: str = "primary",
    turn_tool: bool = True,
    stop_on_contact: bool = False,
) -> ExecutionResult:
    """Swings the tool about the line through `center` along `axis`, by the right-hand rule, as for a door or a knob.

    The tool turns with the arc, unless `turn_tool` is False. It ends as `move_linear` does.
    """
    if not 1e-6 < np.linalg.norm(axis) < np.inf:
        raise ToolError("axis must be a direction, with a length above zero.")
    start = rig.tool_pose(arm).as_matrix()
    angles = np.linspace(0, angle_rad, max(math.ceil(abs(angle_rad) / _ARC_STEP_RAD), 1) + 1)[1:]
    poses = []
    for turn in Rotation.from_rotvec(np.outer(angles, axis / np.linalg.norm(axis))).as_matrix():
        rotation = turn @ start[:3, :3] if turn_tool else start[:3, :3]
        poses.append(pose_of(transform(center + turn @ (start[:3, 3] - center), rotation), rig.robot.base_frame))
    return move_linear(rig, poses, tolerance, arm=arm, stop_on_contact=stop_on_contact)
