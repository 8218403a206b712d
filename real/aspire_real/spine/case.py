"""One case. Playbooks and agents alike act only through it, and it alone says how the case ends."""

import threading
from itertools import groupby
from pathlib import Path

from pydantic import JsonValue

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.files import content_hash, write_file
from aspire_real.demonstrations import new_id
from aspire_real.spine.drift import Drift, drifts
from aspire_real.spine.evidence import Evidence, files_run_by, gather
from aspire_real.spine.findings import Finding
from aspire_real.spine.live import LiveTest
from aspire_real.spine.memory import FailureMode, Incident, Memory, Validation
from aspire_real.spine.objections import addresses_in, objections
from aspire_real.spine.operator import Instruction, Operator, Question
from aspire_real.spine.profile import Profile
from aspire_real.spine.runner import Runner
from aspire_real.spine.workspace import Edit, Workspace


def edits_folder(profile: Path, case: str) -> Path:
    """Returns where a case's edits are backed up."""
    return profile / "cases" / case / "edits"


def mark_undone(backup: Path) -> None:
    """Keeps the backup of an edit that no longer stands."""
    backup.rename(backup.with_name(f"undone-{backup.name}"))


class Case:
    """A case on one robot.

    Args:
        allow_motion: Without it, no validation gets as far as teleoperation.
        recall: Whether earlier cases order the probes and the remedies.

    Attributes:
        edits: Those that stand, oldest first.
        findings: What the latest examination or validation showed.
        vouched: Changed settings that the operator stands by.
    """

    def __init__(self, profile: Profile, operator: Operator, *, allow_motion: bool, recall: bool = True) -> None:
        self.id, self.profile, self.known, self.operator = new_id(), profile, profile.known, operator
        self.workspace, self.memory = Workspace(profile.manifest.workspace), Memory(profile.folder)
        self.runner = Runner(self.known, self.workspace)
        self.recalled = self.memory.failure_modes.read() if recall else []
        self.edits: list[Edit] = []
        self.instructions: list[Instruction] = []
        self.findings: list[Finding] = []
        self.vouched: dict[str, JsonValue] = {}
        self.notes = ""
        self._allow_motion, self._probes, self._questions = allow_motion, 0, 0
        self._history: list[Edit] = []
        self._found: dict[str, None] = {}
        self._well: dict[str, str] = {}
        self._remedies: list[str] = []
        self._cured: list[FailureMode] = []
        self._last: Validation | None = None
        self._closed = threading.Event()
        self._unexplained = {drift.name for drift in drifts(profile.contract.files, self.workspace)}
        texts = (*self.workspace.texts().values(), *profile.contract.files.values(), str(self.known.rig))
        self._addresses = addresses_in("\n".join(texts))

    def examine(self) -> Evidence:
        """Gathers evidence, and moves nothing."""
        evidence = self._gather()
        self._last = None if evidence.findings else self._last
        self._note([*evidence.findings, *(finding for finding in self.findings if finding.probe == "live")])
        return evidence

    def validate(self) -> Validation:
        """Runs the readiness checks and then teleoperation, and records how that went."""
        self._last = None
        state, evidence = self._state(), self._gather()
        findings = evidence.findings or self._doubts()
        live = LiveTest(self.known, evidence.rig, self.runner, self.operator, self._closed)
        if not findings and not self._allow_motion:
            detail = "All is ready. Only live teleoperation can close the case: add --allow-motion."
            findings = [Finding(part="operator", cause="declined", detail=detail, by="live")]
        elif not findings and (failure := live.run()):
            findings = [failure.model_copy(update={"probe": "live"})]
        validation = Validation(
            id=new_id(), case=self.id, state=state, passed=not findings, findings=findings, measured=live.measured
        )
        self.memory.validations.add(validation)
        self._last = validation
        self._note(findings)
        return validation

    def edit(self, edit: Edit, remedy: str) -> None:
        """Shows an edit, and with the operator's consent backs it up and makes it. `remedy` names it in memory."""
        for objection in objections(edit, self.profile, self.workspace, self._addresses):
            raise InputError(f"The edit is refused, since {objection}.")
        if not self.operator.agrees(Question("edit", f"{edit.reason}\n{edit.diff}\nMake this edit?", edit.file)):
            raise InputError("The operator did not accept the edit.")
        self._write(edit)
        self.edits.append(edit)
        self._remedies.append(remedy)

    def take_back(self, edit: Edit) -> Edit:
        """Reverses one of this case's edits, and returns the reversal."""
        reversal = self.workspace.reversal(edit, "That edit is taken back.")
        self.operator.say(f"{reversal.reason}\n{reversal.diff}")
        self._write(reversal)
        self.edits.remove(edit)
        made = max(number for number, earlier in enumerate(self._history, 1) if earlier is edit)
        for number in (made, len(self._history)):  # They cancel out, so a later undo must not repeat them.
            mark_undone(self._backup(number))
        return reversal

    def instruct(self, part: str, action: str) -> bool:
        """Gives the operator one of the profile's instructions, and returns whether they have carried it out."""
        if part not in (parts := [*self.known.parts, "computer"]):
            raise UnknownNameError.among("part", part, parts)
        if action not in (actions := self.known.actions_on(part)):
            raise UnknownNameError.among(f"action on {part}", action, actions)
        self.instructions.append(instruction := Instruction(part, action, actions[action]))
        self._remedies.append(f"ask {action}")
        return self.operator.does(instruction)

    def ask(self, question: Question) -> bool:
        self._questions += 1
        return self.operator.agrees(question)

    def vouch(self, key: str) -> bool:
        """Asks whether a changed setting, or each difference in a changed file, is meant. What is may stand."""
        if not (finding := next((f for f in self.findings if f.part == f"settings.{key}"), None)):
            changed = (f.part.partition(".")[2] for f in self.findings if f.cause == "changed")
            raise UnknownNameError.among("changed setting", key, changed)
        if key not in self.known.rig:
            for drift in self.unexplained(key):
                text = f"{drift}. Was that on purpose, and is it right?"
                if self.ask(Question("on_purpose", text, key, "".join(drift.now or ()).strip())):
                    self._unexplained.discard(drift.name)
            return not self.unexplained(key)
        text = f"The setting {key} has changed. {finding.detail} Was that on purpose, and is it right?"
        if is_meant := self.ask(Question("on_purpose", text, key)):
            self.vouched[key] = finding.candidates[0]
        return is_meant

    def unexplained(self, *files: str) -> list[Drift]:
        """Returns the differences in some files that the case began with, and that nobody has stood by."""
        found = drifts(self.profile.contract.files, self.workspace) if self._unexplained else []
        return [drift for drift in found if drift.file in files and drift.name in self._unexplained]

    def is_rid_of(self, finding: Finding) -> bool:
        """Whether what showed a finding has run since, and found nothing."""
        if finding.probe in ("live", ""):
            return self.proof is not None
        if finding.probe == "contract":
            return all(other.part != finding.part for other in self.findings)
        return finding.probe in self._well

    @property
    def awaits_operator(self) -> bool:
        """Whether nothing is known to be wrong but that the arms may not move."""
        return [finding.part for finding in self.findings] == ["operator"]

    @property
    def proof(self) -> Validation | None:
        """The latest validation, if it passed and nothing has changed or gone wrong since. No file can forge one."""
        return self._last if self._last and self._last.passed and self._last.state == self._state() else None

    def close(self) -> Incident:
        """The closeout. It ends a validation that an agent's thread may still be running."""
        self._closed.set()
        proof = self.proof
        incident = Incident(
            case=self.id,
            status="resolved" if proof else "diagnosed",
            validation=proof.id if proof else None,
            found=list(self._found),
            remaining=[]
            if proof
            else list(map(str, self.findings)) or ["No validation has passed since the last change."],
            edits=[edit.diff for edit in self.edits],
            instructions=[instruction.text for instruction in self.instructions],
            probes=self._probes,
            questions=self._questions,
            notes=self.notes,
        )
        for mode in self._cured if proof else ():
            self.memory.failure_modes.add(mode)
        self.memory.incidents.add(incident)
        return incident

    def _gather(self) -> Evidence:
        """A failure is expected once. If it is still there after that, memory has misled us."""
        expected = [mode for mode in self.recalled if mode.finding not in self._found]
        evidence = gather(self.profile, self.workspace, self.vouched, expected)
        self._probes, self._well = self._probes + evidence.probes, evidence.well
        return evidence

    def _doubts(self) -> list[Finding]:
        """A check may pass because it was weakened, and a repair may have undone only half of a change."""
        files = {*files_run_by(self.known.checks, self.workspace), *(edit.file for edit in self.edits)}
        by_file = groupby(self.unexplained(*files - {self.known.pipeline.rig_file}), lambda drift: drift.file)
        return [
            Finding(
                part=f"settings.{file}",
                cause="changed",
                detail=f"All checks pass, but this is not as it was: {'; '.join(map(str, its))}.",
                by="contract",
                probe="contract",
            )
            for file, its in by_file
        ]

    def _note(self, findings: list[Finding]) -> None:
        now = {finding.key for finding in findings}
        self._cured = [mode for mode in self._cured if mode.finding not in now] + [
            FailureMode(case=self.id, probe=finding.probe, finding=finding.key, remedy=remedy)
            for finding in self.findings
            for remedy in self._remedies[-1:]
            if finding.key not in now
        ]
        for finding in findings:
            if finding.key not in self._found and finding.part != "operator":
                self._found[finding.key] = None
                self.operator.say(f"Found {finding}")
        self.findings = findings

    def _state(self) -> str:
        files = [*self.profile.contract.files, *(e.file for e in self._history), self.known.pipeline.rig_file or ""]
        return content_hash(
            f"{self.profile.seal} {self.workspace.digest(files)} {len(self._history)} {self.instructions}"
        )

    def _backup(self, number: int) -> Path:
        return edits_folder(self.profile.folder, self.id) / f"{number:03}.json"

    def _write(self, edit: Edit) -> None:
        backup = self._backup(len(self._history) + 1)
        backup.parent.mkdir(0o700, parents=True, exist_ok=True)  # A backup holds whatever secrets its file does.
        write_file(backup, edit.model_dump_json(indent=1))
        try:
            self.workspace.apply(edit)
        except InputError:
            backup.unlink()
            raise
        self._history.append(edit)
