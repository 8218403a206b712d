"""Live teleoperation with the operator: each camera is covered, and each leader is moved, in turn."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from aspire.contracts.errors import InputError
from aspire_real.cameras.realsense import Camera
from aspire_real.cameras.sources import camera_context
from aspire_real.errors import Cause, MotionRefusedError, RigError
from aspire_real.settings import RigSettings
from aspire_real.spine.facts import Knowledge
from aspire_real.spine.findings import Finding
from aspire_real.spine.operator import Instruction, Operator, Question
from aspire_real.spine.pipelines import PipelineError, Sample, our_pipeline, their_pipeline
from aspire_real.spine.runner import Runner
from aspire_real.spine.tracking import Tracking

_POLL_S, _FRAME_S = 0.02, 1 / 30
_COVERED, _UNCOVERED, _DARK = 0.4, 0.7, 8


def _failure(part: str, cause: str, detail: str) -> PipelineError:
    return PipelineError(Finding(part=part, cause=cause, detail=detail, by="live"))


class LiveTest:
    """One try, which ends at once when any thread sets `stop`. `measured` has what has been seen of each part."""

    def __init__(
        self, known: Knowledge, rig: RigSettings | None, runner: Runner, operator: Operator, stop: threading.Event
    ) -> None:
        self._stop = stop
        self._known, self._rig, self._runner, self._operator = known, rig, runner, operator
        self.measured: dict[str, str] = {}

    def run(self) -> Finding | None:
        """Returns None only if every required part has been seen to work."""
        known, rig = self._known, self._rig
        try:
            if rig:
                self._tell_cameras_apart(rig)
            hazards = "".join(f"{hazard} " for hazard in known.hazards.values())
            if not self._operator.agrees(Question("clear", f"The arms will now move. {hazards}Is everybody clear?")):
                raise _failure("operator", "declined", "The operator did not let the arms move.")
            self._raise_if_stopped()
            ours = rig and not known.pipeline.command
            with our_pipeline(rig) if rig and ours else their_pipeline(known, self._runner) as sample:
                self._await_news(sample)
                for index in range(len(known.sides)):
                    self._follow(sample, *known.sides[index:])
                self._watch_cameras(sample)
            self._call_witness()
        except PipelineError as error:
            return error.finding
        except RigError as error:
            return Finding(part=error.part, cause=error.cause, detail=error.detail, by="live")
        except (InputError, MotionRefusedError) as error:
            return Finding(part="pipeline", cause="failed", detail=str(error), by="live", output=str(error))
        return None

    def _patience(self, step_s: float) -> Iterator[int]:
        """Counts steps and not seconds, so that a busy computer waits longer."""
        for step in range(max(round(self._known.validation.patience_s / step_s), 1)):
            self._raise_if_stopped()
            yield step

    def _raise_if_stopped(self) -> None:
        if self._stop.is_set():
            raise _failure("operator", "interrupted", "The case has been closed.")

    def _await_news(self, sample: Callable[[], Sample]) -> None:
        """A lab's launch takes its time. A leader at rest may say nothing."""
        for _ in self._patience(_POLL_S):
            poses, frames = sample()
            parts = (*(f"{side}.follower" for side in self._known.sides), *self._known.cameras)
            if not (silent := [part for part in parts if part not in poses and part not in frames]):
                return
            time.sleep(_POLL_S)
        raise _failure(silent[0], "silent", "Teleoperation has started, and nothing is heard of it.")

    def _call_witness(self) -> None:
        """Two arms of one make answer alike, so only a person can tell which of them has moved."""
        for side in self._known.sides:
            leader, follower = (self._known.label(f"{side}.{kind}") for kind in ("leader", "follower"))
            text = f"Teleoperation has ended. Was it the {follower}, with its gripper, that followed the {leader}?"
            if not self._operator.agrees(Question("moved", text, side)):
                raise _failure(f"{side}.follower", "swapped", "The operator did not see it follow its own leader.")

    def _tell_cameras_apart(self, rig: RigSettings) -> None:
        with camera_context(rig) as context, ExitStack() as opened:
            names = {part: part.partition(".")[2] for part in self._known.cameras}
            cameras = {
                part: opened.enter_context(closing(Camera(context, name, rig.cameras[name])))
                for part, name in names.items()
            }
            usual = dict.fromkeys(cameras, 0.0)

            def darkened(share: float) -> list[str]:
                now = {part: float(camera.next_colour()[::16, ::16].mean()) for part, camera in cameras.items()}
                usual.update({part: max(usual[part], now[part]) for part in cameras})
                return [part for part in cameras if now[part] < max(share * usual[part], _DARK)]

            for part in cameras:
                if all(dark := darkened(_UNCOVERED) for _ in self._patience(_FRAME_S)):
                    raise _failure(dark[0], "dark", "Its image is dark.")
                text = f"Cover the lens of the {self._known.label(part)} with your hand."
                with self._operator.helping(Instruction(part, "cover", text)):
                    seen = next((d for _ in self._patience(_FRAME_S) if len(d := darkened(_COVERED)) == 1), None)
                if not seen:
                    raise _failure(part, "wrong_device", "No image went dark while its lens was to be covered.")
                if seen != [part]:
                    raise _failure(part, "swapped", f"Covering it darkened the image of {seen[0]}.")

    def _follow(self, sample: Callable[[], Sample], side: str, *untested: str) -> None:
        known, leader, follower = self._known, f"{side}.leader", f"{side}.follower"
        sides = {name: Tracking(name, known.validation) for name in (side, *untested)}
        own = sides[side]
        text = (
            f"Move only the {known.label(leader)}: turn each joint by a hand's width and back, with pauses, "
            "and squeeze and release its trigger."
        )
        with self._operator.helping(Instruction(leader, "move", text)):
            for _ in self._patience(_POLL_S):
                try:
                    poses = sample().poses
                except RigError as error:
                    if (error.part, error.cause) == (follower, Cause.NOT_FOLLOWING) and own.is_follower_frozen:
                        raise PipelineError(own.shortfall()) from None
                    raise
                for name, tracking in sides.items():
                    tracking.add(poses.get(f"{name}.leader"), poses.get(f"{name}.follower"))
                moved = [n for n, t in sides.items() if t.leader.travel[:-1].min() >= known.validation.travel_rad]
                if moved and own.is_leader_still:
                    raise _failure(leader, "swapped", f"It was the {moved[0]} leader that was seen to move.")
                if own.is_proven:
                    break
                time.sleep(_POLL_S)
            else:
                raise PipelineError(own.shortfall())
        self.measured[follower] = str(own)

    def _watch_cameras(self, sample: Callable[[], Sample]) -> None:
        """Last of all, so that a camera which gave up while the arms moved is found."""
        before, wanted = sample().frames, self._known.validation.frames
        for _ in self._patience(_POLL_S):
            now = sample().frames
            fresh = {part: now.get(part, 0) - before.get(part, 0) for part in self._known.cameras}
            if not (stale := [part for part, count in fresh.items() if count < wanted]):
                self.measured |= {part: f"{count} fresh frames" for part, count in fresh.items()}
                return
            time.sleep(_POLL_S)
        raise _failure(stale[0], "frozen", "It gave no fresh frames.")
