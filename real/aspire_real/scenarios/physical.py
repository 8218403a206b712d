"""A scenario as steps for a person at a physical rig."""

import json
from collections.abc import Iterator, Mapping

from aspire_real.scenarios.catalogue import Change, Fault
from aspire_real.scenarios.injector import variables


def steps(faults: Mapping[str, Fault], seed: int) -> dict[str, list[str]]:
    """Returns how to `plant` some faults, and how to `undo` them. Files are named as in the sample workspace."""
    places = {"subnet": "YOUR_SUBNET", "devices": "/dev"}
    filled = [fault.filled(**places, **variables((name, seed))) for name, fault in faults.items()]
    plant = [step for fault in filled for step in (*_edits(fault), *_by_hand(fault, fault.plant))]
    undo = [step for fault in reversed(filled) for step in _by_hand(fault, fault.undo)]
    if any(fault.edits for fault in filled):
        plant.insert(0, "Copy the workspace to a safe place.")
        undo.append("Put the copy of the workspace back.")
    return {"plant": ["Park the arms, and end teleoperation.", *plant], "undo": [*undo, "Run `aspire real closeout`."]}


def _by_hand(fault: Fault, words: str) -> list[str]:
    return [words or f"On the twin only, since there is no safe way on hardware: {fault.about}"] if fault.damage else []


def _edits(fault: Fault) -> Iterator[str]:
    return (f"In the workspace, {_edit(change)}." for change in fault.edits)


def _edit(change: Change) -> str:
    if change.key:
        return f"set {change.key} to {json.dumps(change.value)} in {change.file}"
    if change.old:
        return f"replace {change.old!r} with {change.new!r} in {change.file}"
    return f"delete {change.file}" if change.delete else f"write {change.write!r} to {change.file}"
