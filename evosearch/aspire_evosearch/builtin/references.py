"""Reads the words with which an instruction names one object."""

import re
from dataclasses import dataclass, replace

from aspire_evosearch.builtin.errors import NothingFitsError

SIDE = "left|right|front|back"
# Words that no object's name holds. One of them in a name means that the sentence says more than was understood.
_GRAMMAR = re.compile(
    r"\b(the|it|its|them|and|or|not|no|both|all|to|on|in|at|by|with|without|from|for|off|out|up|down|over|under|"
    r"between|next|then|if|unless|until|before|after|while|but|except|twice)\b|'|^of\b|\bof$"
)
_RELATION = re.compile(r"(?P<phrase>.+?) (?P<relation>(?:not )?(?:next to|between|on|in|from)) (?P<landmarks>.+)")
_PART = re.compile(r"(?P<part>(?:\S+ )*?(?:drawer|layer|compartment|shelf|door|knob|handle))(?: of (?P<owner>.+))?")


@dataclass(frozen=True)
class Reference:
    """An object as an instruction names it, such as a bowl that is next to a plate, or the one on the left."""

    phrase: str
    relation: str = ""
    landmarks: tuple[str, ...] = ()

    @property
    def noun(self) -> str:
        return self.phrase.rpartition(" ")[2]


def read_reference(text: str) -> Reference:
    """Reads a noun phrase, in which `instruction` has written a position such as "at the back" as `@back`."""
    text = text.removeprefix("the ")
    if found := re.fullmatch(r"([^@]+) @(\w+)", text):
        return Reference(_name(found[1]), found[2])
    if found := _RELATION.fullmatch(text):
        return _related(_name(found["phrase"]), found["relation"], found["landmarks"])
    name = _name(text)
    found = re.fullmatch(rf"({SIDE}|middle) (?!of )(.+)", name)
    # A part's position is its name, which perception knows.
    return Reference(found[2], found[1]) if found and not _PART.fullmatch(name) else Reference(name)


def surface_of(reference: Reference) -> Reference:
    """Returns what holds a thing that is on an object."""
    surfaces = {"stove": "stove burner", "cabinet shelf": "inner shelf"}
    return replace(
        reference, phrase="cabinet" if reference.noun == "drawer" else surfaces.get(reference.phrase, reference.phrase)
    )


def _related(phrase: str, relation: str, text: str) -> Reference:
    landmarks = [_name(name) for name in text.split(" & ")]
    if len(landmarks) != (2 if relation.endswith("between") else 1):
        raise NothingFitsError(f"It cannot read {text.replace('&', 'and')!r} after {relation!r}.")
    if relation == "from" and landmarks != ["table"]:
        relation = "in" if landmarks[0].endswith("drawer") else "on"
    if relation.endswith("on"):
        landmarks = [surface_of(Reference(landmarks[0])).phrase]
    return Reference(phrase, relation, tuple(landmarks))


def _name(text: str) -> str:
    """Returns the phrase to look for. Instructions name furniture loosely: a cabinet's layers are its drawers."""
    name = re.sub(
        r"^(?:middle|cent(?:er|re)) of | cent(?:er|re)$", "", text.removeprefix("the ").replace(" of the ", " of ")
    )
    if found := _PART.fullmatch(name):
        part, owner = re.sub(r"layer$", "drawer", found["part"]), found["owner"]
        _check(owner or part)
        name = f"{owner} {part}" if owner and part in ("door", "knob", "handle") else part
    _check(name)
    return name.replace("+", "and")


def _check(name: str) -> None:
    if not name or _GRAMMAR.search(name) or re.search("[@&]", name):
        spoken = re.sub("[&+]", "and", name).replace("@", "at the ")
        raise NothingFitsError(f"It cannot read {spoken!r} as the name of an object.")
