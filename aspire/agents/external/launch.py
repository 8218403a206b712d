"""Starts a coding agent for one job, and reads what it says that it has spent."""

import json
import subprocess
import tempfile
import time
from contextlib import suppress

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt

from aspire.agents.digests import clipped
from aspire.agents.external.confinement import Confinement
from aspire.agents.external.counter import Counter
from aspire.agents.external.tools import note_spending
from aspire.contracts.errors import EngineError
from aspire.evaluation.ledger import Spending
from aspire.files import write_file

_POLL_S = 0.05
_FAREWELL_S = 120  # After `finish`, an agent still writes its last words and its usage.
_KEPT_BYTES = 10_000_000
_SHORTEST_SECRET = 8


class _Usage(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    cached_input_tokens: NonNegativeInt = 0  # Where an agent counts these, they are part of `input_tokens`.


class _Report(BaseModel):
    usage: _Usage
    total_cost_usd: NonNegativeFloat = Field(0, allow_inf_nan=False)


def launch(confinement: Confinement, counter: Counter) -> None:
    """Runs the agent until it exits. One that calls no tool has failed to start, and its job stays open."""
    desk, workplace = counter.desk, counter.desk.workplace
    timeout_s = workplace.config.external.timeout_s
    deadline = time.monotonic() + timeout_s
    entries_before = len(desk.transcript.entries)
    with (counter.folder / "BRIEF.md").open("rb") as brief, tempfile.TemporaryFile() as output:
        command = confinement.command(counter.folder)
        process = subprocess.Popen(command, stdin=brief, stdout=output, stderr=output, env=confinement.environment)
        try:
            while process.poll() is None and time.monotonic() < deadline and not counter.failure:
                workplace.pause(_POLL_S)
                if counter.over.is_set():
                    deadline = min(deadline, time.monotonic() + _FAREWELL_S)
            status = process.poll()
        finally:
            process.kill()
            process.wait()
        output.seek(max(output.seek(0, 2) - _KEPT_BYTES, 0))
        said = output.read().decode(errors="replace")
    for name, secret in confinement.passed.items():
        said = said.replace(secret, f"${name}") if len(secret) >= _SHORTEST_SECRET else said
    write_file(desk.transcript.folder / "output.txt", said)
    if spending := reported_spending(said):
        note_spending(desk, spending)
    if desk.finished or counter.failure:
        return
    if len(desk.transcript.entries) == entries_before:
        raise EngineError(
            f"`external.command` called no tool, and ended with status {status}: {clipped(said.strip(), 1000)}"
        )
    desk.end(
        f"The agent was stopped after {timeout_s:g} s."
        if status is None
        else f"The agent exited with status {status}, without `finish`."
    )


def reported_spending(output: str) -> Spending | None:
    """Reads the last line of JSON that has a `usage`."""
    for line in reversed(output.splitlines()):
        with suppress(ValueError, RecursionError):
            report = _Report.model_validate(json.loads(line))
            usage = report.usage
            return Spending(
                input_tokens=max(usage.input_tokens - usage.cached_input_tokens, 0),
                cache_write_tokens=usage.cache_creation_input_tokens or 0,
                cache_read_tokens=usage.cache_read_input_tokens or usage.cached_input_tokens,
                output_tokens=usage.output_tokens,
                dollars=report.total_cost_usd,
            )
    return None
