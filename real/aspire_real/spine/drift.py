"""How a workspace differs from its software contract, in pieces that can be taken back one by one."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from aspire.contracts.errors import InputError
from aspire_real.spine.secrets import HIDDEN
from aspire_real.spine.workspace import Edit, Workspace, lines_of, plain

_WORD = re.compile(r"[a-z0-9]{2,}|\d")
_MOST_COMPARISONS = 2500


class Drift(NamedTuple):
    """The lines `now`, from number `at` (counted from 0), stand where the contract has `was`. None is no file."""

    file: str
    at: int
    was: tuple[str, ...] | None
    now: tuple[str, ...] | None

    @property
    def name(self) -> str:
        """Stays the same while other lines come and go."""
        return f"{self.file}: {''.join(self.now or self.was or ()).strip()[:200]}"

    def __str__(self) -> str:
        if self.was is None or self.now is None:
            return f"{self.file} is {'new' if self.was is None else 'missing'}"
        was, now = (repr("".join(lines).rstrip()) for lines in (self.was, self.now))
        change = f"{was} is gone" if not self.now else f"was {was}, is {now}" if self.was else f"{now} is new"
        return f"{self.file}, line {self.at + 1}: {change}"

    def bearing_on(self, output: str) -> int:
        """Counts the words that it shares with some output. Those that have changed count most."""
        said, was, now = (
            set(_WORD.findall(text.lower())) for text in (output, "".join(self.was or ()), "".join(self.now or ()))
        )
        named = self.file.rpartition("/")[2].lower() in output.lower()
        if self.was is None or self.now is None:
            return 10 * (named or self.file.rpartition("/")[2].partition(".")[0].lower() in said)
        return 3 * len(said & (was ^ now)) + len(said & was & now) + 2 * named

    def reverted(self, workspace: Workspace) -> Edit:
        before, restored = workspace.read(self.file), "".join(self.was or ())
        if HIDDEN in restored:
            raise InputError(f"That part of {self.file} held a secret, which the profile does not keep.")
        mark, ending = "\ufeff" * (before or "").startswith("\ufeff"), "\r\n" if "\r\n" in (before or "") else "\n"
        lines, end = lines_of((before or "").removeprefix(mark)), self.at + len(self.now or ())
        if (before is None) != (self.now is None) or plain("".join(lines[self.at : end])) != "".join(self.now or ()):
            raise InputError(f"{self.file} has changed meanwhile, or is a link, so it is left alone.")
        head, rest = "".join(lines[: self.at]), "".join(lines[end:])
        pieces = [
            p + ending * bool(p and later and not p.endswith("\n"))
            for p, later in ((head, restored), (restored.replace("\n", ending), rest))
        ]
        return Edit(
            file=self.file,
            before=before,
            after=None if self.was is None else "".join([mark, *pieces, rest]),
            reason=f"Back to the known-good state: {self}",
            mode=None if before is None else workspace.path(self.file).stat().st_mode & 0o777,
        )


def drifts(contract: Mapping[str, str], workspace: Workspace) -> list[Drift]:
    """Returns every difference but those in comments and blank lines. There are none without a contract."""
    texts, found = workspace.texts() if contract else {}, list[Drift]()
    for file in sorted({*contract, *texts}):
        was, now = (tuple(lines_of(side[file])) if file in side else None for side in (contract, texts))
        if was is None or now is None:
            found.append(Drift(file, 0, was, now))
        elif was != now:
            for tag, start, end, first, last in difflib.SequenceMatcher(None, was, now).get_opcodes():
                found += _pieces(file, first, was[start:end], now[first:last]) if tag != "equal" else ()
    return found


def _pieces(file: str, at: int, was: tuple[str, ...], now: tuple[str, ...]) -> Iterator[Drift]:
    """Cuts a hunk by the settings that it names, since a user's own line may be next to a faulty one."""
    old_names, new_names = ([re.split("[=:]", line)[0] for line in lines] for lines in (was, now))
    for tag, start, end, first, last in difflib.SequenceMatcher(None, old_names, new_names).get_opcodes():
        old = tuple(line for line in was[start:end] if not _is_remark(line))
        silenced = {line.strip() for line in old}  # Such a remark is the line itself, commented out.
        places = [p for p in range(first, last) if not _is_remark(now[p]) or now[p].lstrip("#; \t").strip() in silenced]
        has_block = any(line.rstrip().endswith((":", "(", "[", "{")) for line in (*old, *map(now.__getitem__, places)))
        is_whole = has_block or len(old) * len(places) > _MOST_COMPARISONS
        if len(old) == len(places) and (tag == "equal" or is_whole):
            for line, place in zip(old, places, strict=True):
                if _code(line, file) != _code(now[place], file):
                    yield Drift(file, at + place, (line,), (now[place],))
        elif is_whole:
            first, last = (places[0], places[-1] + 1) if places else (first, first)
            yield Drift(file, at + first, (*filter(_is_remark, now[first:last]), *old), now[first:last])
        else:
            yield from _by_likeness(file, at + first, old, {at + place: now[place] for place in places})


def _by_likeness(file: str, at: int, old: tuple[str, ...], new: dict[int, str]) -> Iterator[Drift]:
    """A line has changed only if it is much like a new one. Any other is gone, and the new one may be the user's."""
    added, gone = dict(new), list[str]()
    for line in old:
        later = {text: place for place, text in reversed(added.items()) if place >= at}
        if alike := difflib.get_close_matches(line, later, 1):
            yield from [Drift(file, at, tuple(gone), ())] * bool(gone)
            place, gone = later[alike[0]], []
            yield Drift(file, place, (line,), (added.pop(place),))
            at = place + 1
        else:
            gone.append(line)
    yield from [Drift(file, at, tuple(gone), ())] * bool(gone)
    yield from (Drift(file, place, (), (line,)) for place, line in added.items())


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#", ";")


def _code(line: str, file: str) -> str:
    """In other formats, such as INI, a remark at the end of a line is part of its value."""
    has_remarks = file.lower().endswith((".py", ".sh", ".bash", ".yaml", ".yml", ".toml"))
    return (line.partition("  #")[0] if has_remarks else line).rstrip()
