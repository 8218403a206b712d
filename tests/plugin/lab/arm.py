import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from aspire_real.devices import ArmReading
from aspire_real.linkage import Capsule, Linkage, craig
from aspire_real.settings import ArmSettings, RigSettings

LINKAGE = Linkage(
    origins=[
        craig(0, 0, 200, 0),
        craig(-90, 0, 0, -90),
        craig(0, 300, 0, 0),
        craig(-90, 0, 300, 0),
        craig(90, 0, 0, 0),
        craig(-90, 0, 80, 0),
    ],
    limits_rad=[(-3, 3)] * 6,
    capsules=[
        Capsule(0, (0, 0, 0.05), (0, 0, 0.15), 0.05),
        Capsule(2, (0, 0, 0), (0.3, 0, 0), 0.04),
        Capsule(3, (0, 0, 0), (0, 0.26, 0), 0.04),
    ],
)


class LabArm(ArmSettings):
    link_setting = "port"

    port: str | None


class LabRig(RigSettings):
    defaults = Path(__file__).with_name("arm.yaml")

    arms: Mapping[str, LabArm]

    @property
    def linkage(self):
        return LINKAGE

    def open_follower(self, side):
        return IdealFollower(self.arms[side].home_rad)


class IdealFollower:
    """Stands where a real driver would: it is at once wherever it is told to be."""

    def __init__(self, joints):
        self.joints, self.opening, self.enabled = np.array(joints), 1.0, False

    def read(self):
        return ArmReading(self.joints, self.enabled, pulse=time.monotonic())

    def read_gripper(self):
        return self.opening

    def engage(self, speed_rad_s):
        self.enabled = True

    def send(self, joints):
        self.joints = joints.copy()

    hold = send

    def grip(self, opening):
        self.opening = opening

    def close(self):
        pass
