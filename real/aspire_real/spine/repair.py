"""The loop that needs no model: validate, triage, make one change, and validate again."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pydantic import JsonValue

from aspire.contracts.errors import InputError
from aspire_real.spine.case import Case
from aspire_real.spine.drift import Drift, drifts
from aspire_real.spine.facts import kind_of
from aspire_real.spine.findings import Finding
from aspire_real.spine.operator import Question
from aspire_real.spine.playbooks import Playbook, triage
from aspire_real.spine.rig_file import leaves, read_rig, setting_edit
from aspire_real.spine.workspace import Edit

_MOST_ROUNDS, _MOST_GUESSES = 60, 12


class _Remedy(NamedTuple):
    """`attempt` returns whether it has changed anything."""

    name: str
    attempt: Callable[[], bool]


class _Guess(NamedTuple):
    """An edit that undoes something which the user may have meant."""

    finding: Finding
    edit: Edit
    remedy: str


class Repair:
    """An edit that is only a guess stays only if its finding is seen to depend on it."""

    def __init__(self, case: Case, playbooks: Sequence[Playbook]) -> None:
        self._case, self._known, self._playbooks = case, case.known, playbooks
        self._tried: dict[str, set[str]] = defaultdict(set)
        self._guesses: list[_Guess] = []

    def run(self) -> None:
        try:
            self._case.validate()
            for _ in range(_MOST_ROUNDS):
                if not (change := self._change()):
                    break
                # Teleoperation takes the operator's time, so what can be settled at rest is settled first.
                if any(guess.remedy != change for guess in self._guesses):
                    self._case.examine()
                    self._test_guesses(change, live=False)
                self._case.validate()
                self._test_guesses(change, live=True)
        finally:
            self._give_back(self._guesses)

    def _change(self) -> str | None:
        """Makes the next change, and returns its name."""
        case = self._case
        # A command that fails while a part does may fail for that alone, so its files are left alone till then.
        first = [finding for finding in case.findings if finding.part in self._known.parts or finding.by == "contract"]
        for finding, steps in triage(first or case.findings, self._playbooks, self._known):
            worked = {mode.remedy for mode in case.recalled if mode.finding == finding.key}
            remedies = [remedy for step in steps for remedy in self._remedies(finding, step)]
            # Evidence goes before memory: where the part has been seen elsewhere, nobody need walk to it.
            for name, attempt in sorted(remedies, key=lambda r: not (r.name in worked or r.name.startswith("rebind"))):
                if name not in self._tried[finding.key]:
                    self._tried[finding.key].add(name)
                    try:
                        if attempt():
                            return name
                    except InputError as error:
                        case.operator.say(str(error))
                        if name.startswith("rebind"):  # The part is well, so nobody need be sent to it.
                            self._tried[finding.key] |= {remedy.name for remedy in remedies}
        return None

    def _remedies(self, finding: Finding, step: str) -> Iterator[_Remedy]:
        part = self._known.parts.get(finding.part)
        match step.split():
            case ["retry"]:
                yield _Remedy(step, lambda: True)
            case ["confirm"]:
                yield _Remedy(f"confirm {finding.candidates}", partial(self._confirm, finding.part.partition(".")[2]))
            case ["rebind"] if part and part.binding:
                for place in finding.candidates:
                    yield _Remedy(f"rebind {place}", partial(self._rebind, finding, part.binding, place))
            case ["restore"] if part:
                rig = read_rig(self._known, self._case.workspace)
                for key, value in leaves(rig).items() if rig else ():
                    # A probe has tried the profile's binding already.
                    is_its = finding.probe == "live" if key == part.binding else key.startswith(tuple(part.settings))
                    if is_its and value != self._known.rig.get(key, value) and key not in self._case.vouched:
                        yield _Remedy(name := f"restore {key}", partial(self._restore, finding, key, name))
            case ["revert" | "revert_any"]:
                for drift in self._suspects(finding, step == "revert"):
                    yield _Remedy(name := f"revert {drift.name}", partial(self._revert, finding, drift, name))
            case ["ask", action] if action in self._known.actions_on(finding.part):
                yield _Remedy(step, partial(self._instruct, finding, action))

    def _suspects(self, finding: Finding, only_related: bool) -> list[Drift]:
        """A readable rig file is left to the remedies that know its keys."""
        is_invalid, rig_file = finding.cause == "invalid", self._known.pipeline.rig_file
        found = drifts(self._case.profile.contract.files, self._case.workspace)
        found = [d for d in found if (d.file == rig_file) == is_invalid and not d.file.endswith(".md")]
        said = "\n".join(finding.output.splitlines()[-12:])
        bearings = {drift: 3 * drift.bearing_on(finding.detail) + drift.bearing_on(said) for drift in found}
        ranked = sorted(found, key=lambda drift: -bearings[drift])
        return [drift for drift in ranked if bearings[drift] or not only_related][:_MOST_GUESSES]

    def _setting(self, key: str, value: JsonValue, reason: str) -> Edit:
        return setting_edit(self._case.workspace, self._known.pipeline.rig_file or "", {key: value}, reason)

    def _confirm(self, key: str) -> bool:
        if self._case.vouch(key):
            return True
        if key not in self._known.rig:
            for drift in reversed(self._case.unexplained(key)):
                self._case.edit(drift.reverted(self._case.workspace), "confirm")
        else:
            rig, usual = read_rig(self._known, self._case.workspace), self._known.rig
            # No two parts may have one place even for a moment, so a swap is undone in one edit.
            now, bindings = leaves(rig) if rig else {}, [part.binding or "" for part in self._known.parts.values()]
            keys = [key, *(other for other in bindings if key in bindings and now.get(other, ...) == usual[key])]
            file, reason = self._known.pipeline.rig_file or "", f"Back to the profile's: {', '.join(keys)}."
            self._case.edit(setting_edit(self._case.workspace, file, {k: usual[k] for k in keys}, reason), "confirm")
        return True

    def _rebind(self, finding: Finding, key: str, place: JsonValue) -> bool:
        label = self._known.label(finding.part)
        if kind_of(finding.part) == "camera" and place != self._known.rig.get(key):
            question = Question("label", f"Is the serial number on the {label} {place}?", finding.part, str(place))
            if not self._case.ask(question):
                return False
        self._case.edit(self._setting(key, place, f"The {label} is at {place}."), f"rebind {place}")
        return True

    def _restore(self, finding: Finding, key: str, remedy: str) -> bool:
        edit = self._setting(key, self._known.rig[key], f"{key} differs from the profile, and may be the cause.")
        return self._guess(_Guess(finding, edit, remedy))

    def _revert(self, finding: Finding, drift: Drift, remedy: str) -> bool:
        return self._guess(_Guess(finding, drift.reverted(self._case.workspace), remedy))

    def _guess(self, guess: _Guess) -> bool:
        self._case.edit(guess.edit, guess.remedy)
        self._guesses.append(guess)
        return True

    def _instruct(self, finding: Finding, action: str) -> bool:
        """Guesses that have not helped are taken back first. With the hardware put right, they may be made again."""
        failed = [guess for guess in self._guesses if guess.finding.key == finding.key]
        self._give_back(failed)
        self._tried[finding.key] -= {guess.remedy for guess in failed}
        is_done = self._case.instruct(finding.part if finding.part in self._known.parts else "computer", action)
        return is_done or bool(failed)

    def _test_guesses(self, change: str, live: bool) -> None:
        """Takes back each guess whose finding went only later, and makes it again if the finding then returns."""
        case, look = self._case, self._case.validate if live else self._case.examine
        self._guesses = [g for g in self._guesses if not (g.remedy == change and case.is_rid_of(g.finding))]
        while guess := next((guess for guess in self._guesses if case.is_rid_of(guess.finding)), None):
            self._guesses.remove(guess)
            try:
                reversal = case.take_back(guess.edit)
                look()
                if not case.is_rid_of(guess.finding):
                    case.edit(case.workspace.reversal(reversal, "That edit was needed after all."), guess.remedy)
                    look()
            except InputError as error:
                case.operator.say(str(error))

    def _give_back(self, guesses: list[_Guess]) -> None:
        for guess in reversed(guesses.copy()):
            self._guesses.remove(guess)
            with suppress(InputError):
                self._case.take_back(guess.edit)
