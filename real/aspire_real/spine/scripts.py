"""Finds the scripts that a command would run: those that it names, and those that they name or import."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aspire.files import MAX_FILE_BYTES

_SYSTEM = ("/usr", "/bin", "/sbin", "/opt/ros", sys.prefix, sys.base_prefix)
_SOME_FOLDER = re.compile(r"\$(?:\w+|\{[^}\n]*\}|\([^)\n]*\))/")
_NAMED = re.compile(
    r"(?<![\w./-])([\w./-]+\.(?:sh|bash|py)\b|\./[\w./-]+)|\b(?:(?:ba)?sh|source|python[\d.]*) +([\w./-]+)"
)
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from\s+([\w.]+)\s+)?import\s+([\w., ]+)| -m +([\w.]+)")


def unquoted(text: str) -> str:
    """Drops what a shell would drop from a word."""
    return re.sub(r"""["'\\]""", "", text)


def words_of(command: Sequence[str]) -> list[str]:
    """Splits a command's arguments wherever a wrapper might."""
    return [word for argument in command for word in re.split(r"[\s;&|()<>`=,{}$]+", unquoted(argument)) if word]


def located(word: str, root: Path) -> Path:
    """Returns the file that a word names, in the folder or else on the PATH."""
    found = "/" not in word and not os.path.lexists(root / word) and shutil.which(word)
    return Path(found) if found else root / word


def is_system(path: Path) -> bool:
    """Whether a file belongs to the computer's own programs."""
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


def beginning(path: Path) -> bytes:
    """Returns a file's bytes, up to one past the limit, or none if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(MAX_FILE_BYTES + 1)
    return b""


def scripts_of(command: Sequence[str], root: Path) -> dict[Path, bytes]:
    """Returns the `beginning` of each. A place at which a new file would be run is there too, with no bytes."""
    words, found = words_of(command), dict[Path, bytes]()
    paths = [located(word, root) for word in (*command, *words)]
    paths += [root / name for word in words for name in _files_of(word)]
    while paths:
        path = Path(os.path.realpath(paths.pop()))
        if path in found or (is_system(path) and not path.is_relative_to(root)):
            continue
        if b"\0" not in (content := beginning(path))[:1000]:
            found[path] = content
            names = set(_names_in(content.decode(errors="replace")))
            paths += [folder / name for name in names for folder in {root, path.parent}]
    return found


def _names_in(text: str) -> Iterator[str]:
    text = unquoted(_SOME_FOLDER.sub("", text.replace('"', "")))
    for name in filter(None, (name for names in _NAMED.findall(text) for name in names)):
        yield from (name, name.lstrip("/"))
    for package, members, module in _IMPORT.findall(text):
        for name in (package, module, *(f"{package}.{member}" for member in re.findall(r"[\w.]+", members))):
            yield from _files_of(name)


def _files_of(module: str) -> list[str]:
    stem = module.strip(".").replace(".", "/")
    return [f"{stem}{end}" for end in (".py", "/__init__.py", "/__main__.py")] if stem else []
