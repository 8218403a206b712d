"""What has happened to one robot, in files that only grow."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from aspire_real.spine.findings import Finding
from aspire_real.spine.profile import Stored


class Validation(Stored):
    """The readiness checks and, if they pass, live teleoperation.

    Attributes:
        state: A hash of the profile, the workspace and all that the case had changed.
        measured: What was seen of each required part.
    """

    id: str
    case: str
    state: str
    passed: bool
    findings: list[Finding]
    measured: dict[str, str]


class FailureMode(Stored):
    """A finding that went away with a remedy, in a case that was resolved."""

    case: str
    probe: str
    finding: str
    remedy: str


class Incident(Stored):
    """A closed case. Only a `resolved` one names a `validation`. `probes` counts read-only probes and checks."""

    case: str
    status: Literal["resolved", "diagnosed"]
    validation: str | None
    found: list[str]
    remaining: list[str]
    edits: list[str]
    instructions: list[str]
    probes: int
    questions: int
    notes: str = ""


class Log[Line: Stored]:
    """A JSONL file. A line that is torn or damaged is passed over, and stays."""

    def __init__(self, file: Path, kind: type[Line]) -> None:
        self._file, self._kind = file, kind

    def add(self, entry: Line) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._file.open("a+b") as file:
            is_torn = file.tell() > 0 and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
            file.write(b"\n" * is_torn + f"{entry.model_dump_json()}\n".encode())
            file.flush()
            os.fsync(file.fileno())

    def read(self) -> list[Line]:
        entries = []
        for line in self._file.read_text("utf-8-sig", "replace").split("\n") if self._file.exists() else ():
            with suppress(ValidationError):
                entries.append(self._kind.model_validate_json(line))
        return entries


class Memory:
    """The three logs in a profile's folder."""

    def __init__(self, profile: Path) -> None:
        self.incidents = Log(profile / "memory/incidents.jsonl", Incident)
        self.failure_modes = Log(profile / "memory/failure_modes.jsonl", FailureMode)
        self.validations = Log(profile / "memory/validations.jsonl", Validation)
