"""What the tools return. A tool that fails says so here, so that a program can try something else."""

from dataclasses import field
from enum import Enum
from typing import Annotated, Any, Self

from aspire.contracts.errors import ErrorCode
from aspire.contracts.geometry import GraspCandidate, ObjectGeometry, PointCloud, Pose
from aspire.contracts.motion import ArmCommand, MotionStrategy, RobotAction, SynchronizedTrajectory, Trajectory
from aspire.contracts.observation import Observation, RobotState, Segmentation
from aspire.contracts.values import Joints, Value, deferrable


# Not a StrEnum: programs compare str(status) with "ExecutionStatus.TIMEOUT".
class ExecutionStatus(str, Enum):  # noqa: UP042
    """How a motion ended."""

    SUCCESS = "success"
    TERMINATED = "terminated"
    TRUNCATED = "truncated"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    STALE_PLAN = "stale_plan"
    PLANNER_FAILED = "planner_failed"
    CONTROLLER_FAILED = "controller_failed"
    INVALID_REQUEST = "invalid_request"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"


class ApiError(Value):
    """Why a tool failed."""

    code: ErrorCode
    message: str
    recoverable: bool = True
    details: dict[str, Any] = field(default_factory=dict)


class Result(Value):
    """The fields that every set and result shares."""

    ok: bool = field(default=True, kw_only=True)
    error: ApiError | None = field(default=None, kw_only=True)
    diagnostics: dict[str, Any] = field(default_factory=dict, kw_only=True)

    @classmethod
    def failure(cls, error: ApiError) -> Self:
        return cls(ok=False, error=error)


class SegmentationSet(Result):
    """The masks that match a query, best first."""

    segmentations: tuple[Segmentation, ...] = ()

    @property
    def value(self) -> tuple[Segmentation, ...]:
        return self.segmentations


class GraspSet(Result):
    """The grasps of one object, best first."""

    grasps: tuple[GraspCandidate, ...] = ()

    @property
    def value(self) -> tuple[GraspCandidate, ...]:
        return self.grasps


class LocalizationResult(Result):
    """Where an object is, with the mask and the cloud that say so."""

    geometry: ObjectGeometry | None = None
    segmentation: Segmentation | None = None
    point_cloud: PointCloud | None = None

    @property
    def value(self) -> ObjectGeometry | None:
        return self.geometry


class IKResult(Result):
    """Joint positions that put the tool at a pose."""

    joint_positions: Joints | None = None
    arm: str | None = None
    embodiment: str | None = None

    @property
    def value(self) -> Joints | None:
        return self.joint_positions


class PlanResult(Result):
    """A trajectory that has not been executed yet."""

    trajectory: Trajectory | None = None

    @property
    def value(self) -> Trajectory | None:
        return self.trajectory


class SynchronizedPlanResult(Result):
    """A trajectory for several arms that has not been executed yet."""

    trajectory: SynchronizedTrajectory | None = None

    @property
    def value(self) -> SynchronizedTrajectory | None:
        return self.trajectory


class StepResult(Result):
    """What one tick led to. `truncated` says that no tick is left; `terminated` is always False, and `reward` None."""

    observation: Annotated[Observation | None, deferrable] = None
    terminated: bool = False
    truncated: bool = False
    reward: None = None


class ExecutionResult(Result):
    """How a motion went. `terminated` is always False: a program never learns whether it solved its task.

    `final_errors` holds `joint_rad`, and for a pose `position_m` and `orientation_rad`. `diagnostics["end"]` is
    `arrived`, `stalled`, `timeout` or `truncated`.
    """

    steps_executed: int = 0
    status: ExecutionStatus = ExecutionStatus.SUCCESS
    final_observation: Observation | None = None
    terminated: bool = False
    truncated: bool = False
    final_errors: dict[str, float] = field(default_factory=dict)

    @classmethod
    def failure(cls, error: ApiError) -> Self:
        if error.code in (ErrorCode.IK_FAILED, ErrorCode.IK_UNREACHABLE, ErrorCode.PLANNING_FAILED):
            status = ExecutionStatus.PLANNER_FAILED
        else:
            status = ExecutionStatus.__members__.get(error.code.name, ExecutionStatus.FAILED)
        return cls(status=status, truncated=status is ExecutionStatus.TRUNCATED, ok=False, error=error)


# The types that programs make or compare with, as against those that they only receive.
PROGRAM_TYPES: tuple[type, ...] = (
    *(Pose, PointCloud, MotionStrategy, ArmCommand, RobotAction, Trajectory, SynchronizedTrajectory),
    *(RobotState, GraspCandidate, ExecutionStatus, ErrorCode),
)
