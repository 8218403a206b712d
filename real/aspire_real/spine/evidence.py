"""The four read-only diagnoses: terminal output, software contract, hardware visibility and readiness scope."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from aspire.contracts.errors import InputError
from aspire_real.settings import RigSettings
from aspire_real.spine.facts import Check, Knowledge, Topic, kind_of
from aspire_real.spine.findings import Finding
from aspire_real.spine.memory import FailureMode
from aspire_real.spine.probes import probe
from aspire_real.spine.profile import Profile
from aspire_real.spine.rig_file import leaves, read_rig
from aspire_real.spine.runner import CommandRefusedError, Runner
from aspire_real.spine.scripts import scripts_of
from aspire_real.spine.workspace import Workspace


@dataclass
class Evidence:
    """`findings` stand in the way of teleoperation, and `asides` do not. `well` has the probes that found nothing."""

    rig: RigSettings | None = None
    findings: list[Finding] = field(default_factory=list)
    asides: list[Finding] = field(default_factory=list)
    well: dict[str, str] = field(default_factory=dict)
    probes: int = 0


def gather(
    profile: Profile,
    workspace: Workspace,
    vouched: Mapping[str, JsonValue],
    expected: Sequence[FailureMode] = (),
) -> Evidence:
    """Runs every probe, those that have shown a failure before first. It stops early only at such a known failure.

    Args:
        vouched: Changed settings that the operator stands by.
    """
    known, evidence = profile.known, Evidence(probes=1)
    try:
        evidence.rig = read_rig(known, workspace)
    except InputError as error:
        text = str(error).replace(f"{workspace.root}/", "")
        invalid = Finding(part="settings", cause="invalid", detail=text, by="contract", probe="contract", output=text)
        evidence.findings.append(invalid)
    evidence.findings += [
        finding.model_copy(update={"probe": "contract"})
        for finding in (*_unproven_settings(known, evidence.rig, vouched), *_altered_instruments(profile, workspace))
    ]
    counts, familiar = Counter(mode.probe for mode in expected), {mode.finding for mode in expected}
    names = [*(_probed_parts(known, evidence.rig) if evidence.rig else ()), *(f"check.{name}" for name in known.checks)]
    for name in sorted(names, key=lambda name: -counts[name]):
        if any(finding.key in familiar for finding in evidence.findings):
            break
        evidence.probes += 1
        is_part = name in known.parts and evidence.rig
        answer = probe(known, evidence.rig, name) if is_part and evidence.rig else _check(known, workspace, name)
        if isinstance(answer, str):
            evidence.well[name] = answer
        elif _is_in_scope(known, name, answer):
            evidence.findings.append(answer.model_copy(update={"probe": name}))
        else:
            evidence.asides.append(answer.model_copy(update={"probe": name, "by": "scope"}))
    return evidence


def read_output(known: Knowledge, part: str, cause: str, text: str) -> Finding:
    """Says what a failed command's output means, by the profile's signatures."""
    lines = [line.strip() for line in text.splitlines() if line.strip()] or ["It printed nothing."]
    for line in reversed(lines):
        for signature in known.signatures.values():
            if re.search(signature.pattern, line):
                return Finding(
                    part=signature.part or part, cause=signature.cause, detail=line, by="terminal", output=text
                )
    return Finding(part=part, cause=cause, detail=lines[-1], by="terminal", output=text)


def needs_vouching(known: Knowledge, key: str, value: JsonValue) -> bool:
    """Whether a setting is one that could be wrong, or unsafe, while teleoperation looks right."""
    if key not in known.rig or value == known.rig[key]:
        return False
    anonymous: Collection[str] = [p.binding for p in known.parts.values() if p.binding and not p.answers_by_id]
    is_anothers = key in anonymous and (not value or any(known.rig.get(other) == value for other in anonymous))
    return is_anothers or known.mutability_of(key) == "fixed"


def _unproven_settings(
    known: Knowledge, rig: RigSettings | None, vouched: Mapping[str, JsonValue]
) -> Iterator[Finding]:
    for key, value in leaves(rig).items() if rig else ():
        if needs_vouching(known, key, value) and (key, value) not in vouched.items():
            detail = f"It is {value}, and the profile has {known.rig[key]}."
            yield Finding(part=f"settings.{key}", cause="changed", detail=detail, by="contract", candidates=[value])


def files_run_by(probes: Mapping[str, Check | Topic], workspace: Workspace) -> list[str]:
    """Names the workspace's files that some checks or topics run, or would run if they were there."""
    paths = {path for one in probes.values() for path in scripts_of(one.command, workspace.root)}
    return sorted(path.relative_to(workspace.root).as_posix() for path in paths if workspace.root in path.parents)


def _altered_instruments(profile: Profile, workspace: Workspace) -> Iterator[Finding]:
    """A topic probe that has been edited proves nothing."""
    files, good = files_run_by(profile.known.topics, workspace), profile.contract.files
    texts = workspace.texts() if files and good else {}
    for file in files:
        if texts.get(file) != good.get(file):
            detail = f"{file} measures teleoperation, and is not as the profile has it."
            yield Finding(part="pipeline", cause="altered", detail=detail, by="contract", output=file)


def _probed_parts(known: Knowledge, rig: RigSettings) -> list[str]:
    """Leaves out a gripper that is on its arm's link, and a part that this rig is known to lack."""
    now = leaves(rig)
    return [name for name, part in known.parts.items() if part.binding and (part.required or now.get(part.binding))]


def _check(known: Knowledge, workspace: Workspace, probe_name: str) -> Finding | str:
    check = known.checks[name := probe_name.partition(".")[2]]
    try:
        status, text = Runner(known, workspace).check(name)
    except CommandRefusedError as error:
        return Finding(part=probe_name, cause="refused", detail=str(error), by="terminal", output=str(error))
    if status is None:
        text += f"\nIt did not end within {check.timeout_s:g} s."
    return "passes" if status == 0 else read_output(known, check.part or probe_name, check.cause, text)


def _is_in_scope(known: Knowledge, name: str, finding: Finding) -> bool:
    if kind_of(name) == "check" and not known.checks[name.partition(".")[2]].required:
        return False
    return finding.part not in known.parts or known.parts[finding.part].required
