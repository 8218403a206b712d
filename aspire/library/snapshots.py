"""The states that a run's library has been in, each under a hash. A text that several share is stored once."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from aspire.contracts.errors import UnknownNameError
from aspire.contracts.trials import Model
from aspire.files import content_hash, read_stored, write_file
from aspire.library.evidence import Evidence
from aspire.library.skill import Skill, skim_skill

_NAME_LENGTH = 12


class _Snapshot(Model):
    """For each skill, the hashes of its text and of its evidence."""

    format_version: Literal[1] = 1
    skills: dict[str, tuple[str, str]]


def write_snapshot(run: Path, skills: Iterable[Skill]) -> str:
    """Stores a library in a run's folder, and returns its hash."""
    stored = {s.name: (_keep(run, s.text, "md"), _keep(run, s.evidence.model_dump_json(), "json")) for s in skills}
    snapshot = _Snapshot(skills=stored)
    name = snapshot.digest()[:_NAME_LENGTH]
    write_file(run / "snapshots" / f"{name}.json", snapshot.model_dump_json(indent=1))
    return name


def read_snapshot(run: Path, name: str) -> list[Skill]:
    """Returns the skills of one of a run's snapshots, whose code was checked when they entered it."""
    files = {file.stem: file for file in sorted(run.glob("snapshots/*.json"))}
    if name.lower() not in files:
        raise UnknownNameError.among(f"snapshot of {run}", name, files)
    skills = []
    for text, evidence in read_stored(files[name.lower()], _Snapshot).skills.values():
        file = _part(run, text, "md")
        skills.append(skim_skill(file.read_bytes().decode(), file, read_stored(_part(run, evidence, "json"), Evidence)))
    return skills


def is_in_a_snapshot(run: Path, text: str) -> bool:
    """Whether a run's library has ever held this SKILL.md."""
    return _part(run, content_hash(text), "md").exists()


def _part(run: Path, name: str, suffix: str) -> Path:
    return run / "snapshots" / "parts" / f"{name}.{suffix}"


def _keep(run: Path, content: str, suffix: str) -> str:
    name = content_hash(content)
    if not _part(run, name, suffix).exists():
        write_file(_part(run, name, suffix), content)
    return name
