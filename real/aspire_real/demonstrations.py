"""Watches the cameras during teleoperation, and records demonstrations."""

import secrets
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire.files import write_file
from aspire_real.cameras.realsense import Camera
from aspire_real.devices import wait_for
from aspire_real.safety.monitor import Sensed
from aspire_real.settings import RigSettings

_FRAMES_THAT_PROVE_LIFE = 4


def new_id() -> str:
    """Returns a name that sorts by time, and that nothing else has."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Demonstration(Model):
    """`demonstration.json`. The columns of `state` and `action` are six joints and a gripper for each of `sides`."""

    format_version: Literal[1] = 1
    robot: str
    twin: bool
    sides: tuple[str, ...]
    steps: int
    frames: dict[str, int]


@dataclass
class _Take:
    folder: Path
    frame_times: dict[str, list[float]]
    started: float = field(default_factory=time.monotonic)
    rows: list[Floats] = field(default_factory=list)


class Recorder:
    """Cameras and the disk have threads of their own, so that neither delays a command.

    Attributes:
        frames: How many each camera has given, recorded or not.
    """

    def __init__(self, cameras: Mapping[str, Camera], rig: RigSettings, out: Path) -> None:
        self._rig, self._out = rig, out
        self._take: _Take | None = None
        self._closed = threading.Event()
        # Images take one core at a time, so that another is free whenever a command is due.
        self._encoding = threading.Lock()
        cv2.setNumThreads(1)
        self.frames = dict.fromkeys(cameras, 0)
        self.saved: list[Path] = []
        self._threads = ThreadPoolExecutor(len(cameras) + 1)
        self._work: list[Future[None]] = [self._threads.submit(self._watch, *camera) for camera in cameras.items()]

    @property
    def is_recording(self) -> bool:
        return self._take is not None

    def await_frames(self) -> None:
        """Returns once every camera has shown that it is live."""

        def are_live() -> bool:
            self._raise_failures()
            return all(count >= _FRAMES_THAT_PROVE_LIFE for count in self.frames.values())

        wait_for(are_live, np.inf)

    def toggle(self) -> None:
        take, self._take = self._take, None
        if take:
            self._work.append(self._threads.submit(self._save, take))
        else:
            self._take = _Take(self._out / new_id(), {name: [] for name in self.frames})

    def note(self, state: Sensed, action: Sensed) -> None:
        """Takes one step. It raises what has gone wrong with a camera or the disk."""
        self._raise_failures()
        if self._take:
            sides = (np.column_stack(each).ravel() for each in (state, action))
            self._take.rows.append(np.concatenate([[time.monotonic() - self._take.started], *sides]))

    def close(self) -> None:
        """Saves what is being recorded."""
        take, self._take = self._take, None
        self._closed.set()
        self._threads.shutdown()
        if take:
            self._save(take)

    def _raise_failures(self) -> None:
        for work in self._work:
            if work.done():
                work.result()

    def _watch(self, name: str, camera: Camera) -> None:
        while not self._closed.is_set():
            image = camera.next_colour()
            self.frames[name] += 1
            if take := self._take:
                times, seen_at = take.frame_times[name], time.monotonic() - take.started
                with self._encoding:
                    jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
                write_file(take.folder / name / f"{len(times):06}.jpg", jpeg)
                times.append(seen_at)

    def _save(self, take: _Take) -> None:
        rig, width = self._rig, 7 * len(self._rig.sides)
        rows, times = np.reshape(take.rows, (-1, 1 + 2 * width)), {k: np.array(v) for k, v in take.frame_times.items()}
        take.folder.mkdir(parents=True, exist_ok=True)
        arrays = {"time_s": rows[:, 0], "state": rows[:, 1 : 1 + width], "action": rows[:, 1 + width :]}
        np.savez(
            take.folder / "steps.npz", allow_pickle=False, **arrays, **{f"{k}_time_s": v for k, v in times.items()}
        )
        counts = {name: len(its) for name, its in times.items()}
        about = Demonstration(robot=rig.robot, twin=rig.is_twin, sides=rig.sides, steps=len(rows), frames=counts)
        write_file(
            take.folder / "demonstration.json", about.model_dump_json(indent=1)
        )  # Last, so it marks a whole one.
        self.saved.append(take.folder)
