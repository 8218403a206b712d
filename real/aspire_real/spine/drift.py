"""How a workspace differs from its software contract, in pieces that can be taken back one by one."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from aspire.contracts.errors import InputError
from aspire_real.spine.workspace import HIDDEN, Edit, Workspace, lines_of

_WORD = re.compile(r"[a-z0-9]{2,}|\d")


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
        return f"{self.file}, line {self.at + 1}: was {''.join(self.was).strip()!r}, is {''.join(self.now).strip()!r}"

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
        after = None if self.was is None else restored
        if before is not None and after is not None:
            mark = "\ufeff" * before.startswith("\ufeff")
            lines = lines_of(before.removeprefix(mark))
            lines[self.at : self.at + len(self.now or ())] = [
                after.replace("\n", "\r\n") if "\r\n" in before else after
            ]
            after = mark + "".join(lines)
        return Edit(file=self.file, before=before, after=after, reason=f"Back to the known-good state: {self}")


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
        places = [place for place in range(first, last) if not _is_remark(now[place])]
        if len(old) == len(places):
            pairs = zip(old, places, strict=True)
            yield from (Drift(file, at + p, (line,), (now[p],)) for line, p in pairs if _code(line) != _code(now[p]))
        elif tag == "insert" and not any(now[place].rstrip().endswith((":", "(", "[", "{")) for place in places):
            yield from (Drift(file, at + place, (), (now[place],)) for place in places)
        else:
            first, last = (places[0], places[-1] + 1) if places else (first, first)
            yield Drift(file, at + first, old, now[first:last])


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#", ";")


def _code(line: str) -> str:
    return line.partition("  #")[0].rstrip()
