"""A case as an agent sees it. No tool says that the case is resolved: the closeout decides that."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, cast

from pydantic import Field

from aspire.agents.desk import Desk
from aspire.agents.jobs import Role
from aspire.agents.prompting import Prompts
from aspire.agents.tools import Finding as Answer
from aspire.agents.tools import Remark, Tool
from aspire.contracts.errors import InputError
from aspire_real.spine.case import Case
from aspire_real.spine.drift import drifts
from aspire_real.spine.facts import Category, category_of
from aspire_real.spine.findings import Finding
from aspire_real.spine.profile import Manuals
from aspire_real.spine.prose import ReadManual, SearchManuals
from aspire_real.spine.workspace import Edit, lines_of, plain

Text = Annotated[str, Field(max_length=20_000)]

_SHOWN_LINES, _SHOWN_CHARACTERS, _RECALLED = 400, 30_000, 20


def _described(findings: Iterable[Finding]) -> list[str]:
    return [
        f"- [{finding.by}] {finding}"
        + f" Other values that it could have: {finding.candidates}."
        * (finding.by == "visibility" and bool(finding.candidates))
        + f"\n  Output:\n{finding.output}" * (finding.output not in ("", finding.detail))
        for finding in findings
    ]


def _numbered(texts: Iterable[object]) -> str:
    return "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1))[:_SHOWN_CHARACTERS]


def _index(number: int, count: int, kind: str) -> int:
    if not 1 <= number <= count:
        raise InputError(f"There is no {kind} {number}. Valid choices: {f'1 to {count}' if count else 'none'}.")
    return number - 1


class _CaseTool(Tool):
    roles: ClassVar[tuple[Role, ...]] = ("debugger",)

    def use(self, desk: Desk) -> Answer:
        return Answer(self.on(cast(Takeover, desk.toolbox.errand).case))

    def on(self, case: Case) -> str:
        raise NotImplementedError


class Examine(_CaseTool):
    """Run every read-only probe and check. Nothing moves."""

    def on(self, case: Case) -> str:
        evidence = case.examine()
        well = (f"- {name}: {answer}" for name, answer in evidence.well.items())
        asides = ["Not needed for teleoperation:", *_described(evidence.asides)] if evidence.asides else []
        return "\n".join(["Wrong:", *(_described(evidence.findings) or ["- nothing"]), *asides, "Well:", *well])


class Validate(_CaseTool):
    """Run the probes and checks and then, if they pass, live teleoperation with the operator."""

    def on(self, case: Case) -> str:
        validation = case.validate()
        verdict = "It passed. Change nothing more, and finish." if validation.passed else "It failed."
        seen = (f"- {part}: {measured}" for part, measured in validation.measured.items())
        return "\n".join([verdict, *_described(validation.findings), *seen])


class ReadProfile(_CaseTool):
    """Read one category of the profile's facts."""

    category: Category

    def on(self, case: Case) -> str:
        facts = (f for f in case.profile.facts if category_of(f.id) == self.category and f.status == "accepted")
        return "\n".join(f"{fact.id} = {fact.value} ({fact.mutability}; {fact.source})" for fact in facts) or "None."


class ReadFile(_CaseTool):
    """Read a file of the workspace. Passwords are hidden."""

    file: Remark
    line: int = Field(1, ge=1)
    """The first line to show."""

    def on(self, case: Case) -> str:
        if (text := case.workspace.read(self.file)) is None:
            raise InputError(f"There is no {self.file}. The brief lists the files.")
        lines = lines_of(plain(text))[self.line - 1 :]
        return "".join(lines[:_SHOWN_LINES])[:_SHOWN_CHARACTERS] + "\n[It goes on.]" * (len(lines) > _SHOWN_LINES)


class Differences(_CaseTool):
    """List how the workspace differs from the known-good one. Some differences are the user's own, and harmless."""

    def on(self, case: Case) -> str:
        if not case.profile.contract.files:
            return "The profile has no known-good workspace."
        return _numbered(drifts(case.profile.contract.files, case.workspace)) or "There are none."


class Revert(_CaseTool):
    """Put back one of the `differences`, by its number in the list as it is now."""

    difference: int

    def on(self, case: Case) -> str:
        found = drifts(case.profile.contract.files, case.workspace)
        drift = found[_index(self.difference, len(found), "difference")]
        case.edit(edit := drift.reverted(case.workspace), f"revert {drift.name}")
        return f"Edit {len(case.edits)}:\n{edit.diff}\nThe differences are now:\n{Differences().on(case)}"


class EditFile(_CaseTool):
    """Replace one passage of a file, or with an empty `old` write a new file."""

    file: Remark
    old: Text
    """Text that the file has exactly once."""
    new: Text
    reason: Remark
    """For the operator, who sees the edit first."""

    def on(self, case: Case) -> str:
        before, after = case.workspace.read(self.file), self.new
        if before is not None or self.old:
            ending = "\r\n" if "\r\n" in (before or "") else "\n"
            old, new = (text.replace("\r\n", "\n").replace("\n", ending) for text in (self.old, self.new))
            # Counted in what the agent may see, or the answer would tell it about a password.
            if not before or not old or plain(before).count(old.replace(ending, "\n")) != 1 or before.count(old) != 1:
                raise InputError(f"{self.file} does not have that text exactly once.")
            after = before.replace(old, new)
        case.edit(edit := Edit(file=self.file, before=before, after=after, reason=self.reason), f"edit {self.file}")
        return f"Edit {len(case.edits)}:\n{edit.diff}"


class UndoEdit(_CaseTool):
    """Take back one of the edits that the brief lists."""

    edit: int

    def on(self, case: Case) -> str:
        return case.take_back(case.edits[_index(self.edit, len(case.edits), "edit")]).diff


class RunCheck(_CaseTool):
    """Run one of the profile's checks, and read all its output. No other command can be run."""

    name: Remark

    def on(self, case: Case) -> str:
        status, text = case.runner.check(self.name)
        return f"{'It took too long' if status is None else f'Status {status}'}.\n{text}"


class AskOperator(_CaseTool):
    """Have the operator do one of the brief's actions to one part. They do just that, whether it helps or not."""

    part: Remark
    action: Remark

    def on(self, case: Case) -> str:
        return "Done." if case.instruct(self.part, self.action) else "The operator cannot do that."


class ConfirmSetting(_CaseTool):
    """Ask the operator whether a setting or a file that was found `changed` is meant. If it is, it may stay."""

    key: Remark

    def on(self, case: Case) -> str:
        return "It is meant." if case.vouch(self.key.removeprefix("settings.")) else "It is not all meant."


class Takeover:
    """The job of going on with a case."""

    tools = (
        *(Examine, Validate, ReadProfile, ReadFile, Differences, RunCheck, SearchManuals, ReadManual),
        *(Revert, EditFile, UndoEdit, AskOperator, ConfirmSetting),
    )

    def __init__(self, case: Case) -> None:
        self.case = case

    @property
    def manuals(self) -> Manuals:
        return self.case.profile.manuals

    def brief(self, prompts: Prompts) -> str:
        case, known = self.case, self.case.known
        return prompts.render(
            "debugger",
            robot=known.about.title or known.about.robot,
            teleoperation=case.profile.manifest.teleoperation,
            checks={name: " ".join(check.command) for name, check in known.checks.items()},
            parts={part: (known.label(part), [*known.actions_on(part)]) for part in (*known.required, "computer")},
            files=[*case.workspace.texts()][:_SHOWN_LINES],
            findings=_described(case.findings),
            edits=_numbered(edit.diff for edit in case.edits),
            instructions=case.instructions,
            recalled=[*dict.fromkeys(f"{m.finding} went with: {m.remedy}" for m in case.recalled)][-_RECALLED:],
            manuals=[*self.manuals.pages],
        )
