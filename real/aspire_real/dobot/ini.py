"""Reads the maker's `dobot_settings.ini`. Only the keys named here are taken, so its password never is."""

import configparser
import re
from pathlib import Path
from typing import Any

from aspire.config import given
from aspire.contracts.errors import InputError
from aspire.files import read_text
from aspire_real.settings import rig_settings

_CAMERAS = {"top": "agentview", "left": "robot0_eye_in_hand", "right": "robot1_eye_in_hand"}
_UPSIDE_DOWN = ("top", "right")
_MOST_BYTES = 50_000  # configparser takes quadratic time over faulty lines.


def import_ini(file: Path) -> dict[str, Any]:
    """Returns the rig file that says the same. What an older file leaves out stays unset."""
    ini = _Ini(file)
    if not any(ini.text(f"{section}_left", key) for section, key in (("robot", "ip"), ("hand", "joint_ids"))):
        raise InputError(f"{file} has no [ROBOT_LEFT] or [HAND_LEFT] settings. Is it a dobot_settings.ini?")
    cameras = {
        name: {"serial": serial, "upside_down": place in _UPSIDE_DOWN}
        for place, name in _CAMERAS.items()
        if (serial := ini.text("camera", place))
    }
    arms, sensor = {side: _arm(ini, side) for side in ("left", "right")}, ini.number("is_sensor_version", "flag")
    layer = given({"robot": "dobot_xtrainer", "button_sensor": bool(sensor), "arms": arms, "cameras": cameras})
    rig_settings("dobot_xtrainer", layer)
    return layer


def _arm(ini: "_Ini", side: str) -> dict[str, Any]:
    robot, hand, gripper = (f"{section}_{side}" for section in ("robot", "hand", "gripper"))
    area = ini.numbers(robot, "safe_area", 6)
    trigger = ini.numbers(hand, "gripper_config", 3) or []
    return {
        "address": ini.text(robot, "ip"),
        "workspace_m": area and [[area[low] / 1000, area[low + 1] / 1000] for low in (0, 2, 4)],
        "gripper": {
            "port": ini.text(gripper, "port"),
            "id": ini.number(gripper, "id"),
            **dict(zip(("closed", "open"), ini.numbers(gripper, "pos", 2) or [], strict=False)),
        },
        "leader": {
            "port": ini.text(hand, "port"),
            "baud": ini.number(hand, "baud_rate"),
            "ids": ini.numbers(hand, "joint_ids", 6),
            "extra_id": ini.number(hand, "append_id"),
            "signs": ini.numbers(hand, "joint_signs", 6),
            "offsets_rad": ini.numbers(hand, "joint_offsets", 6),
            **dict(zip(("trigger_id", "trigger_closed_deg", "trigger_open_deg"), trigger, strict=False)),
        },
    }


class _Ini:
    """No error quotes the file, since any line may be the password's."""

    def __init__(self, file: Path) -> None:
        self._file = file
        parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
        try:  # An indented line would otherwise count as part of the value above it.
            parser.read_string(re.sub(r"(?m)^[ \t]+", "", read_text(file, _MOST_BYTES)))
        except configparser.Error as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [[1]])[0][0]
            raise InputError(f"{file}, line {line}: expected a new [SECTION] or a new `key = value`.") from None
        self._sections = {name.strip().lower(): parser[name] for name in parser.sections()}

    def text(self, section: str, key: str) -> str | None:
        return (self._sections[section].get(key, "").strip("\"'") or None) if section in self._sections else None

    def numbers(self, section: str, key: str, count: int) -> list[float] | None:
        if not (text := self.text(section, key)):
            return None
        words = text.strip("[]()").replace(",", " ").split()
        if len(words) != count or not all(re.fullmatch(r"[-+]?\d{1,9}(\.\d*)?([eE][-+]?\d)?", word) for word in words):
            raise InputError(f"{self._file}: [{section.upper()}] {key} needs {count} number{'s' * (count > 1)}.")
        return [int(word) if word.lstrip("+-").isdigit() else float(word) for word in words]

    def number(self, section: str, key: str) -> float | None:
        return next(iter(self.numbers(section, key, 1) or ()), None)
