"""What can go wrong on a rig. Every error names the part and the cause."""

from enum import StrEnum

from aspire.contracts.errors import ErrorCode, InputError, RobotStoppedError, ToolError


class Cause(StrEnum):
    """Why a part cannot be used, as far as software can tell."""

    UNSET = "unset"  # The rig file does not say where it is.
    ABSENT = "absent"  # No such port, interface or serial number, or no longer.
    UNREACHABLE = "unreachable"
    BUSY = "busy"
    SILENT = "silent"
    FROZEN = "frozen"  # It talks, and says nothing new.
    CORRUPT = "corrupt"
    WRONG_MODE = "wrong_mode"
    WRONG_DEVICE = "wrong_device"
    NO_SUCH_STREAM = "no_such_stream"
    REJECTED = "rejected"
    EMERGENCY_STOP = "emergency_stop"
    ALARM = "alarm"
    UNPOWERED = "unpowered"
    DISABLED = "disabled"
    LEADER_TALKING = "leader_talking"
    LEADER_JUMP = "leader_jump"
    NOT_FOLLOWING = "not_following"
    NOT_ARRIVED = "not_arrived"
    LATE = "late"
    INTERRUPTED = "interrupted"


class RigError(RobotStoppedError):
    """A part has failed.

    Attributes:
        part: `left.follower`, `left.gripper`, `left.leader` and likewise `right`; `camera.NAME`; or `computer`.
    """

    def __init__(self, part: str, cause: Cause, detail: str) -> None:
        super().__init__(f"{part}: {cause}. {detail}")
        self.part, self.cause, self.detail = part, cause, detail


class UnsetError(RigError, InputError):
    """Nothing is contacted by default, so a rig file must name each part that a command needs."""

    def __init__(self, part: str, setting: str) -> None:
        super().__init__(part, Cause.UNSET, f"Set `{setting}` in a rig file and give it with --rig, or use --twin.")


class MotionRefusedError(ToolError):
    """A motion was not begun. `limit` is the setting that it would have passed, or what else stood in its way."""

    def __init__(self, limit: str, detail: str) -> None:
        super().__init__(f"Refused, and nothing moved ({limit}): {detail}", ErrorCode.SAFETY_INTERLOCK)
        self.limit, self.detail = limit, detail
