"""Pictures of a stored episode, rendered from its record: keyframes, overlays and a contact sheet."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from aspire.contracts.geometry import Pose
from aspire.contracts.protocols import Simulator
from aspire.contracts.trials import name_perception
from aspire.contracts.values import Floats
from aspire.episodes.arrays import read_array, read_mask
from aspire.episodes.record import Call, read_calls, read_info, read_outcome, read_recording
from aspire.reports.overlays import Overlay
from aspire.reports.sheets import Panel, Section, lay_out
from aspire.scene.chains import link_frames

_PATH_POINTS = 60


class Evidence:
    """Draws one episode with a simulator of its task, which it resets to that episode's scene."""

    def __init__(self, simulator: Simulator, folder: Path) -> None:
        self.info, self.outcome = read_info(folder), read_outcome(folder)
        self.calls, self.recording = read_calls(folder), read_recording(folder)
        self._simulator, self._folder = simulator, folder
        simulator.reset(self.info.seed, self.info.conditions.start, self.info.tick_limit)
        self._moment = lru_cache(2)(partial(simulator.recall, self.recording))  # Neighbouring calls share a frame.
        self._moment(0)  # Only a real robot's record says what that robot was.

    @property
    def cameras(self) -> Sequence[str]:
        return self._simulator.robot.cameras

    @property
    def tick_s(self) -> float:
        return self._simulator.robot.tick_s

    @property
    def telling_calls(self) -> list[int]:
        """The indices of the calls that have an overlay."""
        return [index for index, call in enumerate(self.calls) if _is_telling(call)]

    def frame(self, camera: str, tick: int) -> Image.Image:
        """Returns what a camera saw after so many ticks."""
        return Image.fromarray(self._moment(tick).camera(camera).rgb)

    def picture(self, index: int, kind: str, camera: str) -> Image.Image:
        """Returns one of the pictures that `picture_files` lists for a call."""
        first, last = self.calls[index].ticks
        overlay = self.overlay(index) if kind == "overlay" else None
        return overlay or self.frame(camera, first if kind == "before" else last)

    def overlay(self, index: int) -> Image.Image | None:
        """Returns a call's masks, grasps, planned path or real path on the frame after it, if it has any of those."""
        call, (first, last) = self.calls[index], self.calls[index].ticks
        if not _is_telling(call):
            return None
        result: Any = call.result
        camera = call.arguments.get("camera_name") or self.cameras[0]
        overlay = Overlay(self._moment(last).camera(str(camera)))
        found = result.get("segmentations") or [result.get("segmentation")]
        for name, segmentation in zip(call.masks, found, strict=False):
            overlay.mask(read_mask(self._folder, name), f"{segmentation['label']} {segmentation['score']:.2f}")
        for grasp in result.get("grasps") or ():
            closing = self._simulator.chains[grasp["metadata"]["arm"]].closing
            overlay.grasp(Pose(**grasp["pose"]), closing * grasp["width_m"], f"{grasp['score']:.2f}")
        for path in self._planned_paths(result.get("trajectory")):
            overlay.path(path, "cyan")
        if last > first:
            self._draw_motion(overlay, first, last)
        return overlay.image

    def contact_sheet(self, most_panels: int = 24) -> Image.Image:
        """Returns the episode at a glance: its start, and the overlays of its calls, the one that went wrong in red."""
        outcome, diagnosis = self.outcome, self.outcome.diagnosis
        wrong = diagnosis.call if diagnosis else None
        telling = self.telling_calls
        spread = np.linspace(0, len(telling) - 1, min(len(telling), most_panels - 2)).round().astype(int)
        camera = self.cameras[0]
        panels = [Panel(self.frame(camera, 0), "start")]
        for index in sorted({*(telling[place] for place in spread), *([] if wrong is None else [wrong])}):
            call = self.calls[index]
            error = call.error_code.value if call.error_code else ""
            label = f"line {call.line}: {call.tool}, tick {call.ticks[1]} {error}"
            image = self.overlay(index) or self.frame(camera, call.ticks[1])
            panels.append(Panel(image, label, "tomato" if index == wrong else "white"))
        title = f"{outcome.task}, seed {outcome.seed}, {name_perception(outcome.perception)}: {self.info.instruction}"
        verdict = (f"{diagnosis.failure}. {diagnosis.summary}", "firebrick") if diagnosis else ("Solved.", "darkgreen")
        return lay_out([Section(title, "black"), Section(*verdict, panels)])

    def _draw_motion(self, overlay: Overlay, first: int, last: int) -> None:
        """Draws where each tool went, and with a ring where its last command would have put it."""
        ticks = np.unique(np.linspace(first, last, _PATH_POINTS).astype(int))
        states = [self._simulator.recall(self.recording, int(tick)).robot_state for tick in ticks]
        for index, arm in enumerate(self._simulator.robot.arms):
            overlay.path(np.array([state.end_effector_poses[arm].position for state in states]), "yellow")
            overlay.ring(self._tool_path(arm, self.recording["joint_targets"][last - 1, index][None])[0], "cyan")

    def _planned_paths(self, trajectory: Any) -> list[Floats]:
        if not trajectory:
            return []
        noted = trajectory["joint_positions"]
        by_arm = {trajectory["arm"]: noted} if "arm" in trajectory else noted
        waypoints = {arm: read_array(self._folder, joints) for arm, joints in by_arm.items()}
        starts = trajectory["expected_start"]["joint_positions"]
        return [
            self._tool_path(arm, np.vstack([starts[arm], path])) for arm, path in waypoints.items() if path is not None
        ]

    def _tool_path(self, arm: str, waypoints: Floats) -> Floats:
        shown = waypoints[np.unique(np.linspace(0, len(waypoints) - 1, _PATH_POINTS).astype(int))]
        return np.array([link_frames(self._simulator.chains[arm], joints)[-1, :3, 3] for joints in shown])


def picture_files(index: int, call: Call, camera: str) -> dict[str, str]:
    """Returns the place in `media/` of each picture that a call has, of `before`, `after` and `overlay`."""
    name, sides = f"{index:04}-{call.tool}", ("before", "after") if call.ticks[1] > call.ticks[0] else ()
    keyframes = {side: f"keyframes/{name}-{camera}-{side}.jpg" for side in sides}
    return keyframes | ({"overlay": f"overlays/{name}.jpg"} if _is_telling(call) else {})


def _is_telling(call: Call) -> bool:
    shows_plan = isinstance(call.result, dict) and bool(call.result.get("grasps") or call.result.get("trajectory"))
    return bool(call.masks) or shows_plan or call.ticks[1] > call.ticks[0]
