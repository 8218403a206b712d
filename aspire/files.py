"""Reading users' files, writing ours safely, and finding the data that ships with the package."""

import fcntl
import hashlib
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from aspire.contracts.errors import AspireError, InputError, explain

MAX_FILE_BYTES = 1_000_000
_MAX_VALUES = 100_000
_OTHER_BASE = re.compile(r"[-+]?0[0-9_]+|[^:]*:.*")


def shipped(folder: str) -> Path:
    """Returns the shipped `skills`, `configs`, `fault_scenarios` or `docs` folder, in a checkout or in a wheel."""
    package = Path(__file__).parent
    return (package / "data" if (package / "data").is_dir() else package.parent) / folder


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    """Reads a user's UTF-8 file, with or without a byte-order mark and whatever its line endings."""
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_stored[Stored: BaseModel](path: Path, kind: type[Stored]) -> Stored:
    """Reads one of our own JSON files."""
    try:
        return kind.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or comes from a newer version: {explain(error)}.") from None


class _Loader(yaml.SafeLoader):
    """Spares users YAML's surprises: a lost repeat of a key, 051 as 41, 1:30 as 90, and aliases without end."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._values = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        before, is_alias, mark = self._values, self.check_event(yaml.AliasEvent), self.get_mark()
        node = super().compose_node(parent, index)
        self._values += self._sizes.get(node, _MAX_VALUES) if is_alias else 1
        self._sizes[node] = self._values - before
        if self._values > _MAX_VALUES:
            raise yaml.MarkedYAMLError(problem=f"it has over the limit of {_MAX_VALUES:,} values", problem_mark=mark)
        return node

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if node.tag.endswith((":int", ":float")) and _OTHER_BASE.fullmatch(node.value):
            node.tag = self.DEFAULT_SCALAR_TAG  # A field that wants a number reads this text as a decimal one.
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return node


def parse_mapping(text: str, origin: object) -> dict[str, Any]:
    """Parses YAML that must be a mapping. `origin` names the file in errors."""
    try:
        content = yaml.load(with_plain_spaces(text), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{origin}, line {line}: not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{origin}, from line 1: not valid YAML: {error}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{origin}, from line 1: it must hold `key: value` lines.")
    return content or {}


def with_plain_spaces(text: str) -> str:
    """Text from a web page often has non-breaking spaces, which look like plain ones but are letters to YAML."""
    return text.replace("\u00a0", " ")


def read_mapping(file: Path) -> dict[str, Any]:
    """Reads a user's YAML file."""
    return parse_mapping(read_text(file), file)


def read_model[Stored: BaseModel](file: Path, kind: type[Stored]) -> Stored:
    """Reads and checks a user's YAML file."""
    try:
        return kind.model_validate(read_mapping(file))
    except ValidationError as error:
        raise InputError(f"{file}: {explain(error)}.") from None


def content_hash(content: str | bytes) -> str:
    """Returns a short name for a text or a file's bytes."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:20]


def make_results_folder(folder: Path) -> None:
    """Makes sure that a folder which the user chose exists and can be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot use {folder} for results: {error.strerror}.") from None


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Makes a results folder, and keeps other commands out of it. The hold ends with the process, however that ends."""
    make_results_folder(folder)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AspireError(
                f"Another aspire command is working in {folder}. Wait for it, or choose another --out."
            ) from None
        yield


def write_file(path: Path, content: str | bytes) -> None:
    """Writes a file so that a reader sees the old content or the new, and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Publishes a folder whole, in place of any that is there. It may be two levels deep.

    This bounds a cluster's speed, hence the plain system calls.
    """
    draft = _draft_of(folder)
    try:
        draft.mkdir(parents=True)
        for inner in {name.partition("/")[0] for name in files if "/" in name}:
            os.mkdir(f"{draft}/{inner}")  # noqa: PTH102
        for name, content in files.items():
            _create(f"{draft}/{name}", content)
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise


def _create(path: str, content: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)  # `open` makes twice as many system calls.
    try:
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}")
