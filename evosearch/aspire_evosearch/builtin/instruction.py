"""Reads a pick-and-place instruction."""

import re
from dataclasses import dataclass

_TRANSFER = re.compile(
    r"(?:pick (?:up )?(?P<picked>.+) and (?:place|put) it|(?:put|place) (?P<put>.+?))"
    r" (?:on|onto|in|into) (?P<target>.+)"
)
_RELATION = re.compile(r"(?P<phrase>.+?) (?P<relation>(?:not )?(?:next to|between|on|in|from)) (?P<landmarks>.+)")
_OTHER_ACTIONS = re.compile(r"\b(both|open|close|turn|push)\b|\b(put|place)\b.*\b(put|place)\b")
# Instructions name furniture loosely: the top of a drawer is the cabinet's, and its layers are drawers.
_PLAINER = (
    (r"^top of (?:drawer|(.*cabinet))$", "cabinet"),
    (r"^top of ", ""),
    (r"^(top|middle|bottom) layer of .*", r"\1 drawer"),
    (r" cent(?:er|re)$", ""),
    (r"^stove$", "stove burner"),
)


@dataclass(frozen=True)
class Reference:
    """An object as an instruction names it, such as a bowl that is next to a plate."""

    phrase: str
    relation: str = ""
    landmarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Transfer:
    """Moving one object onto or into another."""

    item: Reference
    target: Reference


def read_transfer(instruction: str) -> Transfer | None:
    """Returns what an instruction moves and where to, or None if it asks for anything else."""
    text = " ".join(word for word in re.findall(r"\w+", instruction.lower()) if word not in ("the", "a", "an"))
    found = _TRANSFER.fullmatch(text)
    if not found or _OTHER_ACTIONS.search(text):
        return None
    return Transfer(_reference(found["picked"] or found["put"]), _reference(found["target"]))


def _reference(text: str) -> Reference:
    found = _RELATION.fullmatch(text)
    if not found:
        return Reference(_plain(text))
    landmarks = found["landmarks"].split(" and ") if found["relation"].endswith("between") else [found["landmarks"]]
    return Reference(_plain(found["phrase"]), found["relation"], tuple(map(_plain, landmarks)))


def _plain(phrase: str) -> str:
    for pattern, replacement in _PLAINER:
        phrase = re.sub(pattern, replacement, phrase)
    return phrase
