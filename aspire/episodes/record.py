"""The stored form of an episode."""

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np
from pydantic import JsonValue

from aspire.contracts.errors import ErrorCode, InputError
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import Conditions, Judgement, Model, Program, Track
from aspire.files import read_stored
from aspire.sandbox.ending import PROGRAM_FILE, Stack, TerminationReason
from aspire.stopwatch import Account


class Call(Model):
    """One tool call.

    Attributes:
        line: The line of the program that made it, directly or through skills.
        skills: The skills that it was made in, outermost first.
        result: None if the call raised.
        ticks: The ticks used before it and after it.
        gripper_positions: The openings after it, if it moved the robot.
        backends: The back end that ran for each name asked for, by kind.
        masks: The names of the masks that it found, best first.
        repeats: For a loop of `step` calls, how many there were. The arguments are those of the first.
    """

    tool: str
    line: int | None
    skills: tuple[str, ...]
    arguments: dict[str, JsonValue]
    result: JsonValue
    error_code: ErrorCode | None
    error: str | None
    ticks: tuple[int, int]
    gripper_positions: dict[str, float] | None
    backends: dict[str, dict[str, str]]
    masks: tuple[str, ...]
    repeats: int
    seconds: float


class Failure(StrEnum):
    """The kinds of failure by which episodes are grouped."""

    NOTHING_FOUND = "nothing_found"
    UNREACHABLE = "unreachable"
    STALLED = "stalled"
    CLOSED_ON_NOTHING = "closed_on_nothing"
    DROPPED = "dropped"
    OUT_OF_TICKS = "out_of_ticks"
    PROGRAM_ERROR = "program_error"
    GOAL_MISSED = "goal_missed"
    SAFETY_STOP = "safety_stop"
    UNCERTAIN = "uncertain"


class Diagnosis(Model):
    """The first thing that went wrong. `call` is an index into the trace, and `skill` the one the program called."""

    failure: Failure
    summary: str
    call: int | None = None
    line: int | None = None
    skill: str | None = None


class Outcome(Model):
    """How an episode went. Equal trials in equal environments have equal outcomes."""

    format_version: Literal[1] = 1
    task: str
    seed: int
    track: Track
    perception: str
    task_success: bool
    program_ok: bool
    termination_reason: TerminationReason
    error: str | None
    line: int | None
    ticks: int
    result: JsonValue
    skills_used: tuple[str, ...]
    diagnosis: Diagnosis | None
    verdict: Judgement | None = None  # The operator's, on a real robot.


class RunInfo(Model):
    """What was run and on what, which back ends really ran, and what used the time."""

    format_version: Literal[1] = 1
    task: str
    instruction: str
    seed: int
    conditions: Conditions
    tick_limit: int
    environment: dict[str, str]
    backends: dict[str, dict[str, str]]
    seconds: float
    seconds_by_use: dict[Account, float]


class Manifest(Model):
    """The `bytes` and the `sha256` of each other file of a record."""

    format_version: Literal[1] = 1
    files: dict[str, dict[str, int | str]]


@dataclass(frozen=True)
class Record:
    """An episode's files. A worker returns them, so that only the driver needs the results folder."""

    outcome: Outcome
    files: Mapping[str, bytes]


def rounded_json(content: object) -> str:
    """Returns a value of a trace on one line, with its numbers to a tenth of a millimetre."""
    rounded = json.loads(json.dumps(content), parse_float=lambda number: round(float(number), 4))
    return json.dumps(rounded, ensure_ascii=False)


def line_of(stack: Stack) -> int | None:
    """Returns the innermost line of the program itself."""
    return next((line for file, line in reversed(stack) if file == PROGRAM_FILE), None)


def skills_in(stack: Stack) -> tuple[str, ...]:
    """Returns the skills on a stack, outermost first."""
    return tuple(dict.fromkeys(PurePosixPath(file).stem for file, _ in stack if file != PROGRAM_FILE))


def assemble(
    info: RunInfo,
    program: Program,
    outcome: Outcome,
    calls: Sequence[Call],
    trace_files: Mapping[str, bytes],
    recording: Recording,
) -> Record:
    """Lays out an episode's files, with a manifest of their sizes and hashes."""
    states = io.BytesIO()
    # Commands keep every bit, so that they reproduce the episode. States are for pictures.
    np.savez_compressed(states, allow_pickle=False, **{**recording, "qpos": recording["qpos"].astype(np.float32)})
    files = {
        "run.json": info.model_dump_json(indent=1).encode(),
        "outcome.json": outcome.model_dump_json(indent=1).encode(),
        f"source/{PROGRAM_FILE}": program.source.encode(),
        "source/skills.json": json.dumps(program.skills, indent=1).encode(),
        "trace/calls.jsonl": "".join(f"{call.model_dump_json()}\n" for call in calls).encode(),
        **{f"trace/{name}": content for name, content in trace_files.items()},
        "episode/states.npz": states.getvalue(),
    }
    manifest = Manifest(files={name: _listing(content) for name, content in files.items()})
    return Record(outcome, files | {"manifest.json": manifest.model_dump_json(indent=1).encode()})


def _listing(content: bytes) -> dict[str, int | str]:
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def check_record(folder: Path) -> None:
    """Raises `InputError` unless a folder holds an episode's record, with every file as it was written."""
    if not (folder / "manifest.json").is_file():
        example = next(folder.glob("episodes/*/*/*/manifest.json"), None)
        hint = f"such as {example.parent}" if example else "which `aspire run` and `aspire eval --json` print"
        raise InputError(f"{folder} is no episode's record. Give one episode's folder, {hint}.")
    for name, listed in read_stored(folder / "manifest.json", Manifest).files.items():
        if not (folder / name).is_file() or _listing((folder / name).read_bytes()) != listed:
            raise InputError(f"{folder / name} is missing, or has changed since it was recorded.")


def read_info(folder: Path) -> RunInfo:
    """Returns what a stored episode ran, and on what."""
    return read_stored(folder / "run.json", RunInfo)


def read_outcome(folder: Path) -> Outcome:
    """Returns how a stored episode went."""
    return read_stored(folder / "outcome.json", Outcome)


def read_program(folder: Path) -> Program:
    """Returns the program of a stored episode, with its skills."""
    skills = json.loads((folder / "source/skills.json").read_bytes())
    return Program(source=(folder / "source" / PROGRAM_FILE).read_text(encoding="utf-8"), skills=skills)


def read_calls(folder: Path) -> list[Call]:
    """Returns the trace of a stored episode."""
    return [Call.model_validate_json(line) for line in (folder / "trace/calls.jsonl").read_bytes().splitlines()]


def read_output(folder: Path) -> str:
    """Returns what the program of a stored episode printed."""
    return (folder / "trace/output.txt").read_text(encoding="utf-8")


def recording_of(record: Record) -> Recording:
    """Returns the commands and states of an episode that has not been stored."""
    return dict(np.load(io.BytesIO(record.files["episode/states.npz"])))


def read_recording(folder: Path) -> Recording:
    """Returns the commands and states of a stored episode."""
    with np.load(folder / "episode/states.npz") as arrays:
        return dict(arrays)
