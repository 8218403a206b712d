"""The profile doctor: could the debugger, with these facts, ever close a case soundly?"""

from collections import Counter
from collections.abc import Iterator, Sequence

from aspire_real.spine.facts import Fact, Knowledge, kind_of
from aspire_real.spine.profile import Checkup, accepted
from aspire_real.spine.refusals import refusal
from aspire_real.spine.runner import declared
from aspire_real.spine.workspace import Workspace

_KINDS = "follower", "gripper", "leader", "camera"


def examine(facts: Sequence[Fact], workspace: Workspace, probed: Sequence[str], broken: bool) -> Checkup:
    """`probed` is what the live probe found wrong. That and gaps in the settings are to be expected of a broken rig."""
    known = accepted(facts)
    errors, gaps = list(_errors(known, workspace)), [*_gaps(known), *probed]
    warnings = ["Without a known-good workspace, no edit to a file can be found by comparison."] * broken
    for fact in facts:
        if fact.status == "deferred":
            warnings.append(f"{fact.id} = {fact.value}, from {fact.source}, is not used until your answers repeat it.")
        for other in fact.overruled:
            if other.value is not None and not fact.id.startswith("parts."):
                warnings.append(f"{fact.id} is {fact.value} by {fact.source}, and not {other.value} by {other.source}.")
    if broken:
        return Checkup(errors=errors, warnings=[*warnings, *gaps])
    return Checkup(
        errors=[*errors, *(f"{gap} If the rig does not work now, add --broken." for gap in gaps)], warnings=warnings
    )


def _errors(known: Knowledge, workspace: Workspace) -> Iterator[str]:
    has_rig = bool(known.about.driver and known.pipeline.rig_file)
    for name, part in known.parts.items():
        if kind_of(name) not in _KINDS or "." not in name:
            yield f"The part {name} must be named SIDE.follower, SIDE.gripper, SIDE.leader or camera.NAME."
        elif has_rig and part.binding not in known.rig and (part.binding or kind_of(name) == "camera"):
            yield f"The binding of {name}, {part.binding}, is no setting of the rig file."
    if not known.sides:
        yield "No follower is required, so teleoperation would prove nothing."
    for side in known.sides:
        if f"{side}.leader" not in known.required:
            yield f"{side}.follower needs a required {side}.leader."
    if known.pipeline.command:
        for name in known.required:
            if kind_of(name) != "gripper" and name not in known.topics:
                yield f"Your own teleoperation command needs a topic for {name}, by which it can be judged."
        commands = Counter((*topic.command, topic.pattern) for topic in known.topics.values())
        yield from (f"Two parts have the same topic, {' '.join(c[:-1])}." for c, n in commands.items() if n > 1)
    elif not has_rig:
        yield "There is no teleoperation to test. Give `pipeline: {command: [...]}` and `topics` in the answers."
    for name, check in known.checks.items():
        if check.part and check.part not in known.parts:
            yield f"The check {name} is about {check.part}, which is no part. Valid choices: {', '.join(known.parts)}."
    for fact, command in declared(known).items():
        if reason := refusal(command, workspace.root):
            yield f"{fact} would be refused, since {reason}. Leave that step to the operator."


def _gaps(known: Knowledge) -> Iterator[str]:
    for name, part in known.required.items():
        if part.binding in known.rig and not known.rig[part.binding or ""] and not name.endswith(".leader"):
            yield f"Nothing says where the {part.label} is: {part.binding} is not set."
