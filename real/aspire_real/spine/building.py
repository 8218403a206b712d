"""Builds a profile: each source makes claims, the surest claim on each fact wins, and the doctor checks the whole."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.files import content_hash, read_mapping, shipped, write_file
from aspire_real.dobot.ini import import_ini
from aspire_real.settings import WRIST_CAMERAS, RigSettings, load_rig, rig_settings
from aspire_real.spine.doctor import examine
from aspire_real.spine.facts import CATEGORIES, Claim, Fact, Knowledge, Mutability, category_of, dotted, nested
from aspire_real.spine.manuals import read_manual
from aspire_real.spine.probes import probe
from aspire_real.spine.profile import SEAL, Checkup, Contract, Manifest, Manuals, accepted, write_profile
from aspire_real.spine.rig_file import leaves
from aspire_real.spine.secrets import redacted
from aspire_real.spine.workspace import Workspace

Claims = list[tuple[str, Claim]]

_CONFIDENCE = {"template": 0.3, "broken": 0.5, "ini": 0.7, "workspace": 0.9, "probe": 0.95, "operator": 1.0}
_MUTABILITY: dict[str, Mutability] = {"seen.*": "instance", "notes.*": "tunable", "validation.patience_s": "tunable"}


@dataclass(frozen=True)
class Sources:
    """What a profile is built from.

    Attributes:
        robot: The name of a shipped template. A robot without one is described by the answers alone.
        broken: The workspace is not known to work, so there is no software contract.
        probe: Ask each part what it is. Nothing moves.
    """

    workspace: Path
    robot: str | None = None
    answers: Path | None = None
    ini: Path | None = None
    manuals: Sequence[Path] = field(default_factory=list)
    broken: bool = False
    probe: bool = False


def build_profile(
    folder: Path, sources: Sources, read_prose: Callable[[Manuals, Knowledge], Claims] | None = None
) -> tuple[Manifest, Checkup]:
    """Writes and seals a profile, or raises `InputError` with the doctor's findings and leaves the folder as it is."""
    workspace = Workspace(sources.workspace)
    is_profile = (folder / SEAL).exists() or (folder / "doctor.json").exists()
    if folder.resolve() == workspace.root or (any(folder.glob("*.json")) and not is_profile):
        raise InputError(f"{folder} holds other files than a profile's. Choose a folder of its own.")
    manuals = Manuals(pages={file.name: read_manual(file) for file in sources.manuals})
    if len(manuals.pages) < len(sources.manuals):
        raise InputError("Two manuals have the same file name.")
    claims = [claim for file in _templates(sources) for claim in _stated(file, "template")]
    answers = _stated(sources.answers, "operator") if sources.answers else []
    known, new_rig = accepted(adjudicate([*claims, *answers])), None
    if known.about.driver and known.pipeline.rig_file:
        rig_file = workspace.path(known.pipeline.rig_file)
        if sources.ini and not rig_file.exists():
            new_rig = rig_settings(known.about.driver, _imported(sources.ini, known))
        claims += _rig_claims(known, rig_file, sources, has_file=not new_rig)
    known, problems = accepted(adjudicate([*claims, *answers])), list[str]()
    rig = rig_settings(known.about.driver, nested(known.rig)) if known.about.driver and known.rig else None
    if rig:  # A serial number may have been written as a number, and a number with a zero before it.
        typed = {f"rig.{key}": value for key, value in leaves(rig).items()}
        answers = [(fact, claim.model_copy(update={"value": typed.get(fact, claim.value)})) for fact, claim in answers]
    if sources.probe and rig:
        claims += _probed(known, rig, problems)
    facts = adjudicate([*claims, *answers], read_prose(manuals, known) if read_prose and manuals.pages else ())
    checkup = examine(facts, workspace, problems, sources.broken)
    if checkup.errors:
        raise InputError("\n- ".join(["The profile doctor does not let this profile be sealed:", *checkup.errors]))
    if new_rig:
        write_file(workspace.path(known.pipeline.rig_file or ""), new_rig.as_yaml())
    contract = Contract(files={} if sources.broken else _snapshot(workspace, folder))
    files = [*_templates(sources), *filter(None, [sources.answers]), *sources.manuals]
    hashes = {file.name: content_hash(file.read_bytes()) for file in files} | {"workspace": contract.digest()}
    manifest = Manifest(
        robot=known.about.robot,
        workspace=workspace.root,
        sources=hashes | ({sources.ini.name: content_hash(str(import_ini(sources.ini)))} if sources.ini else {}),
        facts={name: sum(category_of(fact.id) == name for fact in facts) for name in CATEGORIES},
        teleoperation=" ".join(known.pipeline.command or ["aspire real teleop --rig", known.pipeline.rig_file or ""]),
    )
    write_profile(folder, manifest, facts, contract, manuals, checkup)
    return manifest, checkup


def adjudicate(claims: Claims, from_prose: Sequence[tuple[str, Claim]] = ()) -> list[Fact]:
    """Of equally sure claims the later wins. What a model has read may add a note, and all else awaits the operator."""
    by_fact: dict[str, list[Claim]] = {}
    for fact, claim in claims:
        by_fact.setdefault(fact, []).append(claim)
    winners = {fact: max(reversed(its), key=lambda claim: claim.confidence) for fact, its in by_fact.items()}
    winners = {fact: claim for fact, claim in winners.items() if claim.value is not None or fact.startswith("rig.")}
    known, deferred = Knowledge.of((fact, claim.value) for fact, claim in winners.items()), set[str]()
    for fact, claim in from_prose:
        by_fact.setdefault(fact, []).append(claim)
        if fact not in winners:
            winners[fact] = claim
            deferred |= set() if fact.startswith("notes.") else {fact}
    return [
        Fact(
            id=fact,
            **claim.model_dump(),
            mutability=_mutability(fact, known),
            status="deferred" if fact in deferred else "accepted",
            overruled=[c for c in by_fact[fact] if c.value != claim.value and not c.source.startswith("template")],
        )
        for fact, claim in winners.items()
    ]


def _mutability(fact: str, known: Knowledge) -> Mutability:
    if fact.startswith("rig."):
        return known.mutability_of(fact.removeprefix("rig."))
    return next((kind for pattern, kind in _MUTABILITY.items() if fnmatchcase(fact, pattern)), "fixed")


def _templates(sources: Sources) -> list[Path]:
    files = {file.stem: file for file in sorted(shipped("configs").glob("profiles/*.yaml"))}
    common, robot = files.pop("common"), sources.robot or ("dobot_xtrainer" if sources.ini else None)
    if robot and robot.lower() not in files:
        raise UnknownNameError.among("template", robot, files)
    if not robot and not sources.answers:
        raise InputError(f"Name a template with --robot ({', '.join(files)}), or describe the robot with --answers.")
    return [common, files[robot.lower()]] if robot else [common]


def _claims(values: Mapping[str, JsonValue], kind: str, name: str) -> Claims:
    source, confidence = f"{kind}: {name}", _CONFIDENCE[kind]
    return [(fact, Claim(value=value, source=source, confidence=confidence)) for fact, value in values.items()]


def _stated(file: Path, kind: str) -> Claims:
    """Reads a template or an answers file."""
    content = read_mapping(file)
    if content.pop("format_version", 1) != 1:
        raise InputError(f"{file} comes from a newer version of aspire.")
    values: dict[str, JsonValue] = {}
    for section, entries in content.items():
        if section not in Knowledge.model_fields:
            raise InputError(f"{file}: {UnknownNameError.among('section', section, Knowledge.model_fields)}")
        if not isinstance(entries, dict | None):
            raise InputError(f"{file}: `{section}` must hold `name: value` lines.")
        stated = dotted(entries or {}) if section in ("rig", "notes") else (entries or {}).items()
        values |= {f"{section}.{name}": value for name, value in stated}
    for fact, value in values.items():
        if fact.startswith("notes.") and redacted(note := f"{fact}: {value}") != note:
            raise InputError(f"{file}: {fact} looks like a password, which a profile does not keep. Leave it out.")
    try:
        return _claims(values, kind, file.name)
    except ValueError:
        raise InputError(f"{file} holds a value that is no text, number, list or mapping. Put it in quotes.") from None


def _imported(ini: Path, known: Knowledge) -> dict[str, Any]:
    if known.about.driver != "dobot_xtrainer":
        raise InputError("--ini is for the robot dobot_xtrainer.")
    return import_ini(ini)


def _rig_claims(known: Knowledge, file: Path, sources: Sources, has_file: bool) -> Claims:
    def said(rig: RigSettings, layer: Mapping[str, Any] | None = None) -> dict[str, JsonValue]:
        keys = None if layer is None else dict(dotted(layer))
        return {f"rig.{key}": value for key, value in leaves(rig).items() if keys is None or key in keys}

    driver = known.about.driver or ""
    claims = _claims(said(rig_settings(driver)), "template", f"{driver}.yaml")
    if sources.ini:
        layer = _imported(sources.ini, known)
        claims += _claims(said(rig_settings(driver, layer), layer), "ini", sources.ini.name)
    if not has_file:
        return claims
    if not file.exists():
        raise InputError(
            f"There is no {file}. Write it with `aspire real init`, give --ini, "
            "or name your own under `pipeline: {rig_file: ...}` in the answers."
        )
    rig = load_rig(driver, file)
    if sources.broken:
        return claims + _claims(said(rig, read_mapping(file)), "broken", file.name)
    return claims + _claims(said(rig) | dict(_unused(known, rig)), "workspace", file.name)


def _unused(known: Knowledge, rig: RigSettings) -> Iterator[tuple[str, JsonValue]]:
    """What a working rig does without is not required."""
    for name, part in known.parts.items():
        first, _, rest = name.partition(".")
        is_spare_camera = first == "camera" and rest in rig.cameras and rest not in rig.used_cameras
        if is_spare_camera or WRIST_CAMERAS.get(rest, first) in rig.arms.keys() - rig.sides:
            yield f"parts.{name}", part.model_dump() | {"required": False}


def _probed(known: Knowledge, rig: RigSettings, problems: list[str]) -> Claims:
    answers = {name: probe(known, rig, name) for name, part in known.required.items() if part.binding}
    problems += [str(answer) for answer in answers.values() if not isinstance(answer, str)]
    return _claims({f"seen.{name}": a for name, a in answers.items() if isinstance(a, str)}, "probe", "live")


def _snapshot(workspace: Workspace, profile: Path) -> dict[str, str]:
    """A profile inside the workspace is left out, even before it has its seal."""
    own = profile.resolve()
    return {name: text for name, text in workspace.texts().items() if own not in (workspace.root / name).parents}
