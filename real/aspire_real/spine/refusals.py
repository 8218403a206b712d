"""What the safe runner will not start. It reads words and files, and runs nothing."""

import filecmp
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aspire.files import MAX_FILE_BYTES

_PROGRAMS = {
    "needs root": "sudo sudoedit su doas pkexec runuser systemctl",
    "manages packages": "apt apt-get aptitude dpkg snap yum dnf pacman zypper rosdep brew npm easy_install ensurepip",
    "deletes files": "rm shred -delete",
    "changes permissions": "chmod chown chgrp setfacl chattr",
    "ends other processes": "kill pkill killall fuser",
    "runs commands that cannot be read beforehand": "xargs eval -exec -execdir",
}
_REASONS = {name: reason for reason, names in _PROGRAMS.items() for name in names.split()}
_INSTALLERS = re.compile(r"(-m)?(pipx?|conda|mamba|micromamba|uv|poetry)[\d.]*")
_HARMLESS_VERBS = ("run", "list", "show", "check", "freeze", "info")
_INLINE_FLAGS = {
    r"(ba|da|z|k|c|tc|fi|a)?sh|script|flock": r"-[a-z]*c.*|--command.*",
    r"(python|pypy)[\d.]*": r"-[a-zA-Z]*c.*",
    r"perl[\d.]*|ruby|node|php|lua": r"-[a-zA-Z]*[eEpr].*|--eval.*",
    r"env": r"-[a-z]*S.*|--s.*",
    r"[gmn]?awk|watch|ssh": r".*",
}
# Source code has variables such as `su` and `kill`, so in a script only what cannot be innocent counts.
_IN_SCRIPTS = re.compile(
    r"\b(sudo|doas|pkexec|su\s+(-c|root)|apt-get|aptitude|dpkg|l?ch(mod|own)|chgrp|pkill|killall|rmtree)\b"
    r"|\b(apt|pipx?[\d.]*|conda|(micro)?mamba|uv|npm|snap|yum|dnf|rosdep)(\s+-\S+)*\s+(un)?(install|remove|purge|add)\b"
    r"|\brm(\s+\S+){0,4}?\s+(-[a-z]*r|--recursive)"
    r"|(?<![\w.-])/+(\./+)*etc\b|\.\./+etc\b",
    re.IGNORECASE,
)
_SYSTEM = ("/usr", "/bin", "/sbin", "/opt/ros", sys.prefix, sys.base_prefix)


def refusal(command: Sequence[str], root: Path) -> str | None:
    """Returns why a command may not run in a folder, or None."""
    words = [word for argument in command for word in re.split(r"[\s;&|()<>`=,{}$]+", _unquoted(argument)) if word]
    paths = [_located(word, root) for word in (*command, *words)]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        path = _located(word, root)
        for name in (Path(word).name.lower(), *_aliases(path)):
            if name in _REASONS:
                return f"`{name}` {_REASONS[name]}"
            if _INSTALLERS.fullmatch(name.removesuffix(".__main__")) and following not in _HARMLESS_VERBS:
                return f"`{name}` manages packages"
        for spelling in (path, root / re.sub(r"^-\w", "", word)):
            if any(Path(f(spelling)).is_relative_to("/etc") for f in (os.path.normpath, os.path.realpath)):
                return f"`{word}` is in /etc"
    for index, path in enumerate(paths[: len(command)]):
        for program, flag in _INLINE_FLAGS.items():
            is_it = any(re.fullmatch(program, name) for name in (path.name, Path(os.path.realpath(path)).name))
            if is_it and any(re.fullmatch(flag, word, re.DOTALL) for word in _options(command[index + 1 :], flag)):
                return f"`{path.name}` is given code, which could hide anything. Put it in a script"
    modules = [root / f"{word.replace('.', '/')}.py" for word in words]
    return _script_refusal([*paths, *modules], root)


def text_refusal(text: str) -> str | None:
    """Returns why a script may not run, or None."""
    code = "\n".join(line for line in text.replace("\\\n", "").splitlines() if not line.lstrip().startswith("#"))
    joined = re.sub(r"""["']\s*\+\s*["']""", "", code)
    found = _IN_SCRIPTS.search(re.sub(r"[,\[\]]", " ", _unquoted(joined)))
    return f"it holds `{' '.join(found[0].split())}`" if found else None


def _unquoted(text: str) -> str:
    return re.sub(r"""["'\\]""", "", text)


def _options(words: Sequence[str], flag: str) -> Iterator[str]:
    """Yields what an interpreter reads itself. What follows its script is the script's."""
    for before, word in zip(["", *words], words, strict=False):
        is_a_value = before.startswith("-") and not re.fullmatch("-[BEISsuex]+", before)
        if flag != ".*" and word.endswith((".py", ".sh", ".bash")) and not (word.startswith("-") or is_a_value):
            return
        yield word


def _located(word: str, root: Path) -> Path:
    found = "/" not in word and not os.path.lexists(root / word) and shutil.which(word)
    return Path(found) if found else root / word


def _aliases(path: Path) -> Iterator[str]:
    """Yields the names of the program that a link leads to, or that a file is a copy of."""
    if os.path.isfile(path) and os.access(path, os.X_OK):  # noqa: PTH113  (It takes names of any length.)
        yield (real := Path(os.path.realpath(path))).name.lower()
        if not any(real.is_relative_to(folder) for folder in _SYSTEM) and b"\0" in _beginning(real)[:1000]:
            yield from (n for n in _REASONS if (own := shutil.which(n)) and filecmp.cmp(real, own, shallow=False))


def _beginning(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)
    return b""


def _script_refusal(paths: list[Path], root: Path) -> str | None:
    """Reads the scripts that a command names, and those that they name or import."""
    read: set[Path] = set()
    while paths:
        path = Path(os.path.realpath(paths.pop()))
        is_system = not path.is_relative_to(root) and any(path.is_relative_to(folder) for folder in _SYSTEM)
        if path in read or is_system or not os.path.isfile(path):  # noqa: PTH113
            continue
        read.add(path)
        if b"\0" in (content := _beginning(path))[:1000]:
            continue
        if len(content) > MAX_FILE_BYTES:
            return f"{path.name} is too large to be read beforehand"
        if reason := text_refusal(text := content.decode(errors="replace")):
            return f"{path.name} is a script, and {reason}"
        names = set(re.findall(r"[\w./-]+\.(?:sh|bash|py)\b|\./[\w./-]+", text))
        for package, members in re.findall(r"(?m)(?:^|[;:])[ \t]*(?:from\s+([\w.]+)\s+)?import\s+([\w., ]+)", text):
            imported = [package, *(f"{package}.{member}" for member in re.findall(r"[\w.]+", members))]
            names |= {f"{m.strip('.').replace('.', '/')}{end}" for m in imported for end in (".py", "/__init__.py")}
        paths += [folder / name.lstrip("/") for name in names for folder in {root, path.parent}]
    return None
