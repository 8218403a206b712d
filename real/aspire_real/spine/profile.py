"""A profile's folder, and the seal over it."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model
from aspire.files import content_hash, read_stored, write_file
from aspire_real.spine.facts import CATEGORIES, Fact, Knowledge, category_of

SEAL = "seal.json"
_SEALED = ("manifest", *CATEGORIES, "contract", "manuals", "doctor")


class Stored(Model):
    """A file, or a line of one."""

    format_version: Literal[1] = 1


class Manifest(Stored):
    """`sources` have their hashes, and `facts` are counted by category."""

    robot: str
    workspace: Path
    sources: dict[str, str]
    facts: dict[str, int]
    teleoperation: str


class Contract(Stored):
    """The text of a known-good workspace's files, without secrets. It is empty if there was no such workspace."""

    files: dict[str, str] = {}


class Manuals(Stored):
    """The pages of each manual."""

    pages: dict[str, list[str]] = {}


class Checkup(Stored):
    """The profile doctor's report. A profile with errors is not sealed."""

    errors: list[str]
    warnings: list[str]


class _Facts(Stored):
    facts: list[Fact]


class _Seal(Stored):
    sha256: dict[str, str]


@dataclass(frozen=True)
class Profile:
    """A profile whose seal has been checked. `seal` names this state of it."""

    folder: Path
    manifest: Manifest
    facts: list[Fact]
    known: Knowledge
    contract: Contract
    seal: str

    @property
    def manuals(self) -> Manuals:
        return read_stored(self.folder / "manuals.json", Manuals)


def write_profile(
    folder: Path, manifest: Manifest, facts: Sequence[Fact], contract: Contract, manuals: Manuals, checkup: Checkup
) -> None:
    """Writes and seals a profile. The robot's memory stays, and the profile before goes to `earlier/`."""
    files: dict[str, Stored] = {"manifest": manifest, "contract": contract, "manuals": manuals, "doctor": checkup}
    files |= {name: _Facts(facts=[f for f in facts if category_of(f.id) == name]) for name in CATEGORIES}
    if (folder / SEAL).exists():  # It may hold the only known-good snapshot.
        earlier = folder / "earlier" / content_hash((folder / SEAL).read_bytes())
        for file in folder.glob("*.json"):
            write_file(earlier / file.name, file.read_bytes())
    for name, content in files.items():
        write_file(folder / f"{name}.json", content.model_dump_json(indent=1))
    write_file(folder / SEAL, _Seal(sha256=_hashes(folder)).model_dump_json(indent=1))


def load_profile(folder: Path) -> Profile:
    """Raises `InputError` unless every file is as it was sealed."""
    if not (folder / SEAL).is_file():
        raise InputError(f"{folder} holds no sealed profile. Build one with `aspire real profile`.")
    seal = read_stored(folder / SEAL, _Seal)
    if broken := [f"{name}.json" for name, found in _hashes(folder).items() if seal.sha256.get(name) != found]:
        raise InputError(
            f"The seal of {folder} is broken: {', '.join(broken)} changed or went missing. "
            "Put your changes in an answers file, and run `aspire real profile` again."
        )
    facts = [fact for name in CATEGORIES for fact in read_stored(folder / f"{name}.json", _Facts).facts]
    return Profile(
        folder,
        read_stored(folder / "manifest.json", Manifest),
        facts,
        accepted(facts),
        read_stored(folder / "contract.json", Contract),
        seal.digest(),
    )


def accepted(facts: Sequence[Fact]) -> Knowledge:
    """Returns the facts that are in use."""
    return Knowledge.of((fact.id, fact.value) for fact in facts if fact.status == "accepted")


def _hashes(folder: Path) -> dict[str, str]:
    """Of the text, so that a profile which git has checked out with other line endings is still sealed."""
    files = {name: folder / f"{name}.json" for name in _SEALED}
    texts = {name: file.read_text("utf-8-sig", "replace") if file.is_file() else "" for name, file in files.items()}
    return {name: sha256(text.encode()).hexdigest() for name, text in texts.items()}
