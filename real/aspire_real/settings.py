"""A rig's settings: the shipped ones of its robot, and over them a lab's file. `configs/rigs/` explains each."""

from collections.abc import Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import yaml
from pydantic import AfterValidator, Field, IPvAnyAddress, ValidationError, model_validator

from aspire.config import overlay
from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.geometry import Pose
from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire.files import parse_mapping, read_text, shipped
from aspire_real.robots import ROBOTS

ARM_NAMES = {"left": "primary", "right": "secondary"}
FIXED_CAMERA = "agentview"
WRIST_CAMERAS = {"robot0_eye_in_hand": "left", "robot1_eye_in_hand": "right"}
BASE_FRAME = "robot_base"


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] >= bounds[1]:
        raise ValueError("the lower bound comes first")
    return bounds


Metres = Annotated[float, Field(ge=-5, le=5)]
Span = Annotated[tuple[float, float], AfterValidator(_rising)]
MetreSpan = Annotated[tuple[Metres, Metres], AfterValidator(_rising)]
Six = Field(min_length=6, max_length=6)
ServoId = Annotated[int, Field(ge=0, le=252)]
Baud = Annotated[int, Field(ge=9600, le=4_500_000)]


class _Dumper(yaml.SafeDumper):
    """Writes one setting a line, a list too."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


class SafetyLimits(Model):
    """What the monitor enforces. The bounds here catch degrees, millimetres and milliseconds."""

    speed_rad_s: float = Field(ge=0.01, le=2.3)
    acceleration_rad_s2: float = Field(ge=0.05, le=5)
    contact_speed_rad_s: float = Field(ge=0.01, le=2.3)
    arm_gap_m: float = Field(ge=0, le=0.5)
    table_height_m: float = Field(ge=-2, le=0.5)
    episode_ticks: int = Field(ge=1, le=100_000)
    nudge_m: float = Field(gt=0, le=0.5)
    lag_s: float = Field(ge=0, le=2)
    tracking_rad: float = Field(gt=0, le=0.5)
    contact_rad: float = Field(gt=0, le=0.5)
    feedback_age_s: float = Field(gt=0, le=2)
    late_s: float = Field(gt=0, le=2)
    leader_quiet_s: float = Field(ge=0.1, le=60)
    arrival_rad: float = Field(gt=0, le=0.1)
    settle_s: float = Field(gt=0, le=10)
    teleop_speed_rad_s: float = Field(ge=0.01, le=2.3)
    teleop_acceleration_rad_s2: float = Field(ge=0.05, le=10)
    engage_gap_rad: float = Field(gt=0, le=1.5)
    engage_speed_rad_s: float = Field(ge=0.01, le=1)
    leader_jump_rad: float = Field(gt=0, le=3)


class Placement(Model):
    """A camera's optical frame: x right, y down, z forward."""

    position_m: tuple[Metres, Metres, Metres]
    quaternion_wxyz: tuple[float, float, float, float]

    @model_validator(mode="after")
    def _check_unit(self) -> Self:
        if abs(np.linalg.norm(self.quaternion_wxyz) - 1) > 0.01:
            raise ValueError("quaternion_wxyz needs a length of 1")
        return self

    @classmethod
    def of(cls, pose: Pose) -> Self:
        return cls(position_m=pose.position.round(6).tolist(), quaternion_wxyz=pose.quaternion_wxyz.round(7).tolist())

    def distance_to(self, other: "Placement") -> tuple[float, float]:
        """Returns millimetres and degrees."""
        gap = np.linalg.solve(self.as_matrix(), other.as_matrix())
        turn = np.arccos(min((np.trace(gap[:3, :3]) - 1) / 2, 1))
        return 1000 * float(np.linalg.norm(gap[:3, 3])), float(np.degrees(turn))

    def as_matrix(self) -> Floats:
        return Pose(np.array(self.position_m), np.array(self.quaternion_wxyz), BASE_FRAME).as_matrix()


class CameraSettings(Model):
    """One RealSense camera."""

    serial: str | None
    width: int = Field(ge=64, le=4096)
    height: int = Field(ge=64, le=4096)
    fps: int = Field(ge=1, le=300)
    upside_down: bool
    pose: Placement | None


class ArmSettings(Model):
    """Where a follower stands, and where it may go."""

    base_m: tuple[Metres, Metres, Metres]
    base_yaw_deg: float
    home_rad: Annotated[tuple[float, ...], Six]
    joint_limits_rad: Annotated[tuple[Span, ...], Six]
    workspace_m: tuple[MetreSpan, MetreSpan, MetreSpan]

    @property
    def link(self) -> str:
        """The address or the bus by which the follower is reached, or nothing."""
        raise NotImplementedError


class GripperSettings(Model):
    """A Feetech servo, with its raw positions."""

    port: str | None
    baud: Baud
    id: ServoId
    closed: int = Field(ge=0, le=4095)
    open: int = Field(ge=0, le=4095)
    torque_limit: int = Field(ge=1, le=1000)

    @model_validator(mode="after")
    def _check_travel(self) -> Self:
        if self.closed == self.open:
            raise ValueError("closed and open must differ")
        return self


class LeaderSettings(Model):
    """A leader's Dynamixel servos."""

    port: str | None
    baud: Baud
    ids: Annotated[tuple[ServoId, ...], Six]
    extra_id: ServoId
    signs: Annotated[tuple[Literal[-1, 1], ...], Six]
    offsets_rad: Annotated[tuple[float, ...], Six] | None
    trigger_id: ServoId
    trigger_closed_deg: float
    trigger_open_deg: float
    position_register: Literal[132, 140]

    @model_validator(mode="after")
    def _check_servos(self) -> Self:
        if len({*self.ids, self.extra_id, self.trigger_id}) < 8:
            raise ValueError("each servo needs an id of its own")
        if self.trigger_closed_deg == self.trigger_open_deg:
            raise ValueError("the trigger's two angles must differ")
        return self


class DobotArm(ArmSettings):
    """One side of an X-Trainer."""

    address: IPvAnyAddress | None
    gripper: GripperSettings
    leader: LeaderSettings

    @property
    def link(self) -> str:
        return str(self.address or "")


class PiperArm(ArmSettings):
    """One side of a PiPER rig."""

    can: str | None
    leader_can: str | None

    @property
    def link(self) -> str:
        return self.can or ""


class RigSettings(Model):
    """What every rig has."""

    format_version: Literal[1]
    robot: str
    one_arm: bool
    camera_feed: str | None
    exemplars: list[str]
    period_s: float
    fingertip_m: float = Field(ge=0.11, le=0.5)
    gripper_width_m: float = Field(gt=0, le=0.2)
    limits: SafetyLimits
    arms: Mapping[str, ArmSettings]
    cameras: Mapping[str, CameraSettings]

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        built = np.array(ROBOTS[self.robot].limits_rad)
        for side, arm in self.arms.items():
            lower, upper = np.array(arm.joint_limits_rad).T
            if (lower < built[:, 0]).any() or (upper > built[:, 1]).any():
                raise ValueError(f"arms.{side}.joint_limits_rad must lie within the robot's own, {built.tolist()}")
            if (lower > arm.home_rad).any() or (upper < arm.home_rad).any():
                raise ValueError(f"arms.{side}.home_rad must lie within joint_limits_rad")
        return self

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        leaders = (getattr(self.arms[side], "leader_can", None) for side in self.sides)
        links = [*(self.arms[side].link for side in self.sides), *leaders, *(c.serial for c in self.cameras.values())]
        if twice := next((link for link in links if link and links.count(link) > 1), None):
            raise ValueError(f"{twice} is given for two parts")
        return self

    @property
    def sides(self) -> tuple[str, ...]:
        return ("left",) if self.one_arm else ("left", "right")

    @property
    def used_cameras(self) -> dict[str, CameraSettings]:
        present = (name for name in self.cameras if WRIST_CAMERAS.get(name, "left") in self.sides)
        return {name: self.cameras[name] for name in present if self.cameras[name].serial}

    @property
    def is_twin(self) -> bool:
        """For labelling results. No driver asks."""
        return self.camera_feed is not None

    def changed(self, *changes: dict[str, Any]) -> "RigSettings":
        """Returns these settings with some changes, which nest as a rig file does."""
        return rig_settings(self.robot, self.model_dump(mode="json"), *changes)

    def uncalibrated(self) -> Self:
        cameras = {name: camera.model_copy(update={"pose": None}) for name, camera in self.cameras.items()}
        return self.model_copy(update={"cameras": cameras})

    def as_yaml(self) -> str:
        return yaml.dump(self.model_dump(mode="json"), Dumper=_Dumper, sort_keys=False, width=120)


class DobotRig(RigSettings):
    """A DOBOT X-Trainer."""

    period_s: float = Field(ge=0.02, le=0.05)
    servo_gain: int = Field(ge=200, le=1000)
    estop_alarms: list[int]
    tower_light: bool
    button_sensor: bool
    arms: Mapping[str, DobotArm]


class PiperRig(RigSettings):
    """One or two AgileX PiPERs."""

    period_s: float = Field(ge=0.005, le=0.05)
    gripper_effort_nm: float = Field(gt=0, le=5)
    can_interface: str
    fast_follow: bool
    early_firmware: bool
    arms: Mapping[str, PiperArm]


def rig_settings(robot: str, *layers: dict[str, Any]) -> RigSettings:
    """Returns a robot's shipped settings, which name no address, overridden by each layer in turn."""
    if robot not in ROBOTS:
        raise UnknownNameError.among("robot", robot, ROBOTS)
    try:
        kind = PiperRig if robot == "piper" else DobotRig
        return kind.model_validate(reduce(overlay, layers, _shipped("common") | _shipped(robot)) | {"robot": robot})
    except ValidationError as error:
        raise InputError(f"Invalid rig setting: {explain(error)}.") from None


@cache
def _shipped(name: str) -> dict[str, Any]:
    return read_layer(shipped("configs") / f"rigs/{name}.yaml")


def read_layer(file: Path) -> dict[str, Any]:
    """Returns what a rig file says. Serial numbers stay as written, where YAML would read 0123 as an octal number."""
    layer = parse_mapping(text := read_text(file), file)
    for name, camera in layer["cameras"].items() if isinstance(layer.get("cameras"), dict) else ():
        if isinstance(camera, dict) and isinstance(camera.get("serial"), int | float):
            written = yaml.load(text, yaml.BaseLoader)["cameras"].get(name, {})
            camera["serial"] = written.get("serial", camera["serial"])
    return layer


def load_rig(robot: str | None = None, file: Path | None = None) -> RigSettings:
    """Returns the settings of a robot, or of a rig file, which names its robot."""
    layer = read_layer(file) if file else {}
    names = {str(name).lower() for name in (robot, layer.get("robot")) if name}
    if len(names) > 1:
        raise InputError(f"{file} is for the robot {layer['robot']}, and --robot is {robot}.")
    if not names:
        raise InputError(f"Name the robot with --robot, or with `robot:` in a rig file: {', '.join(ROBOTS)}.")
    return rig_settings(names.pop(), layer)
