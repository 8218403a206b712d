"""The teleoperation under test, running in the background: ours, or the lab's own command with its topics."""

import re
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import IO, NamedTuple

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.errors import RigError
from aspire_real.settings import RigSettings
from aspire_real.spine.evidence import read_output
from aspire_real.spine.facts import Knowledge, Topic, kind_of
from aspire_real.spine.findings import Finding
from aspire_real.spine.runner import Runner, tail
from aspire_real.spine.secrets import redacted
from aspire_real.station import Station
from aspire_real.teleop import Teleop

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_LONGEST_LINE = 32_000_000
_REMEMBERED_FRAMES = 256
_UNREAD_LINES = 20


class Sample(NamedTuple):
    """The pipeline at one moment.

    Attributes:
        poses: By part, the joints in radians and then the gripper from 0 to 1, of the arms that have reported.
        frames: By part, how many different images each camera has given.
    """

    poses: dict[str, Floats]
    frames: dict[str, int]


class PipelineError(Exception):
    """Teleoperation has stopped."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


@contextmanager
def our_pipeline(rig: RigSettings) -> Iterator[Callable[[], Sample]]:
    """Runs what `aspire real teleop` runs. However the block is left, the arms come to rest and hold."""

    def raise_its_fault() -> None:
        if fault := running.result().fault:
            raise RigError(fault.part, fault.cause, fault.detail)

    def sample() -> Sample:
        if running.done():
            raise_its_fault()
        sensed, poses = station.monitor.sensed, {}
        for arm, (side, reading) in enumerate(session.readings.items()):
            poses[f"{side}.follower"] = np.append(sensed.joints[arm], sensed.openings[arm])
            if reading:
                poses[f"{side}.leader"] = np.append(reading.joints, reading.opening)
        return Sample(poses, {f"camera.{name}": count for name, count in session.frames.items()})

    with Station(rig) as station, ThreadPoolExecutor(1) as thread:
        session = Teleop(station, engage=True)
        running = thread.submit(session.run)
        try:
            while not (session.is_running or running.done()):
                session.stopping.wait(0.01)
            yield sample
        finally:
            session.stop("The validation has ended.")
        raise_its_fault()


@contextmanager
def their_pipeline(known: Knowledge, runner: Runner) -> Iterator[Callable[[], Sample]]:
    """Runs the lab's command, and listens to each required part's topic."""
    latest, listeners, started_at = Sample({}, {}), dict[str, "subprocess.Popen[bytes]"](), dict[str, float]()
    unread, failed = {part: deque[str](maxlen=_UNREAD_LINES) for part in known.topics}, set[str]()

    def start(fact: str, output: IO[bytes] | int, stack: ExitStack) -> "subprocess.Popen[bytes]":
        try:
            return stack.enter_context(runner.started(fact, output))
        except OSError as error:
            raise PipelineError(read_output(known, "pipeline", "failed", f"Cannot start {fact}: {error}")) from None

    def sample() -> Sample:
        if process.poll() is not None:
            raise PipelineError(read_output(known, "pipeline", "failed", tail(output) or "It has ended."))
        for part in known.topics.keys() & known.required.keys():
            # One that is started before its middleware is up ends at once.
            if part not in listeners or (
                listeners[part].poll() is not None and time.monotonic() > started_at[part] + 1
            ):
                failed.update([part] if part in listeners and listeners[part].returncode else [])
                listeners[part], started_at[part] = start(f"topics.{part}", subprocess.PIPE, probes), time.monotonic()
                arguments = part, known.topics[part], listeners[part].stdout, latest, unread[part]
                threading.Thread(target=_listen, args=arguments, daemon=True).start()
        return Sample(dict(latest.poses), dict(latest.frames))

    with tempfile.TemporaryFile() as output, ExitStack() as probes, ExitStack() as first_to_end:
        process = start("pipeline.command", output, first_to_end)
        try:
            yield sample
        except PipelineError as error:
            part = error.finding.part
            if part in listeners and part not in (*latest.poses, *latest.frames):
                has_failed = part in failed or listeners[part].poll()
                if has_failed or len(unread[part]) == _UNREAD_LINES:  # The part itself may be well.
                    said = redacted("".join(unread[part]))
                    why = "Its command fails" if has_failed else "Its pattern matches no line"
                    finding = read_output(known, "pipeline", "failed", said)
                    detail = f"The topic of {part} cannot be read. {why}: {finding.detail}"
                    raise PipelineError(finding.model_copy(update={"detail": detail})) from None
            raise


def _listen(part: str, topic: Topic, stream: IO[bytes], latest: Sample, unread: deque[str]) -> None:
    """A driver may publish old values at full rate, so only their content counts."""
    pattern, seen = re.compile(topic.pattern), deque[int](maxlen=_REMEMBERED_FRAMES)
    with stream:
        while line := stream.readline(_LONGEST_LINE):
            if not (found := pattern.search(text := line.decode(errors="replace"))) or not found[1]:
                unread.append(f"{text[:300].rstrip()}\n")
            elif kind_of(part) == "camera":
                latest.frames[part] = latest.frames.get(part, 0) + (bool(seen) and hash(found[1]) not in seen)
                seen.append(hash(found[1]))
            elif len(numbers := [float(number) for number in _NUMBER.findall(found[1])]) > 1:
                latest.poses[part] = np.array([*numbers[:-1], numbers[-1] / topic.gripper_open])
