"""Reads an instruction as a sequence of actions."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.references import SIDE, Reference, read_reference, surface_of

Verb = Literal["pick", "put", "push", "open", "close", "turn on", "turn off"]

# Bounds the cost of the patterns below. No episode is long enough for more.
_MAX_WORDS = 100
_COLOUR = "black|white|gray|grey|red|orange|yellow|green|blue|brown|pink|purple"
# Rewrites the many ways to say a thing as one. An "and" that joins no clauses becomes + in a colour, and & in a pair.
_PLAINER = (
    (r"^please | please$| instead$| and let go(?: of it)?$", ""),
    (r"\ban?\b", "the"),
    (r"(?: ,| and| then)+ ", " and "),
    (rf"\b({_COLOUR}) and (?=(?:{_COLOUR}) )", r"\1 + "),
    (r"\b(between (?:\S+ )+?)and\b", r"\1&"),
    (r"\b(?:into|inside(?: of)?)\b(?! and\b|$)", "in"),
    (r"\binside\b", "in it"),
    (r"\bonto\b|\bon (?:the )?top of\b", "on"),
    (r"\b(?:beside|near)\b", "next to"),
    (r"\b(?:beneath|below|underneath)\b", "under"),
    (r"\bbehind\b", "to back of"),
    (r"\bthe ((?:(?!(?:the|and|on|in|to) )\w+ )+)'s (.+?)(?= and | on | in | to |$)", r"the \2 of the \1"),
    (r" +(?= |$)", ""),
    (rf"\b(?:to|on|at|in) (?:the )?({SIDE})(?: side)? of\b", r"to \1 of"),
    (rf"\bto (?:the )?({SIDE})(?= and |$)", r"to \1 of it"),
    (rf"\b(?:at|on|in) the ({SIDE}|middle)(?= and | on | in | to | under |$)", r"@\1"),
    (r"\b(?:pick up|grab|lift(?: up)?|take)\b", "pick"),
    (r"\bpick (it|them) up\b", r"pick \1"),
    (r"(^|and )(?:place|set|move)\b", r"\1put"),
    (r"\b(?:slide|pull) open\b", "open"),
    (r"(^|and )slide\b", r"\1push"),
    (r"(^|and )shut\b", r"\1close"),
    (r"(^|and )switch\b", r"\1turn"),
)
_DESTINATION = re.compile(rf"(?:(.+?) )??(?:to ({SIDE}) of|(?<!next )(on|in|under|to)) (.+)")
_BESIDE = re.compile(r"(?:(.+?) )?next to (.+)")
_TURN = re.compile(r"(on|off) (.+)|(.+) (on|off)")
_VERBS = ("pick", "put", "stack", "push", "open", "close", "turn")


@dataclass(frozen=True)
class Action:
    """One thing to do.

    Attributes:
        item: What is moved: an object, a drawer, a door or a knob.
        where: For `put` and `push`: on, in, under, next to, or a side of the target.
        target: Where the item goes. For `open`, `close` and `turn`, the body that it is a part of.
    """

    verb: Verb
    item: Reference
    where: str = ""
    target: Reference | None = None

    @property
    def arrived(self) -> Reference:
        """How to name the item once it has been put or pushed."""
        relation = self.where if self.where in ("on", "in") else "next to"
        return Reference(self.item.phrase, relation, (self.target.phrase,) if self.target else ())


def read_actions(instruction: str) -> list[Action]:
    """Returns what an instruction asks for, in order, or raises `NothingFitsError` with the reason."""
    try:
        reader = _Reader()
        for clause in _plain(instruction).split(" and "):
            reader.read(clause)
        return reader.finish()
    except NothingFitsError as reason:
        raise NothingFitsError(f"The builtin agent does not understand the instruction. {reason}") from None


def _plain(instruction: str) -> str:
    words = re.findall(r"'s\b|[^\W_]+|,", instruction.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    if len(words) > _MAX_WORDS:
        raise NothingFitsError(f"It reads at most {_MAX_WORDS} words.")
    if {"arm", "arms"} & set(words):
        raise NothingFitsError("It works with one arm, and cannot choose which.")
    text = " ".join(words)
    for pattern, replacement in _PLAINER:
        text = re.sub(pattern, replacement, text)
    return text


@dataclass
class _Reader:
    """Reads clause by clause. `waiting` holds the objects that have been named, and have no destination yet."""

    actions: list[Action] = field(default_factory=list)
    waiting: list[Reference] = field(default_factory=list)
    last_moved: list[Reference] = field(default_factory=list)
    verb: str = ""

    def read(self, clause: str) -> None:
        verb, _, rest = clause.partition(" ")
        if verb in _VERBS:
            self.verb = verb
        elif self.verb:  # As in "put the mug on the plate and the bowl on the stove".
            verb, rest = self.verb, clause
        else:
            raise NothingFitsError(f"It begins with {verb!r}, and the agent can only {', '.join(_VERBS)}.")
        continued = rest == clause
        if verb == "pick":
            self.waiting = self._name_items(rest, continued)
        elif verb in ("put", "stack", "push"):
            self._move("push" if verb == "push" else "put", rest, continued)
        elif self.waiting:
            raise NothingFitsError(f"It cannot {verb} anything while the {self.waiting[0].phrase} has no destination.")
        else:
            self.actions.append(self._turn(rest) if verb == "turn" else self._swing(verb == "open", rest))

    def finish(self) -> list[Action]:
        if self.waiting and (self.verb != "pick" or len(self.waiting) > 1):
            raise NothingFitsError(f"It does not say where the {self.waiting[0].phrase} goes.")
        return [*self.actions, *(Action("pick", item) for item in self.waiting)]

    def _move(self, verb: Verb, text: str, continued: bool) -> None:
        if found := _DESTINATION.fullmatch(text):
            named, where, place = found[1], found[2] or found[3], found[4]
        elif found := _BESIDE.fullmatch(text):
            named, where, place = found[1], "next to", found[2]
        else:
            self.waiting = self._name_items(text, continued)
            return
        target = self._antecedent() if place == "it" else read_reference(place)
        if where == "to":
            where = "in" if target.noun in ("compartment", "drawer") else "on"
        if where == "on":
            target = surface_of(target)
        stacked = len(self.last_moved) == 1 and self.actions[-1].where == "on"
        if named == "them" and stacked and not self.waiting:
            self._move_stack(verb, where, target)
            return
        items = self._name_items(named or "it", continued)
        self.actions += [Action(verb, item, where, target) for item in items]
        self.last_moved, self.waiting = items, []

    def _move_stack(self, verb: Verb, where: str, target: Reference) -> None:
        """A stack would topple on the way, so its base goes first and the stack is built at the destination."""
        stacking = self.actions.pop()
        base = Action(verb, stacking.target or stacking.item, where, target)
        self.actions += [base, replace(stacking, target=base.arrived)]

    def _name_items(self, text: str, continued: bool) -> list[Reference]:
        """A clause with a verb of its own may name the waiting objects again, but no others."""
        items = self._items(text)
        if self.waiting and not continued and items != self.waiting:
            raise NothingFitsError(f"It does not say where the {self.waiting[0].phrase} goes.")
        return items

    def _items(self, text: str) -> list[Reference]:
        """Returns the waiting objects, and those that the text adds."""
        if text == "them" and self.last_moved:
            return self.waiting or self.last_moved
        if text in ("it", "them"):
            return self.waiting or [self._antecedent(moved=True)]
        item = read_reference(text.removeprefix("both "))
        if text.startswith("both ") and not item.relation and re.search("[^s]s$", item.phrase):
            return [*self.waiting, *(Reference(item.phrase[:-1], side) for side in ("left", "right"))]
        return self.waiting if item in self.waiting else [*self.waiting, item]

    def _antecedent(self, moved: bool = False) -> Reference:
        """What "it" means: the last destination, or else what was last opened, closed or turned."""
        if not self.actions:
            raise NothingFitsError("It cannot tell which object is meant.")
        last = self.actions[-1]
        if last.item.noun == "drawer" or (moved and last.where):
            return last.item
        meant = last.target or last.item
        return replace(meant, phrase=meant.phrase.removesuffix(" burner"))

    def _swing(self, opening: bool, text: str) -> Action:
        verb: Verb = "open" if opening else "close"
        named = self._antecedent() if text == "it" else read_reference(text)
        if named.noun == "drawer":
            return Action(verb, named, target=Reference("cabinet"))
        if named.phrase == "door":
            named = self._antecedent()
        elif named.noun not in ("door", "microwave", "oven"):
            raise NothingFitsError(f"It can {verb} a drawer or a door, and not a {named.phrase}.")
        body = replace(named, phrase=named.phrase.removesuffix(" door"))
        return Action(verb, Reference(f"{body.phrase} door"), target=body)

    def _turn(self, text: str) -> Action:
        if not (found := _TURN.fullmatch(text)):
            raise NothingFitsError("It can turn a thing only on or off.")
        name = found[2] or found[3]
        named = self._antecedent() if name == "it" else read_reference(name)
        body = replace(named, phrase=named.phrase.removesuffix(" knob"))
        verb: Verb = "turn on" if "on" in (found[1], found[4]) else "turn off"
        return Action(verb, replace(body, phrase=f"{body.phrase} knob"), target=body)
