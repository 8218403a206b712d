"""An operator who does exactly what they are asked, right or wrong, and tells only what a person could see."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from aspire.contracts.errors import InputError
from aspire_real.scenarios.catalogue import Change, Damage, partner
from aspire_real.scenarios.injector import Injector, variables
from aspire_real.scenarios.lab import Lab
from aspire_real.spine.facts import kind_of
from aspire_real.spine.operator import Instruction, Operator, Question
from aspire_real.twin.control import FollowerTruth, Truth

_SWING_RAD = 0.16 * np.array([1, 1, -1, 1, 1, 1])
_SQUEEZED = 0.35
_STROKE_S, _PAUSE_S, _GLANCE_S = 0.25, 0.2, 0.2
_SEEN_RAD, _AT_REST = 0.03, 0.002
_RESTARTS = "power_cycle", "clear_alarm", "release_estop"


def _is_moving(before: dict[str, FollowerTruth], now: dict[str, FollowerTruth]) -> bool:
    old, new = ([[*arm.joints, arm.opening] for arm in arms.values()] for arms in (before, now))
    return bool(np.abs(np.subtract(old, new)).max() > _AT_REST)


def _is_about(question: Question, change: Change) -> bool:
    is_in_it = question.subject == change.file and question.value in (change.write or change.new)
    return question.subject == change.key or (is_in_it and bool(question.value))


class SimulatedOperator(Operator):
    """They accept every edit.

    Attributes:
        needless: How many of the `actions` took no damage away.
    """

    def __init__(self, lab: Lab, injector: Injector, say: Callable[[str], None] = lambda _: None) -> None:
        self._lab, self._twin, self._injector, self._say = lab, lab.twin, injector, say
        self._moved: dict[str, float] = {}
        self.actions = self.needless = 0

    def say(self, message: str) -> None:
        self._say(message)

    def agrees(self, question: Question) -> bool:
        mine = [change for own in self._injector.own.values() for change in own.edits]
        answers: dict[str, Callable[[], bool]] = {
            "on_purpose": lambda: any(_is_about(question, change) for change in mine),
            "label": lambda: question.value == self._injector.serial_of(question.subject),
            "moved": lambda: self._moved[question.subject] > _SEEN_RAD,
        }
        answer = answers.get(question.topic, lambda: True)()
        self._say(f"{question.text} {'Yes' if answer else 'No'}.")
        return answer

    def does(self, instruction: Instruction) -> bool:
        (part, action, text), injector = instruction, self._injector
        self._say(f"{text} Done.")
        reached = (part, partner(part)) if action in ("swap_back", "release_estop") else (part,)
        mended = [
            damage
            for fault in injector.faults.values()
            for damage in fault.damage
            if action in fault.fixed_by and damage.part in reached and injector.has(damage)
        ]
        for damage in mended:
            injector.mend(damage)
        self.actions, self.needless = self.actions + 1, self.needless + (not mended)
        if kind_of(part) == "follower" and action in _RESTARTS:
            for each in reached:
                self._twin.power_cycle(each.partition(".")[0])
        elif not mended and action == "swap_back" and part != partner(part):
            self._swap(reached)
        elif not mended and action == "replace" and kind_of(part) == "camera":
            injector.damage(Damage(part=part, fault="replaced", value=variables(self.actions)["new_serial"]))
        return True

    @contextmanager
    def helping(self, instruction: Instruction) -> Iterator[None]:
        with self._covering(instruction.part) if instruction.action == "cover" else self._moving(instruction.part):
            yield

    def _swap(self, parts: tuple[str, ...]) -> None:
        swaps = [Damage(part=part, fault="swapped") for part in parts]
        if present := [swap for swap in swaps if self._injector.has(swap)]:
            self._injector.mend(present[0])
        else:
            with suppress(InputError):  # A controller keeps its address, whichever cable it has.
                self._injector.damage(swaps[0])

    @contextmanager
    def _covering(self, part: str) -> Iterator[None]:
        was_covered = self._injector.has(Damage(part=part, fault="covered"))
        self._twin.inject(part, "covered")
        try:
            yield
        finally:
            if not was_covered:
                self._twin.undo(part, "covered")

    @contextmanager
    def _moving(self, part: str) -> Iterator[None]:
        side, twin, ended = part.partition(".")[0], self._twin, threading.Event()
        before, start = twin.truth(), np.array(self._lab.start[side])
        self._moved[side] = 0.0

        def watch() -> Truth:
            now = twin.truth()
            way = np.abs(np.subtract(now.followers[side].joints, before.followers[side].joints)).max()
            self._moved[side] = max(self._moved[side], way)
            return now

        def swing() -> None:
            is_out = before.leaders[side].joints[0] - start[0] > _SWING_RAD[0] / 2
            while not ended.is_set():
                is_out = not is_out
                twin.move_leader(side, list(start + is_out * _SWING_RAD), _SQUEEZED if is_out else 1, _STROKE_S)
                ended.wait(_STROKE_S + _PAUSE_S)
                last = watch().followers
                # As a person waits for a follower that is still on its way, which on a busy computer takes longer.
                while not ended.wait(_GLANCE_S) and _is_moving(last, last := watch().followers):
                    pass

        thread = threading.Thread(target=swing)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            twin.move_leader(side, watch().leaders[side].joints, seconds=0)
