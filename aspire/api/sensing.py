"""Tools that read the task, the robot and the cameras."""

from aspire.api.registry import Rig, require, tool
from aspire.contracts.observation import Observation, RobotInfo, RobotState, TaskContext


@tool
def get_task_context(rig: Rig) -> TaskContext:
    """Returns the instruction, and in `metadata` the ticks allowed, used and remaining."""
    return rig.adapter.task_context()


@tool
def get_robot_info(rig: Rig) -> RobotInfo:
    """Returns the robot's arms, joints, limits, gripper width and cameras."""
    return rig.robot


@tool
def get_robot_state(rig: Rig) -> RobotState:
    """Returns the measured joints, tool pose and gripper opening of every arm."""
    return rig.adapter.robot_state()


@tool
def get_observation(rig: Rig, camera_names: list[str] | None = None) -> Observation:
    """Returns the named cameras, or all of them. An image costs nothing until it is read."""
    names = rig.robot.cameras if camera_names is None else camera_names
    for name in names:
        require("camera", name, rig.robot.cameras)
    state = rig.adapter.robot_state()
    cameras = {name: rig.adapter.camera(name) for name in names}
    return Observation(cameras, state, rig.adapter.task_context(), state.timestamp_s)
