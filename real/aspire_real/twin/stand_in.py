"""Does for a twin what an operator does for a robot."""

import time
from collections.abc import Collection
from pathlib import Path

import numpy as np

from aspire.api.sight import frame_of
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Judgement
from aspire.providers.exemplar.clicked import teach_by_clicks
from aspire.scene.transforms import project
from aspire_real.adapter import RealAdapter
from aspire_real.settings import FIXED_CAMERA
from aspire_real.twin.control import Twin
from aspire_real.twin.scene import Scene

_SETTLING_S = 0.2
_TEACHING_SEED = 1000
_CLICKS = np.array([[0, 0], [0.2, 0], [0, 0.2]])  # On an object's top, in shares of its smaller side.


class StandIn:
    """An `Operator` who agrees to everything, lays scenes out by their seed, and judges by the scene's goal."""

    def __init__(self, twin: Twin, scene: Scene) -> None:
        self._twin, self._scene = twin, scene

    def confirm(self, request: str) -> None:
        """A twin needs no room cleared."""

    def set_up(self, seed: int, instruction: str) -> None:
        self._twin.arrange(seed)

    def judge(self) -> Judgement:
        time.sleep(_SETTLING_S)
        solved = self._twin.truth().solved
        return "uncertain" if solved is None else "yes" if solved else "no"

    def teach(self, adapter: RealAdapter, folder: Path, known: Collection[str] = ()) -> bool:
        """Clicks three times on each object that is not `known`, in one frame. Returns whether there was any."""
        if not (unknown := {name: item for name, item in self._scene.objects.items() if name not in known}):
            return False
        self._twin.arrange(_TEACHING_SEED)
        adapter.reset(_TEACHING_SEED, "seeded", 0)
        frame, places = frame_of(adapter.now(), FIXED_CAMERA), self._twin.truth().objects
        for name, item in unknown.items():
            points = np.column_stack([_CLICKS * min(item.size_m[:2]), [item.size_m[2] / 2] * 3]) + places[name]
            seen = project(points, adapter.now().camera(FIXED_CAMERA))
            try:
                teach_by_clicks(
                    folder, name, frame, adapter.chains, [(round(x), round(y)) for x, y, _ in seen.tolist()]
                )
            except InputError as error:
                raise InputError(f"The twin's fixed camera has no clear view of the {name}. {error}") from None
        return True
