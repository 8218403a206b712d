"""A PiPER rig's settings, and the maker's kinematic table. The capsules are our own estimates."""

from collections.abc import Mapping
from functools import cache

from pydantic import Field

from aspire.files import shipped
from aspire_real.devices import Follower, Leader
from aspire_real.linkage import Capsule, Linkage, craig
from aspire_real.settings import ArmSettings, RigSettings


class PiperArm(ArmSettings):
    """One side of a PiPER rig."""

    link_setting = "can"

    can: str | None
    leader_can: str | None

    @property
    def leader_link(self) -> str:
        return self.leader_can or ""

    @property
    def is_driven_by_leader(self) -> bool:
        return not self.leader_can


class PiperRig(RigSettings):
    """One or two AgileX PiPERs."""

    defaults = shipped("configs") / "rigs/piper.yaml"

    period_s: float = Field(ge=0.005, le=0.05)
    gripper_effort_nm: float = Field(gt=0, le=5)
    can_interface: str
    fast_follow: bool
    early_firmware: bool
    arms: Mapping[str, PiperArm]

    @property
    def linkage(self) -> Linkage:
        return _linkage(self.early_firmware)

    def open_follower(self, side: str) -> Follower:
        from aspire_real.piper.arms import PiperFollower

        return PiperFollower(self, side)

    def open_leader(self, side: str, follower: Follower) -> Leader:
        from aspire_real.piper.arms import PiperFollower, PiperLeader

        assert isinstance(follower, PiperFollower)
        return PiperLeader(self, side, follower.bus)


@cache
def _linkage(early_firmware: bool) -> Linkage:
    """J2 and J3 had other zeros before firmware S-V1.6-3."""
    shift = 2 * early_firmware
    return Linkage(
        origins=[
            craig(0, 0, 123, 0),
            craig(-90, 0, 0, -172.22 - shift),
            craig(0, 285.03, 0, -102.78 + shift),
            craig(90, -21.98, 250.75, 0),
            craig(-90, 0, 0, 0),
            craig(90, 0, 91, 0),
        ],
        limits_rad=[(-2.6179, 2.6179), (0, 3.14), (-2.967, 0), (-1.745, 1.745), (-1.22, 1.22), (-2.0944, 2.0944)],
        capsules=[
            Capsule(0, (0, 0, 0.02), (0, 0, 0.07), 0.05),
            Capsule(1, (0, 0, -0.03), (0, 0, 0), 0.04),
            Capsule(2, (0, 0, 0), (0.285, 0, 0), 0.036),
            Capsule(3, (0, 0, 0), (-0.022, -0.21, 0), 0.036),
            Capsule(4, (0, 0, -0.04), (0, 0, 0), 0.034),
            Capsule(5, (0, 0, 0), (0, -0.08, 0), 0.032),
        ],
    )
