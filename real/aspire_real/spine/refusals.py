"""What the safe runner will not start. It reads words and files, and runs nothing."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from aspire.files import MAX_FILE_BYTES
from aspire_real.spine.scripts import beginning, is_system, located, scripts_of, unquoted, words_of

_PROGRAMS = {
    "needs root": "sudo sudoedit su doas pkexec runuser systemctl",
    "manages packages": "apt apt-get aptitude dpkg snap yum dnf pacman zypper rosdep brew npm easy_install ensurepip",
    "installs packages": "uvx --with",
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
    r"env": r"-[a-z]*[SC].*|--(s|ch).*",
    r"[gmn]?awk|watch|ssh": r".*",
}
# Source code has variables such as `su` and `kill`, so in a script only what cannot be innocent counts.
_IN_SCRIPTS = re.compile(
    r"\b(sudo|doas|pkexec|su\s+(-c|root)|apt-get|aptitude|dpkg|l?ch(mod|own)|chgrp|pkill|killall|rmtree)\b"
    r"|\b(apt|pipx?[\d.]*|conda|(micro)?mamba|uv|poetry|npm|brew|snap|yum|dnf|rosdep)(\s+-\S+( +[^\s-]\S*)?){0,6}"
    r"\s+((un)?install|remove|purge|add|update|upgrade|sync|create|run +--with)\b"
    r"|(^|[;&|`]|\$\(|\b(then|do|else|exec) |\b(system|run|call|Popen)\()[ \t]*(/\S*/)?"
    r"(su|kill|fuser|systemctl|pacman|zypper|shred|setfacl|chattr) +[-\w/$%]|\bfind\b.{0,200} -delete\b"
    r"|\brm(\s+\S+){0,4}?\s+(-[a-z]*r|--recursive)"
    r"|(?<![\w.-])/+(\./+)*etc\b|\.\./+etc\b",
    re.IGNORECASE | re.MULTILINE,
)


def refusal(command: Sequence[str], root: Path) -> str | None:
    """Returns why a command may not run in a folder, or None."""
    words = words_of(command)
    for word, following in zip(words, [*words[1:], ""], strict=False):
        path = located(word, root)
        for name in (Path(word).name.lower(), *_aliases(path)):
            if name in _REASONS:
                return f"`{name}` {_REASONS[name]}"
            if _INSTALLERS.fullmatch(name.removesuffix(".__main__")) and following not in _HARMLESS_VERBS:
                return f"`{name}` manages packages"
        for spelling in (path, root / re.sub(r"^-\w", "", word)):
            if any(Path(f(spelling)).is_relative_to("/etc") for f in (os.path.normpath, os.path.realpath)):
                return f"`{word}` is in /etc"
    for index, path in enumerate(located(word, root) for word in command):
        for program, flag in _INLINE_FLAGS.items():
            is_it = any(re.fullmatch(program, name) for name in (path.name, Path(os.path.realpath(path)).name))
            if is_it and any(re.fullmatch(flag, word, re.DOTALL) for word in _options(command[index + 1 :], flag)):
                return f"`{path.name}` is given words that could hide what it runs. Put them in a script"
    for path, content in scripts_of(command, root).items():
        if len(content) > MAX_FILE_BYTES:
            return f"{path.name} is too large to be read beforehand"
        if reason := text_refusal(content.decode(errors="replace")):
            return f"{path.name} is a script, and {reason}"
    return None


def text_refusal(text: str) -> str | None:
    """Returns why a script may not run, or None."""
    code = "\n".join(line for line in text.replace("\\\n", "").splitlines() if not line.lstrip().startswith("#"))
    joined = re.sub(r"""["']\s*\+\s*["']""", "", code)
    found = _IN_SCRIPTS.search(re.sub(r"[,\[\]]", " ", unquoted(joined)))
    return f"it holds `{' '.join(found[0].split())}`" if found else None


def _options(words: Sequence[str], flag: str) -> Iterator[str]:
    """Yields what an interpreter reads itself. What follows its script is the script's."""
    for before, word in zip(["", *words], words, strict=False):
        is_a_value = before.startswith("-") and not re.fullmatch("-[BEISsuex]+", before)
        if flag != ".*" and word.endswith((".py", ".sh", ".bash")) and not (word.startswith("-") or is_a_value):
            return
        yield word


def _aliases(path: Path) -> Iterator[str]:
    """Yields the names of the program that a link leads to, or that a file is a copy of."""
    if os.path.isfile(path) and os.access(path, os.X_OK):  # noqa: PTH113  (It takes names of any length.)
        yield (real := Path(os.path.realpath(path))).name.lower()
        if not is_system(real) and b"\0" in beginning(real)[:1000]:
            yield from (n for n in _REASONS if (own := shutil.which(n)) and filecmp.cmp(real, own, shallow=False))
