"""The pictures that agents get. These functions run on a worker."""

from PIL.Image import Image

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.reports.evidence import Evidence

_OVERLAYS, _PANELS = 2, 12
# Within what model services take without scaling it down themselves. A camera's frame is smaller, and stays exact.
_SHEET_SIZE = (1470, 760)


def check_index(kind: str, index: int, count: int) -> None:
    """Raises `InputError` unless an episode has this call or tick."""
    if not 0 <= index < count:
        raise InputError(
            f"The episode has no {kind} {index}. Valid choices: {f'0 to {count - 1}' if count else 'none'}."
        )


def start(evidence: Evidence) -> list[Image]:
    """What each camera sees before the first tick."""
    return [evidence.frame(camera, 0) for camera in evidence.cameras]


def findings(evidence: Evidence) -> list[Image]:
    """The overlays of the last calls that found something."""
    return [image for index in evidence.telling_calls[-_OVERLAYS:] if (image := evidence.overlay(index))]


def contact_sheet(evidence: Evidence) -> list[Image]:
    """The episode at a glance."""
    sheet = evidence.contact_sheet(_PANELS)
    sheet.thumbnail(_SHEET_SIZE)
    return [sheet]


def moment(evidence: Evidence, call: int | None, tick: int | None, camera: str) -> list[Image]:
    """A call's overlay, or a plain frame."""
    if camera and camera not in evidence.cameras:
        raise UnknownNameError.among("camera", camera, evidence.cameras)
    if call is not None:
        if tick is not None:
            raise InputError("Give a call or a tick, and not both.")
        check_index("call", call, len(evidence.calls))
        if not camera and (overlay := evidence.overlay(call)):
            return [overlay]
        tick = evidence.calls[call].ticks[1]
    tick = evidence.outcome.ticks if tick is None else tick
    check_index("tick", tick, evidence.outcome.ticks + 1)
    return [evidence.frame(camera or evidence.cameras[0], tick)]
