"""Lays out actions as the lines of a program, before any skill is chosen for them."""

import json
import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from aspire.library.library import Library
from aspire_evosearch.builtin.instruction import Action
from aspire_evosearch.builtin.references import Reference
from aspire_evosearch.builtin.steps import KINDS, skills_for, spell_traits

_RESERVED = ("held", "result", "tune")


@dataclass(frozen=True)
class Line:
    """One call of a skill.

    Attributes:
        action: The place in the instruction of the action that first needs it.
        inputs: The arguments that its step prescribes, as source.
        output: The variable that it sets, if any.
        item, target: The objects whose measured traits choose its skill.
        kinds: The traits that the instruction itself gives.
    """

    step: str
    action: int
    inputs: tuple[str, ...] = ()
    output: str = ""
    item: Reference | None = None
    target: Reference | None = None
    kinds: tuple[str, ...] = ()


def outline(actions: Sequence[Action], library: Library) -> list[Line]:
    """Returns the lines. All that can be is located first, while the arm hides nothing."""
    writer = _Writer(actions, library)
    for index, action in enumerate(actions):
        writer.write(index, action)
    return writer.first + writer.later


class _Writer:
    def __init__(self, actions: Sequence[Action], library: Library) -> None:
        self.first: list[Line] = []
        self.later: list[Line] = []
        self._actions, self._library, self._index = actions, library, 0
        self._variables: dict[Reference, str] = {}
        self._moved: dict[Reference, Reference] = {}
        self._swung: set[str] = set()

    def write(self, index: int, action: Action) -> None:
        self._index = index
        if action.verb in ("open", "close"):
            self._swing(action)
        elif action.verb in ("turn on", "turn off"):
            knob = self._locate(action.item)
            self._approach(knob)
            self._add("turn", knob, json.dumps(action.verb.removeprefix("turn ")), kinds=("knob",))
        else:
            self._move(action)

    def _swing(self, action: Action) -> None:
        part = action.item
        touched = replace(part, phrase=f"{part.phrase} handle") if action.verb == "open" else part
        kinds = tuple(spell_traits(part.phrase.split())) if part.noun == "drawer" else ("door",)
        self._add(action.verb, self._locate(touched), self._locate(action.target or part), kinds=kinds)
        self._swung.add(part.phrase)
        self._variables = {known: name for known, name in self._variables.items() if not self._has_swung(known)}

    def _move(self, action: Action) -> None:
        item = self._locate(action.item)
        kinds = _item_kinds(action.item)
        grasp = Line("grasp", self._index, (item,), "held", action.item, kinds=kinds)
        if action.target is None:
            self._approach(item)
            self.later += [grasp, replace(grasp, step="lift", inputs=("held",), output="")]
            return
        hurried = ("hurried",) if len(self._actions) > 1 else ()
        move = replace(grasp, output="", target=action.target, kinds=kinds + hurried + _target_kinds(action))
        target = self._destination(action, item, self._locate(action.target), move)
        self._approach(item)
        if action.verb == "push":
            self.later.append(replace(move, step="push", inputs=(item, target)))
        else:
            # A hand that must pass under a roof, say, has to hold the item in another way.
            grasp = replace(grasp, kinds=tuple(kind for kind in move.kinds if kind in kinds or kind in KINDS))
            self.later += [grasp, *(replace(move, step=step, inputs=("held", target)) for step in ("carry", "place"))]
        self._moved[action.item] = action.arrived
        self._variables.pop(action.arrived, None)

    def _approach(self, item: str) -> None:
        if self._index and self._has("approach"):
            self._add("approach", item)

    def _destination(self, action: Action, item: str, target: str, move: Line) -> str:
        """Narrows a target down to a spot beside it, or to this item's share of it."""
        if action.where not in ("on", "in", "under"):
            step, inputs = "spot", (item, json.dumps(action.where), target)
        else:
            place = action.where, action.target
            sharing = [index for index, other in enumerate(self._actions) if (other.where, other.target) == place]
            if len(sharing) == 1 or not self._has("share"):
                return target
            step, inputs = "share", (target, str(sharing.index(self._index)), str(len(sharing)))
        self.later.append(replace(move, step=step, inputs=inputs, output=self._new_variable("spot")))
        return self.later[-1].output

    def _locate(self, reference: Reference) -> str:
        now = self._moved.get(reference, reference)
        if now not in self._variables:
            naming = [now.phrase, now.relation, now.landmarks][: 3 if now.landmarks else 2 if now.relation else 1]
            side = "" if now.landmarks else now.relation
            name = self._variables[now] = self._new_variable(f"{side} {now.phrase}")
            changed = now in self._moved.values() or self._has_swung(now)
            line = Line("locate", self._index, tuple(map(json.dumps, naming)), name, reference)
            (self.later if changed else self.first).append(line)
        return self._variables[now]

    def _has_swung(self, reference: Reference) -> bool:
        return any(name.removesuffix(" handle") in self._swung for name in (reference.phrase, *reference.landmarks))

    def _new_variable(self, words: str) -> str:
        stem = "_".join(re.findall("[a-z]+", words)) or "item"
        taken = {*_RESERVED, *keyword.kwlist, *(line.output for line in self.first + self.later)}
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        return next(name for name in names if name not in taken and name not in self._library)

    def _has(self, step: str) -> bool:
        return bool(skills_for(step, (), self._library))

    def _add(self, step: str, *inputs: str, kinds: tuple[str, ...] = ()) -> None:
        self.later.append(Line(step, self._index, inputs, kinds=kinds))


def _item_kinds(item: Reference) -> tuple[str, ...]:
    """What the words say of an object that its outline does not show."""
    holds = {"enclosed": item.relation == "in", "handled": item.noun in ("pan", "pot", "skillet", "kettle")}
    return tuple(kind for kind in holds if holds[kind])


def _target_kinds(action: Action) -> tuple[str, ...]:
    """What the words say of a destination that its outline does not show."""
    target = action.target or action.item
    if action.where not in ("on", "in", "under"):
        return ("to-spot",)
    in_oven = action.where == "in" and target.noun in ("microwave", "oven")
    if in_oven or action.where == "under" or target.phrase == "inner shelf":
        return ("to-covered",)
    return (f"to-{target.noun}",) if target.noun in ("drawer", "compartment", "rack") else ()
