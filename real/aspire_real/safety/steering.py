"""Chases a moving goal, and always keeps a way to stop inside the envelope."""

import math

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.errors import MotionRefusedError
from aspire_real.safety.envelope import Envelope

_CHECKED_EVERY_RAD = 0.03


class Steering:
    """Gives one setpoint a period, for all arms. Joints are (arms, 6).

    Attributes:
        held_back: Why the last setpoint does not make for the goal, if it does not.
    """

    def __init__(self, envelope: Envelope, period_s: float, acceleration: float) -> None:
        self._envelope, self._period_s, self._acceleration = envelope, period_s, acceleration
        self._velocity = np.zeros(envelope.joint_bounds.shape[:2])
        self.held_back: MotionRefusedError | None = None

    @property
    def is_at_rest(self) -> bool:
        return not self._velocity.any()

    def step(self, joints: Floats, goal: Floats, speeds: Floats) -> Floats:
        """Returns the setpoint after `joints`. An arm whose speed is 0 comes to rest."""
        period_s, change = self._period_s, self._acceleration * self._period_s
        gap = np.clip(goal, *np.moveaxis(self._envelope.joint_bounds, -1, 0)) - joints
        # The speed from which braking, one period at a time, ends at the goal.
        approach = np.minimum(np.sqrt(2 * self._acceleration * np.abs(gap) + change**2) - change, speeds[:, None])
        chasing = self._velocity + np.clip(np.sign(gap) * approach - self._velocity, -change, change)
        braking = self._velocity * (1 - change / max(np.abs(self._velocity).max(), change))
        arms = np.eye(len(joints), dtype=bool)[..., None]
        options = [chasing, *(np.where(arm, chasing, braking) for arm in arms if len(joints) > 1)]
        self.held_back = None
        # Braking needs no check: one period ago, it was the way to stop.
        self._velocity = next((velocity for velocity in options if self._can_stop(joints, velocity)), braking)
        return joints + self._velocity * period_s

    def _can_stop(self, joints: Floats, velocity: Floats) -> bool:
        way = velocity * (self._period_s + np.abs(velocity).max() / self._acceleration / 2)
        shares = np.linspace(0, 1, math.ceil(np.abs(way).max() / _CHECKED_EVERY_RAD) + 1)
        try:
            self._envelope.check(joints + shares[:, None, None] * way)
        except MotionRefusedError as refusal:
            self.held_back = self.held_back or refusal
            return False
        return True
