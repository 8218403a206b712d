"""All that passed between an agent and its job, in a file that only grows."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, JsonValue, TypeAdapter, ValidationError

from aspire.contracts.errors import InputError, explain
from aspire.contracts.trials import Model
from aspire.evaluation.ledger import Spending
from aspire.files import content_hash, write_file

FILE = "transcript.jsonl"


class _Entry(Model):
    """Branch 0 is the job's own conversation. The others each go on from its end, side by side."""

    format_version: Literal[1] = 1
    branch: int = 0


class Setup(_Entry):
    """What begins every request to a model."""

    kind: Literal["setup"] = "setup"
    system: str
    tools: list[dict[str, JsonValue]]


class Prompt(_Entry):
    """Words for the agent. A `fresh` one begins a conversation. An `attached` agent was not started by us."""

    kind: Literal["prompt"] = "prompt"
    text: str
    fresh: bool = False
    attached: bool = False


class Reply(_Entry):
    """A model's whole message. `refusal` is the service's explanation of one."""

    kind: Literal["reply"] = "reply"
    content: list[dict[str, JsonValue]]
    stop_reason: str
    refusal: str | None = None
    spending: Spending


class Called(_Entry):
    """A tool call and its answer. The pictures are files beside the transcript."""

    kind: Literal["call"] = "call"
    id: str = ""
    tool: str
    arguments: JsonValue
    text: str
    pictures: list[str] = []
    is_error: bool = False


class Ended(_Entry):
    """The agent was stopped, or stopped without calling `finish`."""

    kind: Literal["end"] = "end"
    reason: str


Entry = Setup | Prompt | Reply | Called | Ended
_LINE: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])


class Transcript:
    """The transcript in a job's folder. A last line that was cut short is ignored, and then overwritten."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: list[Entry] = []
        self._file = folder / FILE
        self._lock = threading.Lock()
        stored = self._file.read_bytes() if self._file.exists() else b""
        self._length = stored.rfind(b"\n") + 1
        for number, line in enumerate(stored[: self._length].splitlines(), 1):
            try:
                self.entries.append(_LINE.validate_json(line))
            except ValidationError as error:
                raise InputError(
                    f"{self._file}, line {number} is damaged, or comes from a newer version: {explain(error)}."
                ) from None

    def add(self, entry: Entry) -> None:
        line = f"{entry.model_dump_json()}\n".encode()
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._lock, self._file.open("ab") as file:
            file.truncate(self._length)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())  # A reply has been paid for.
            self._length += len(line)
            self.entries.append(entry)

    def keep_picture(self, content: bytes, suffix: str) -> str:
        """Stores a picture, and returns its name."""
        write_file(self.folder / (name := f"{content_hash(content)}.{suffix}"), content)
        return name

    def picture(self, name: str) -> bytes:
        return (self.folder / Path(name).name).read_bytes()


def read_aloud(folder: Path) -> Iterator[str]:
    """Yields a stored job as text, without what begins every request."""
    if not (folder / FILE).is_file():
        example = next(folder.glob(f"jobs/*/{FILE}"), None)
        raise InputError(
            f"{folder} holds no {FILE}. Give one job's folder, {example.parent if example else 'RUN/jobs/NAME'}."
        )
    for entry in Transcript(folder).entries:
        where = f"=== {entry.kind}{f', branch {entry.branch}' * bool(entry.branch)}"
        match entry:
            case Prompt():
                yield f"{where}\n{entry.text}"
            case Reply():
                words = (str(block.get("text") or block.get("thinking") or "") for block in entry.content)
                yield "\n".join([f"{where}: {entry.stop_reason}, {entry.spending}", *filter(None, words)])
            case Called():
                given = entry.arguments if isinstance(entry.arguments, dict) else {"arguments": entry.arguments}
                yield "\n".join([f"{where}: {entry.tool}", *(f"{name}: {value}" for name, value in given.items())])
                yield f"--- {'refused' if entry.is_error else 'answer'}\n{entry.text}"
                yield from (f"Picture: {folder / name}" for name in entry.pictures)
            case Ended():
                yield f"{where}: {entry.reason}"
