"""Reading the task, the robot and the cameras."""

from collections.abc import Sequence

from aspire.api.registry import namespaced_tool, tool
from aspire.api.rig import Rig, require
from aspire.contracts.observation import Observation, RobotInfo, RobotState, TaskContext
from aspire.contracts.protocols import Moment


def observe(moment: Moment, cameras: Sequence[str]) -> Observation:
    """Returns what some cameras and the robot sensed at a moment."""
    state = moment.robot_state
    return Observation({name: moment.camera(name) for name in cameras}, state, moment.task_context, state.timestamp_s)


@tool
def get_task_context(rig: Rig) -> TaskContext:
    """Returns the instruction, and the ticks allowed, used and remaining."""
    return rig.adapter.now().task_context


@tool
def get_robot_info(rig: Rig) -> RobotInfo:
    """Returns the robot's arms, joints, limits, gripper width and cameras."""
    return rig.robot


@tool
def get_robot_state(rig: Rig) -> RobotState:
    """Returns the measured joints, tool pose and gripper opening of every arm."""
    return rig.adapter.now().robot_state


@tool
def get_observation(rig: Rig, camera_names: list[str] | None = None) -> Observation:
    """Returns the named cameras, or all of them. An image costs nothing until it is read."""
    for name in camera_names or ():
        require("camera", name, rig.robot.cameras)
    return observe(rig.adapter.now(), rig.robot.cameras if camera_names is None else camera_names)


@namespaced_tool
def get_task_metadata(rig: Rig) -> dict[str, object]:
    """Returns `family`, `language`, `task_id`, `task_name` and `task_ref`.

    LIBERO adds `suite` and `init_state_count`. Robosuite adds `arms`, `camera_names`, `environment`, `robots` and
    `suite_name`.
    """
    context = get_task_context(rig)
    shared = {name: getattr(context, name) for name in ("family", "language", "task_id", "task_name")}
    return shared | dict(rig.adapter.task_metadata)


@namespaced_tool
def get_controller_metadata(rig: Rig) -> dict[str, object]:
    """Describes the controller under the tools, whose action holds each arm's joints and then its gripper.

    The keys are `action_dimension`, `action_lower_bounds`, `action_upper_bounds`, `arm_names`, `base_frame`,
    `camera_names`, `control_frequency_hz`, `control_period_s`, `controllable_gripper_arms`, `controller`,
    `gripper_semantics` and `supported_action_modes`.
    """
    robot = rig.robot
    with_gripper = [arm for arm in robot.arms if robot.gripper_width_m[arm]]
    dimension = sum(map(len, robot.joint_names.values())) + len(with_gripper)
    return {
        "action_dimension": dimension,
        "action_lower_bounds": [-1.0] * dimension,
        "action_upper_bounds": [1.0] * dimension,
        "arm_names": robot.arms,
        "base_frame": robot.base_frame,
        "camera_names": robot.cameras,
        "control_frequency_hz": 1 / robot.tick_s,
        "control_period_s": robot.tick_s,
        "controllable_gripper_arms": with_gripper,
        "controller": "JOINT_POSITION",
        "gripper_semantics": "0 is closed and 1 is open",
        "supported_action_modes": ["joint_position"],
    }
