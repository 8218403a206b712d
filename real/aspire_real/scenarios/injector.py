"""Plants faults in a lab, and knows which of them are still there. It writes nothing down."""

import os
import random
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from aspire.contracts.errors import InputError
from aspire.files import parse_mapping
from aspire_real.dobot.controller import Dashboard
from aspire_real.dobot.packets import Feetech
from aspire_real.dobot.servo_port import ServoPort
from aspire_real.scenarios.catalogue import Change, Damage, Fault, partner
from aspire_real.scenarios.lab import Lab
from aspire_real.settings import load_rig
from aspire_real.spine.facts import dotted, kind_of
from aspire_real.spine.objections import addresses_in, is_outside
from aspire_real.spine.rig_file import leaves, setting_edit
from aspire_real.spine.workspace import Edit

_MOVED = "swapped", "replaced"  # These work as well as ever, once the rig file says where each part now is.
_OWN_EDITS = 2


def variables(seed: object) -> dict[str, str]:
    """Returns the made-up values that faults use. No twin is in the subnet `elsewhere`."""
    draw = random.Random(str(seed))
    serials = {name: f"{draw.randrange(10**11, 10**12)}" for name in ("no_serial", "new_serial")}
    return serials | {"elsewhere": f"127.0.{draw.randint(5, 250)}"}


class Injector:
    """Plants some faults, and beside them some harmless edits of the user's own."""

    def __init__(self, lab: Lab, faults: Mapping[str, Fault], own: Mapping[str, Fault], seed: int) -> None:
        self._lab, self._twin, self._workspace = lab, lab.twin, lab.workspace
        self._bindings = {name: part.binding for name, part in lab.profile.known.parts.items() if part.binding}
        self._held: dict[Damage, Callable[[], None]] = {}
        self._values: dict[str, int | str | None] = {}
        self._edits: dict[str, Edit] = {}
        self.faults = {n: fault.filled(**lab.variables, **variables((n, seed))) for n, fault in faults.items()}
        self.own: dict[str, Fault] = {}
        try:
            # Settings first, since a file that no longer parses takes none.
            changes = [(name, change) for name, fault in self.faults.items() for change in fault.edits]
            for name, change in sorted(changes, key=lambda pair: not pair[1].key):
                self._change(name, change)
            self._check_confined()
            for damage in (damage for fault in self.faults.values() for damage in fault.damage):
                self.damage(damage)
            for name in random.Random(seed).sample(sorted(own), min(_OWN_EDITS, len(own))):
                self._add_own(name, own[name])
        except BaseException:
            self.close()
            raise

    def damage(self, damage: Damage) -> None:
        if damage.fault == "held":
            self._held[damage] = self._hold(damage)
        else:
            if damage.fault == "replaced":
                self._values[damage.part] = damage.value or variables(damage.part)["new_serial"]
            self._twin.inject(
                damage.part, damage.fault, self._values[damage.part] if damage.fault == "replaced" else damage.value
            )

    def has(self, damage: Damage) -> bool:
        return damage in self._held or (damage.part, damage.fault) in self._twin.truth().faults

    def mend(self, damage: Damage) -> None:
        self._held.pop(damage)() if damage.fault == "held" else self._twin.undo(damage.part, damage.fault)

    def serial_of(self, part: str) -> str:
        """Returns what the label of the camera in a place says."""
        return str(self._right_binding(part))

    def remaining(self) -> list[str]:
        """Names the planted faults that are still there, or else whatever has been broken since."""
        astray = {part for part in self._bindings if self._is_astray(part)}
        return [name for name, fault in self.faults.items() if self._remains(fault, astray)] or [
            f"{part} is not where the rig file says" for part in sorted(astray)
        ]

    def lost(self) -> list[str]:
        """Names the user's own edits that are gone."""
        return [name for name, own in self.own.items() if not all(map(self._stands, own.edits))]

    def undo(self) -> None:
        """Takes every fault away, as the one who planted it would."""
        for damage in (damage for fault in self.faults.values() for damage in fault.damage):
            if self.has(damage):
                self.mend(damage)
        for side in self._lab.start:
            self._twin.power_cycle(side)
        for file, edit in self._edits.items():
            self._workspace.apply(Edit(file=file, before=self._workspace.read(file), after=edit.before, reason=""))

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1]()

    def _change(self, name: str, change: Change) -> None:
        before = self._workspace.read(change.file)
        if change.key:
            after = setting_edit(self._workspace, change.file, {change.key: change.value}, name).after
        elif change.old and (before or "").count(change.old) != 1:
            raise InputError(f"{name}: {change.file} must have {change.old!r} exactly once.")
        else:
            after = (before or "").replace(change.old, change.new) if change.old else change.write
        if after == before:
            raise InputError(f"{name} changes nothing in {change.file}.")
        for address in addresses_in(after or ""):
            raise InputError(f"{name} names {address}. A fault may name loopback only, such as $elsewhere.1.")
        self._workspace.apply(edit := Edit(file=change.file, before=before, after=after, reason=name))
        self._edits.setdefault(change.file, edit)

    def _check_confined(self) -> None:
        try:
            settings = leaves(load_rig(self._lab.robot, self._workspace.path("rig.yaml")))
        except InputError:
            return
        for key, value in settings.items():
            is_device = key.endswith((".port", "can")) and str(value).startswith("/dev/")
            if is_device or (key.endswith(".address") and is_outside(value)):
                raise InputError(f"{key} would lead away from the twin. Use $devices, $subnet or $elsewhere.")

    def _add_own(self, name: str, own: Fault) -> None:
        """One that a fault leaves no room for is left out."""
        planted = [edit for fault in self.faults.values() for edit in fault.edits]
        if not any(own.clashes_with(fault) for fault in self.faults.values()) and not any(
            mine.old and theirs.old and (mine.old in theirs.new or theirs.new in mine.old)
            for mine in own.edits
            for theirs in planted
        ):
            with suppress(InputError):
                for change in own.edits:
                    self._change(name, change)
                self.own[name] = own

    def _hold(self, damage: Damage) -> Callable[[], None]:
        if damage.part == "computer" and isinstance(damage.value, int):
            return socket.create_server((f"{self._lab.variables['subnet']}.100", damage.value)).close
        if self._lab.robot == "piper" or damage.part not in self._bindings or kind_of(damage.part) == "camera":
            raise InputError("Only a DOBOT's follower, gripper or leader, or a port of the computer, can be held.")
        place = str(self._right_binding(damage.part))
        if kind_of(damage.part) != "follower":
            return ServoPort(damage.part, place, 1_000_000, Feetech, 1).close
        dashboard = Dashboard(damage.part, place)
        dashboard.ask("RobotMode()")
        return dashboard.close

    def _remains(self, fault: Fault, astray: set[str]) -> bool:
        for damage in fault.damage:
            is_harmless = damage.fault in _MOVED and not astray & {damage.part, partner(damage.part)}
            if self.has(damage) and not is_harmless:
                return True
        parts = {key: part for part, key in self._bindings.items()}
        return any(parts[e.key] in astray if e.key and e.key in parts else self._stands(e) for e in fault.edits)

    def _stands(self, change: Change) -> bool:
        text = self._workspace.read(change.file)
        if change.key:
            return bool(self._settings().get(change.key, change.value if not self._settings() else ...) == change.value)
        if not change.old:
            return text == change.write
        if change.new in change.old:
            return change.old not in (text or "")
        return (text or "").count(change.new) > (self._edits[change.file].before or "").count(change.new)

    def _settings(self) -> dict[str, Any]:
        """Returns nothing while the rig file cannot be parsed."""
        try:
            return dict(dotted(parse_mapping(self._workspace.read("rig.yaml") or "", "rig.yaml")))
        except InputError:
            return {}

    def _right_binding(self, part: str) -> object:
        present = self._twin.truth().faults
        if (part, "replaced") in present:
            return self._values[part]
        is_swapped = (part, "swapped") in present or (partner(part), "swapped") in present
        return leaves(self._twin.rig)[self._bindings[partner(part) if is_swapped else part]]

    def _is_astray(self, part: str) -> bool:
        places = self._settings().get(self._bindings[part]), self._right_binding(part)
        return len({os.path.realpath(str(place)) for place in places}) > 1
