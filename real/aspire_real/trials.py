"""Trials on a rig: each is allowed by the operator, run once, and stored at once under an id of its own."""

import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from aspire.config import Config, given, layered_config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import SIM_MASKS, Conditions, Model, Program, Trial
from aspire.episodes.record import Record
from aspire.episodes.runner import run_episode
from aspire.evaluation.evaluator import Episode, Evaluator, Identity, trials_for
from aspire.evaluation.identity import environment
from aspire.evaluation.progress import Progress
from aspire.evaluation.workers import Workers
from aspire.files import read_mapping, shipped, write_folder
from aspire.sandbox.process import ForkServer
from aspire_real.adapter import RealAdapter
from aspire_real.benchmark import PROTOCOL, RigBenchmark
from aspire_real.demonstrations import new_id
from aspire_real.homing import go_home
from aspire_real.operators import Operator
from aspire_real.settings import RigSettings
from aspire_real.station import Station

_AT_HOME_RAD, _OPEN = 0.02, 0.95


def rig_config(rig: RigSettings, file: Path | None = None, **options: Any) -> Config:
    """Returns the settings of a run on a rig: the defaults, then those for rigs, a user's file and the options."""
    files = [shipped("configs") / "rigs/runs.yaml", *([file] if file else [])]
    layers = [read_mapping(each) for each in files]
    config = layered_config({"exemplars": rig.exemplars}, *layers, given(options))
    if config.perception == SIM_MASKS:
        raise InputError(f"{SIM_MASKS} reads a simulator's mind, and a rig has only cameras. Use exemplar or sam3.")
    if config.protocol != PROTOCOL:
        raise InputError(f"A rig's only protocol is {PROTOCOL}. Its ticks are limits.episode_ticks in the rig file.")
    return config


class RigCost(Model):
    """`cost.json`: what learning one task on a rig took, with some library. The seconds are those inside trials."""

    format_version: Literal[1] = 1
    skills: str
    trials: int
    robot_seconds: float
    tokens: int
    dollars: float

    def __str__(self) -> str:
        spent = f"{self.trials} trials, {self.robot_seconds / 60:.1f} minutes of the robot, {self.tokens:,} tokens"
        return f"{spent} and ${self.dollars:.2f}, with the library {self.skills}"


class Session:
    """One task on one rig, for the length of a command.

    Args:
        operator: With None, nobody is asked: the arms stay where they are, and a fault ends motion for good.

    Attributes:
        trials: How many have been run, in `seconds`.
    """

    def __init__(self, station: Station, instruction: str, operator: Operator | None, *, allow_motion: bool) -> None:
        self.station, self._operator, self._allow_motion = station, operator, allow_motion
        self._instruction, rig = instruction, station.rig
        self.task = RigBenchmark.declare(rig.robot, rig.is_twin, instruction)
        self.adapter = RealAdapter(station, self.task, instruction, *([operator.judge] if operator else []))
        _ = station.cameras  # Nothing moves while one is missing.
        self._server, self._lock = ForkServer(), threading.Lock()
        self._has_leave = False
        self.trials, self.seconds = 0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.station.monitor.close()
        with self._lock:  # Another thread's trial is ending, and gets its record.
            self._server.close()
        if self._has_leave and not self.station.monitor.fault:
            self.station.show(None)

    def trial(self, program: Program, seed: int, conditions: Conditions) -> Trial:
        return trials_for(program, self.task, [seed], conditions)[0]

    def run(self, trial: Trial) -> Record:
        limit = min(trial.tick_limit, self.station.rig.limits.episode_ticks)
        with self._lock:
            if self._operator:
                self._prepare(self._operator, trial.seed)
            started, trial = time.monotonic(), trial.model_copy(update={"tick_limit": limit})
            record = run_episode(self.adapter, self._server, trial, environment(self.task, trial.conditions))
            self.trials, self.seconds = self.trials + bool(limit), self.seconds + time.monotonic() - started
            return record

    def _prepare(self, operator: Operator, seed: int) -> None:
        monitor, rig = self.station.monitor, self.station.rig
        monitor.raise_if_interrupted()
        if self._allow_motion:
            if monitor.fault:
                operator.confirm(f"The robot was stopped by {monitor.fault} Put that right first.")
            sensed = monitor.read()
            away = np.abs(sensed.joints - [rig.arms[side].home_rad for side in rig.sides]).max() > _AT_HOME_RAD
            if away or sensed.openings.min() < _OPEN or monitor.fault or not self._has_leave:
                operator.confirm(homing_request(rig))
                monitor.allow()
                self.station.show("yellow")
                self._has_leave = True
                go_home(monitor, self.adapter.body)
        operator.set_up(seed, self._instruction)


def homing_request(rig: RigSettings) -> str:
    """Returns what an operator must agree to before the arms are enabled."""
    is_shared = any(rig.arms[side].is_driven_by_leader for side in rig.sides)
    unplug = " Unplug the leaders from the followers' buses." * is_shared
    return f"The arms will be enabled, let go of what they hold, and go home. Clear their way.{unplug}"


class RigEvaluator(Evaluator):
    """Never reads an earlier command's trials. One that it is asked for twice has been run, and counts, once."""

    def __init__(
        self, session: Session, folder: Path, workers: int | Workers = 1, progress: Progress | None = None
    ) -> None:
        super().__init__(folder, workers, progress)
        self._session = session
        self._ids: dict[str, str] = {}
        self._done: dict[Identity, Episode] = {}

    def retestable_tasks(self) -> set[str]:
        """A library's programs for other scenes must never move the robot."""
        return set()

    def _identify(self, trials: Sequence[Trial]) -> Iterator[Identity]:
        for identity in super()._identify(trials):
            yield identity._replace(key=self._ids.setdefault(identity.key, new_id()))

    def _stored(self, trials: dict[Identity, Trial]) -> list[Episode]:
        return [self._done[identity] for identity in trials if identity in self._done]

    def _run(self, trials: dict[Identity, Trial]) -> dict[Identity, Episode]:
        for identity, trial in trials.items():
            record = self._session.run(trial)
            episode = self._done[identity] = Episode(trial, record.outcome.model_dump_json(), identity, self.folder)
            write_folder(episode.path, record.files)
            self._index([episode])
            self.progress.advance()
        return {identity: self._done[identity] for identity in trials}

    def run_anew(self, trial: Trial) -> Episode:
        """Runs a trial, even if it has been run before."""
        self._ids.clear()
        return self.run([trial])[0]
