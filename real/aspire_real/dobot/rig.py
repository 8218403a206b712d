"""The X-Trainer's settings, and the maker's kinematic table. The capsules are our own estimates."""

from collections.abc import Mapping
from math import pi
from typing import Annotated, Literal, Self

from pydantic import Field, IPvAnyAddress, model_validator

from aspire.contracts.trials import Model
from aspire.files import shipped
from aspire_real.devices import Follower, Leader
from aspire_real.linkage import Capsule, Linkage, origin
from aspire_real.settings import ArmSettings, RigSettings, Six

ServoId = Annotated[int, Field(ge=0, le=252)]
Baud = Annotated[int, Field(ge=9600, le=4_500_000)]

_NOVA_2 = Linkage(
    origins=[
        origin((0, 0, 0.2234)),
        origin((0, 0, 0), pi / 2, pi / 2),
        origin((-0.28, 0, 0)),
        origin((-0.22501, 0, 0.1175), yaw=-pi / 2),
        origin((0, -0.12, 0), pi / 2),
        origin((0, 0.088004, 0), -pi / 2),
    ],
    limits_rad=[(-6.28, 6.28), (-3.14, 3.14), (-2.722, 2.722), (-6.28, 6.28), (-6.28, 6.28), (-6.28, 6.28)],
    capsules=[
        Capsule(0, (0, 0, 0.03), (0, 0, 0.2), 0.065),
        Capsule(1, (0, 0, 0), (0, -0.12, 0), 0.06),
        Capsule(2, (0, 0, 0.12), (-0.28, 0, 0.12), 0.055),
        Capsule(3, (0, 0, 0.12), (0, 0, 0.01), 0.055),
        Capsule(3, (0, 0, 0.01), (-0.225, 0, 0.01), 0.045),
        Capsule(3, (-0.225, 0, 0.01), (-0.225, 0, 0.1175), 0.042),
        Capsule(4, (0, 0, 0), (0, -0.12, 0), 0.042),
        Capsule(5, (0, 0, 0), (0, 0.07, 0), 0.042),
    ],
)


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

    link_setting = "address"

    address: IPvAnyAddress | None
    gripper: GripperSettings
    leader: LeaderSettings


class DobotRig(RigSettings):
    """A DOBOT X-Trainer."""

    defaults = shipped("configs") / "rigs/dobot_xtrainer.yaml"
    leaders_have_buttons = True

    period_s: float = Field(ge=0.02, le=0.05)
    servo_gain: int = Field(ge=200, le=1000)
    estop_alarms: list[int]
    tower_light: bool
    button_sensor: bool
    arms: Mapping[str, DobotArm]

    @property
    def linkage(self) -> Linkage:
        return _NOVA_2

    def open_follower(self, side: str) -> Follower:
        from aspire_real.dobot.follower import DobotFollower

        return DobotFollower(self, side)

    def open_leader(self, side: str, follower: Follower) -> Leader:
        from aspire_real.dobot.leader import DobotLeader

        return DobotLeader(self, side)
