"""Works a case from its first evidence to its closeout, and takes a case's edits back."""

from collections.abc import Sequence
from pathlib import Path

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.files import read_stored
from aspire_real.spine.case import Case, edits_folder, mark_undone
from aspire_real.spine.memory import Incident
from aspire_real.spine.playbooks import Playbook
from aspire_real.spine.profile import Profile
from aspire_real.spine.repair import Repair
from aspire_real.spine.staff import BUILTIN, Staff
from aspire_real.spine.tools import Takeover
from aspire_real.spine.workspace import Edit, Workspace


def debug(case: Case, playbooks: Sequence[Playbook], staff: Staff | None = None) -> Incident:
    """Each agent of the chain takes over where the last fell short. The case is closed however it ends."""
    try:
        for agent in staff.workplace.config.agents if staff else [BUILTIN]:
            if agent == BUILTIN:
                Repair(case, playbooks).run()
            elif staff and (case.findings or not case.validate().passed) and not case.awaits_operator:
                case.notes = staff.work(agent, "debugger", f"debug {case.id}", Takeover(case))
                if not case.proof:
                    case.validate()
            if case.proof:
                break
    finally:
        incident = case.close()
    return incident


def undo(profile: Profile, case: str | None = None) -> list[Edit]:
    """Takes back a case's edits, by default those of the last that made any. Returns the reversals."""
    backups = profile.folder.glob("cases/*/edits/[0-9]*.json")
    cases = list(dict.fromkeys(file.parts[-3] for file in sorted(backups, key=lambda file: file.stat().st_mtime_ns)))
    if not cases:
        raise InputError("No case has an edit that could be taken back.")
    if case and case not in cases:
        raise UnknownNameError.among("case with edits", case, cases)
    workspace, reversals = Workspace(profile.manifest.workspace), []
    for backup in sorted(_backups(profile.folder, case or cases[-1]), reverse=True):
        edit = read_stored(backup, Edit)
        if workspace.read(edit.file) != edit.before:
            try:
                workspace.apply(reversal := workspace.reversal(edit, "Taken back."))
            except InputError as error:
                raise InputError(f"{error} Its text from before the edit is in {backup}.") from None
            reversals.append(reversal)
        mark_undone(backup)
    return reversals


def _backups(profile: Path, case: str) -> list[Path]:
    return list(edits_folder(profile, case).glob("[0-9]*.json"))
