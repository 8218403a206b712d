"""A rig's settings: the shipped ones of its robot, and over them a lab's file. `configs/rigs/` explains each."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import yaml
from pydantic import AfterValidator, Field, ValidationError, model_validator

from aspire import plugins
from aspire.config import overlay
from aspire.contracts.errors import InputError, explain
from aspire.contracts.geometry import Pose
from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire.files import read_mapping, shipped
from aspire_real.devices import Follower, Leader
from aspire_real.linkage import Linkage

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

    serial: Annotated[str, Field(coerce_numbers_to_str=True)] | None
    width: int = Field(ge=64, le=4096)
    height: int = Field(ge=64, le=4096)
    fps: int = Field(ge=1, le=300)
    upside_down: bool
    pose: Placement | None


class ArmSettings(Model):
    """Where a follower stands, and where it may go. `link_setting` names the field that says how it is reached."""

    link_setting: ClassVar[str]

    base_m: tuple[Metres, Metres, Metres]
    base_yaw_deg: float
    home_rad: Annotated[tuple[float, ...], Six]
    joint_limits_rad: Annotated[tuple[Span, ...], Six]
    workspace_m: tuple[MetreSpan, MetreSpan, MetreSpan]

    @property
    def link(self) -> str:
        """The address or the bus by which the follower is reached, or nothing."""
        return str(getattr(self, self.link_setting) or "")

    @property
    def leader_link(self) -> str:
        """The same for a leader that has one of that kind."""
        return ""

    @property
    def is_driven_by_leader(self) -> bool:
        """Whether a leader commands the follower directly, past this computer."""
        return False


class RigSettings(Model):
    """What every rig has. A robot is a subclass, under the entry point `aspire.robots`.

    Attributes:
        defaults: A file with its settings beyond those of `rigs/common.yaml`. It names no address.
    """

    defaults: ClassVar[Path]
    leaders_have_buttons: ClassVar[bool] = False

    format_version: Literal[1]
    robot: str
    one_arm: bool
    camera_feed: str | None
    exemplars: list[str]
    period_s: float = Field(ge=0.001, le=0.05)
    fingertip_m: float = Field(ge=0.11, le=0.5)
    gripper_width_m: float = Field(gt=0, le=0.2)
    limits: SafetyLimits
    arms: Mapping[str, ArmSettings]
    cameras: Mapping[str, CameraSettings]

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        built = np.array(self.linkage.limits_rad)
        for side, arm in self.arms.items():
            lower, upper = np.array(arm.joint_limits_rad).T
            if (lower < built[:, 0]).any() or (upper > built[:, 1]).any():
                raise ValueError(f"arms.{side}.joint_limits_rad must lie within the robot's own, {built.tolist()}")
            if (lower > arm.home_rad).any() or (upper < arm.home_rad).any():
                raise ValueError(f"arms.{side}.home_rad must lie within joint_limits_rad")
        return self

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        leaders = (self.arms[side].leader_link for side in self.sides)
        links = [*(self.arms[side].link for side in self.sides), *leaders, *(c.serial for c in self.cameras.values())]
        if twice := next((link for link in links if link and links.count(link) > 1), None):
            raise ValueError(f"{twice} is given for two parts")
        return self

    @property
    @abstractmethod
    def linkage(self) -> Linkage: ...

    @abstractmethod
    def open_follower(self, side: str) -> Follower:
        """Opens one follower's driver. Only the monitor may command it."""

    def open_leader(self, side: str, follower: Follower) -> Leader:
        raise InputError(f"The robot {self.robot} has no leader arms.")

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


def rig_settings(robot: str, *layers: dict[str, Any]) -> RigSettings:
    """Returns a robot's shipped settings, which name no address, overridden by each layer in turn."""
    kind: type[RigSettings] = plugins.load("robots", robot)
    named = {"robot": robot}
    try:
        return kind.model_validate(reduce(overlay, layers, _defaults(kind.defaults) | named) | named)
    except ValidationError as error:
        raise InputError(f"Invalid rig setting: {explain(error)}.") from None


@cache
def _defaults(file: Path) -> dict[str, Any]:
    common, own = read_mapping(shipped("configs") / "rigs/common.yaml"), read_mapping(file)
    return own | overlay(common, {key: own[key] for key in own.keys() & common.keys()})


def load_rig(robot: str | None = None, file: Path | None = None) -> RigSettings:
    """Returns the settings of a robot, or of a rig file, which names its robot."""
    layer = read_mapping(file) if file else {}
    names = {str(name).lower() for name in (robot, layer.get("robot")) if name}
    if len(names) > 1:
        raise InputError(f"{file} is for the robot {layer['robot']}, and --robot is {robot}.")
    if not names:
        choices = ", ".join(plugins.installed("robots"))
        raise InputError(f"Name the robot with --robot, or with `robot:` in a rig file: {choices}.")
    return rig_settings(names.pop(), layer)
