"""Hardware visibility: asks one part, through its driver, whether it is there and well. Nothing is changed or moved."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from pydantic import JsonValue

from aspire.contracts.errors import InputError
from aspire_real.cameras.realsense import Camera, list_cameras
from aspire_real.cameras.sources import camera_context
from aspire_real.devices import wait_for
from aspire_real.dobot.controller import firmware
from aspire_real.dobot.follower import DobotFollower
from aspire_real.dobot.gripper import Gripper
from aspire_real.dobot.leader import DobotLeader
from aspire_real.dobot.rig import DobotRig
from aspire_real.errors import Cause, RigError
from aspire_real.piper.arms import PiperLeader
from aspire_real.piper.rig import PiperRig
from aspire_real.settings import RigSettings
from aspire_real.spine.facts import Knowledge, kind_of, nested
from aspire_real.spine.findings import Finding
from aspire_real.spine.rig_file import leaves
from aspire_real.station import owning

_PATIENT_S, _SEARCHING_S = 1.0, 0.3  # Nothing moves, so a busy computer need not be taken for a silent part.
_FRAMES = 5
_NOTHING_THERE = Cause.UNSET, Cause.ABSENT, Cause.UNREACHABLE
_NOT_FOUND = *_NOTHING_THERE, Cause.SILENT, Cause.CORRUPT, Cause.WRONG_DEVICE


class _UnfitError(Exception):
    """A part works as its driver sees it, and will not do. The arguments are a cause and a detail."""


def probe(known: Knowledge, rig: RigSettings, part: str) -> Finding | str:
    """Returns what is wrong with a part, or else what it is."""
    try:
        return _ask(known, _waiting(rig, _PATIENT_S), part)
    except _UnfitError as error:
        return Finding(part=part, cause=error.args[0], detail=error.args[1], by="visibility")
    except RigError as error:
        if error.part != part and error.part in known.parts and known.parts[error.part].binding:
            return "not asked, since it opens with its gripper, which does not answer"
        candidates = _elsewhere(known, rig, part, error.cause) if error.cause in _NOT_FOUND else []
        return Finding(part=error.part, cause=error.cause, detail=error.detail, by="visibility", candidates=candidates)


def _waiting(rig: RigSettings, seconds: float) -> RigSettings:
    return rig.model_copy(update={"limits": rig.limits.model_copy(update={"feedback_age_s": seconds})})


def _ask(known: Knowledge, rig: RigSettings, part: str) -> str:
    side, kind = part.partition(".")[0], kind_of(part)
    if kind == "camera":
        return _ask_camera(known, rig, part)
    if isinstance(rig, DobotRig) and kind != "follower":
        with closing(Gripper(rig, side) if kind == "gripper" else DobotLeader(rig, side)) as servos:
            servos.read()
            return "answers"
    with owning(rig, side):
        if isinstance(rig, PiperRig) and kind == "leader":
            if not rig.arms[side].leader_can:
                return "shares its follower's bus"
            with closing(PiperLeader(rig, side, None)) as leader:
                wait_for(leader.read, 0.05)
                return "has a bus"
        with closing(rig.open_follower(side)) as follower:
            joints = follower.read().joints
            if not isinstance(follower, DobotFollower):
                follower.read_gripper()
                return "answers"
            first = follower.feedback.read().time_ms
            wait_for(lambda: follower.feedback.read().time_ms != first, 2 * _PATIENT_S)
    fits = {
        name: bool((np.prod(np.transpose(arm.joint_limits_rad) - joints, 0) < 0.01).all())
        for name, arm in rig.arms.items()
    }
    if not fits[side] and any(fits.values()):
        raise _UnfitError("swapped", "It stands in a pose that only the other side's arm can have.")
    version = firmware(part, rig.arms[side].link)
    if list(version) < known.about.least_firmware:
        raise _UnfitError("old_firmware", f"It has {version}, and needs {tuple(known.about.least_firmware)}.")
    return f"firmware {'.'.join(map(str, version))}"


def _ask_camera(known: Knowledge, rig: RigSettings, part: str) -> str:
    settings = rig.cameras[name := part.partition(".")[2]]
    with camera_context(rig) as context:
        listed = {camera.serial: camera for camera in list_cameras(context)}
        try:
            with closing(Camera(context, name, settings)) as camera:
                for _ in range(_FRAMES):
                    camera.next_colour()
        except RigError as error:
            own = listed.get(settings.serial or "")
            if own and own.usb.startswith("2"):
                raise _UnfitError("slow_link", f"It is on a USB {own.usb} link. {error.detail}") from None
            if own and error.cause is Cause.SILENT and own.serial not in known.rig.values():
                raise _UnfitError("silent_stranger", "It gives no frames, and is not the profile's camera.") from None
            raise
    return f"{listed[str(settings.serial)].name} on USB {listed[str(settings.serial)].usb}"


def _elsewhere(known: Knowledge, rig: RigSettings, part: str, cause: Cause) -> list[JsonValue]:
    """Returns the places at which a part does answer, or for a camera the serials that no role has."""
    if not (key := known.parts[part].binding):
        return []
    now = leaves(rig)
    if kind_of(part) == "camera":
        with camera_context(rig) as context:
            plugged_in = [camera.serial for camera in list_cameras(context)]
        free = [serial for serial in plugged_in if serial not in now.values() and now[key] not in plugged_in]
        return sorted(free, key=lambda serial: serial != known.rig.get(key))
    causes: dict[JsonValue, Cause] = {}
    for place in dict.fromkeys([usual := known.rig.get(key), *_neighbours(known, now, part)]):
        if place and place != now[key]:
            with suppress(_UnfitError):
                try:
                    _ask(known, _waiting(rig.changed(nested({key: place})), _SEARCHING_S), part)
                except RigError as error:
                    causes[place] = error.cause
                    if error.part == part and error.cause in (*_NOT_FOUND, Cause.BUSY):
                        continue
                except InputError:  # Another part has that place.
                    continue
            return [place]
    # Where nothing is at all, a usual place that is merely silent or busy is the better one.
    is_better = cause in _NOTHING_THERE and causes.get(usual, cause) not in _NOTHING_THERE
    return [usual] if is_better and usual not in now.values() else []


def _neighbours(known: Knowledge, now: dict[str, JsonValue], part: str) -> Iterator[str]:
    """Yields the ports that a part which answers by its id may have moved to, as when Linux numbers them anew."""
    if known.parts[part].answers_by_id:
        keys = [other.binding or "" for other in known.parts.values() if other.answers_by_id]
        for port in (Path(str(side[key])) for side in (now, known.rig) for key in keys if side.get(key)):
            stem = re.fullmatch(r"(tty\D+)\d+", port.name)
            yield from map(str, sorted(port.parent.glob(f"{stem[1]}*")) if stem else [port])
