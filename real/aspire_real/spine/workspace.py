"""The lab's files. Nothing outside their folder is read or written, and every edit can be taken back."""

import difflib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from aspire.contracts.errors import InputError
from aspire.files import MAX_FILE_BYTES, content_hash, write_file
from aspire_real.spine.profile import SEAL, Stored
from aspire_real.spine.secrets import redacted

_MOST_FILES = 5000
_SUFFIXES = re.compile(r"\.(py|sh|bash|ya?ml|ini|cfg|conf|toml|json|xml|launch|urdf|xacro|txt|md|pth)", re.IGNORECASE)
_SKIPPED = re.compile(r"\..*|__pycache__|build|devel|install|logs?|results|node_modules|site-packages")


def plain(text: str) -> str:
    """Returns a file's text as it is stored and shown."""
    return redacted(text.removeprefix("\ufeff").replace("\r\n", "\n"))


def lines_of(text: str) -> list[str]:
    """Splits at line feeds only, and keeps them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


class Edit(Stored):
    """A file's whole text before and after a change. None stands for no file. `mode` is for one that comes back."""

    file: str
    before: str | None
    after: str | None
    reason: str
    mode: int | None = None

    @property
    def diff(self) -> str:
        before, after = (plain(text or "").split("\n") for text in (self.before, self.after))
        old, new = ("/dev/null" if text is None else self.file for text in (self.before, self.after))
        return "\n".join(difflib.unified_diff(before, after, old, new, n=2, lineterm=""))


class Workspace:
    """A folder of text files, named by their paths inside it."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"The workspace {root} is no folder.")
        self.root = root.resolve()

    def path(self, name: str) -> Path:
        """Refuses a name that leads outside, by whatever link, or into a hidden folder such as .git."""
        path = Path(os.path.realpath(self.root / name)) if "\0" not in name else self.root
        if self.root not in path.parents or any(part.startswith(".") for part in path.relative_to(self.root).parts):
            raise InputError(f"{name!r} is hidden, or is not a file inside the workspace.")
        return path

    def read(self, name: str) -> str | None:
        """Returns a file's exact text, or None if there is no such file."""
        if not os.path.lexists(path := self.path(name)):
            return None
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{name} is no file, or is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        try:
            return path.read_bytes().decode()
        except (UnicodeDecodeError, OSError):
            raise InputError(f"{name} cannot be read as UTF-8 text.") from None

    def texts(self) -> dict[str, str]:
        """Returns every source and settings file, as `plain` text."""
        found: dict[str, str] = {}
        for folder, inner, files in os.walk(self.root):
            inner[:] = sorted(n for n in inner if not (_SKIPPED.fullmatch(n) or Path(folder, n, SEAL).exists()))
            for path in (Path(folder, name) for name in sorted(files)):
                if _SUFFIXES.fullmatch(path.suffix) and not path.is_symlink():
                    name = path.relative_to(self.root).as_posix()
                    try:
                        found[name] = plain(self.read(name) or "")
                    except InputError:
                        continue
            if len(found) > _MOST_FILES:
                raise InputError(f"{self.root} has over {_MOST_FILES:,} source files. Name a folder further in.")
        return found

    def digest(self, names: Iterable[str]) -> str:
        """Returns a hash of some files, whatever they hold."""
        paths = ((name, self.root / name) for name in sorted(set(names)))
        return content_hash(str([(name, path.is_file() and content_hash(path.read_bytes())) for name, path in paths]))

    def apply(self, edit: Edit) -> None:
        """Refuses if somebody has changed the file since the edit was drafted."""
        if self.read(edit.file) != edit.before:
            raise InputError(f"{edit.file} has changed meanwhile, so it is left alone.")
        path = self.path(edit.file)
        try:
            if edit.after is None:
                path.unlink()
                return
            write_file(draft := path.with_name(f".{path.name}.edit"), edit.after)
            if path.exists():
                shutil.copymode(path, draft)
            elif edit.mode or edit.after.startswith("#!"):
                draft.chmod(edit.mode or 0o755)
            draft.replace(path)
        except OSError as error:
            raise InputError(f"Cannot write {edit.file}: {error.strerror}.") from None

    def reversal(self, edit: Edit, reason: str) -> Edit:
        """Returns the edit that takes one back, and keeps what has been changed elsewhere in the file since."""
        now, wanted = self.read(edit.file), edit.before
        if now != edit.after:
            wanted = _transplanted(edit.after, edit.before, now) if edit.after and edit.before and now else None
            if wanted is None:
                raise InputError(f"The edited lines of {edit.file} have changed again, so it is left alone.")
        return Edit(file=edit.file, before=now, after=wanted, reason=reason, mode=edit.mode)


def _transplanted(base: str, changed: str, other: str) -> str | None:
    """Makes in `other` the change that leads from `base` to `changed`."""
    old, new, lines = lines_of(base), lines_of(changed), lines_of(other)
    kept = difflib.SequenceMatcher(None, old, lines, autojunk=False).get_matching_blocks()
    for tag, start, end, first, last in reversed(difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()):
        if tag != "equal":
            if not (block := next((b for b in kept if b.a <= start and end <= b.a + b.size), None)):
                return None
            lines[block.b + start - block.a : block.b + end - block.a] = new[first:last]
    return "".join(lines)
