"""Reading users' files, writing ours safely, and finding the data that ships with the package."""

import hashlib
import shutil
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from aspire.contracts.errors import InputError, explain

MAX_FILE_BYTES = 1_000_000

Stored = TypeVar("Stored", bound=BaseModel)


def shipped(folder: str) -> Path:
    """Returns the shipped `skills`, `configs` or `docs` folder, in a checkout or in an installed wheel."""
    package = Path(__file__).parent
    return (package / "data" if (package / "data").is_dir() else package.parent) / folder


def read_text(path: Path) -> str:
    """Reads a user's UTF-8 file, with or without a byte-order mark and whatever its line endings."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_stored(path: Path, kind: type[Stored]) -> Stored:
    """Reads one of our own JSON files."""
    try:
        return kind.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or comes from a newer version: {explain(error)}.") from None


def parse_mapping(text: str, origin: object) -> dict[str, Any]:
    """Parses YAML that must be a mapping. `origin` names the file in errors."""
    try:
        content = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{origin}, line {line}: not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{origin}, from line 1: not valid YAML: {error}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{origin}, from line 1: it must hold `key: value` lines.")
    return content or {}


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


def write_file(path: Path, content: str | bytes) -> None:
    """Writes a file so that a reader sees the old content or the new, and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{threading.get_native_id()}")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Publishes a folder whole, in place of any that is there."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
