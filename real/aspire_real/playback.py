"""Shows the records of real trials to the code that draws evidence."""

import json
from collections.abc import Mapping
from typing import NoReturn

import numpy as np

from aspire.contracts.errors import InputError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.motion import LAST_WAYPOINT
from aspire.contracts.observation import RobotInfo
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import StartMode
from aspire_real.moment import Body, KeptFrame, RigMoment
from aspire_real.settings import rig_settings


class Playback:
    """A `Simulator` that can only recall. At each tick it shows the last frames that had been taken by then."""

    robot: RobotInfo
    chains: Mapping[str, ArmChain]
    task_metadata: Mapping[str, object] = {}
    gripper_stop = LAST_WAYPOINT
    ticks = tick_limit = 0

    def __init__(self, task: str, instruction: str) -> None:
        self._task, self._instruction = task, instruction
        self._bodies: dict[str, Body] = {}

    def reset(self, seed: int, start: StartMode, tick_limit: int) -> None:
        self.tick_limit = tick_limit

    def recall(self, recording: Recording, tick: int) -> RigMoment:
        if (stored := str(recording["rig"])) not in self._bodies:
            settings = json.loads(stored)
            self._bodies[stored] = Body(rig_settings(settings["robot"], settings))
        body, taken = self._bodies[stored], max(at for at in recording["frame_ticks"] if at <= tick)
        self.robot, self.chains = body.robot, body.chains
        frames = {
            name: KeptFrame(*(recording[f"{name}/{taken}/{field}"] for field in KeptFrame._fields))
            for name in body.robot.cameras
        }
        qpos = np.reshape(recording["qpos"][tick], (-1, 7)).astype(np.float64)
        return RigMoment(body, self._task, self._instruction, tick, self.tick_limit, qpos, frames)

    def close(self) -> None:
        """It holds nothing."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise InputError(f"{self._task} is a real robot's task. See `aspire real --help`.")

    now = follow = repeat = vary = task_success = recording = appearances = visible_items = _refuse
