"""Inverse kinematics with mink."""

import mink
import numpy as np

from aspire.contracts.geometry import Pose
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.values import Floats
from aspire.scene.chains import TOOL_SITE, chain_model

_MAX_ITERATIONS = 60
_CONVERGED_M, _CONVERGED_RAD = 1e-4, 1e-3
_STUCK_RAD = 1e-5
_RESTARTS = 12
_METRES_PER_RAD = 0.13  # The ratio of the residuals that the tools accept.


class MinkIk:
    """Damped differential IK. It takes the least joint change at each step, and so stays near its seed."""

    def __init__(self, chain: ArmChain) -> None:
        model = chain_model(chain)
        self._bounds = chain.limits.T
        self._configuration = mink.Configuration(model)
        self._task = mink.FrameTask(TOOL_SITE, "site", position_cost=1.0, orientation_cost=0.3, lm_damping=0.05)
        self._limits = [mink.ConfigurationLimit(model)]

    def solve(self, target: Pose, seed_joints: Floats) -> tuple[Floats, float, float]:
        self._task.set_target(mink.SE3(np.concatenate([target.quaternion_wxyz, target.position])))
        self._configuration.update(np.clip(seed_joints, *self._bounds))
        for _ in range(_MAX_ITERATIONS):
            step = mink.solve_ik(self._configuration, [self._task], 1.0, "daqp", damping=1e-6, limits=self._limits)
            self._configuration.update(np.clip(self._configuration.q + step, *self._bounds))
            error = self._task.compute_error(self._configuration)
            metres, radians = float(np.linalg.norm(error[:3])), float(np.linalg.norm(error[3:]))
            if _converged(metres, radians) or np.abs(step).max() < _STUCK_RAD:
                break
        return self._configuration.q, metres, radians


class RestartingMinkIk(MinkIk):
    """Where the seed does not lead to the target, starts again from other joints and takes the least travel."""

    def solve(self, target: Pose, seed_joints: Floats) -> tuple[Floats, float, float]:
        attempts = [super().solve(target, seed_joints)]
        if not _converged(*attempts[0][1:]):
            lower, upper = self._bounds
            anywhere = np.random.default_rng(0).uniform(lower, upper, (_RESTARTS, len(seed_joints)))
            shares = np.linspace(0.3, 1, _RESTARTS)[:, None]
            for start in seed_joints + shares * (anywhere - seed_joints):
                attempts.append(super().solve(target, start))
        if reached := [attempt for attempt in attempts if _converged(*attempt[1:])]:
            return min(reached, key=lambda attempt: np.abs(attempt[0] - seed_joints).max())
        return min(attempts, key=lambda attempt: attempt[1] + _METRES_PER_RAD * attempt[2])


def _converged(metres: float, radians: float) -> bool:
    return metres < _CONVERGED_M and radians < _CONVERGED_RAD
