"""Judges how well a phrase describes an object."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from aspire.contracts.protocols import Appearance

_NAMED, _DESCRIBED = 1.0, 0.9
_LESSER_COLOUR, _UNFITTING_DESCRIPTION = 0.9, 0.7
_OWNERSHIP = ("of", "on", "in")


@cache
def _everyday() -> dict[str, Any]:
    # Without types, since YAML would read `on` as true.
    return dict(yaml.load(Path(__file__).with_name("words.yaml").read_text(encoding="utf-8"), yaml.BaseLoader))


@lru_cache(4096)
def _words(text: str) -> tuple[str, ...]:
    """Returns the words that count, in the singular and in their usual spelling."""
    synonyms, fillers = _everyday()["synonyms"], _everyday()["fillers"]
    written = (synonyms.get(word, word) for word in re.findall(r"[^\W_]+", text.lower()) if word not in fillers)
    singular = (re.sub(r"(?<=..[^s])s$", "", word) for word in written)
    return tuple(synonyms.get(word, word) for word in singular)


def _subject(words: Sequence[str], is_part: bool) -> list[str]:
    """Returns the words for the thing itself, noun last: `handle of the top drawer` is `top drawer handle`."""
    for index, word in enumerate(words[1:], 1):
        if word == "of" or (is_part and word in _OWNERSHIP):
            return [*_subject(words[index + 1 :], is_part), *words[:index]]
        if word in _everyday()["relations"]:
            return list(words[:index])
    return list(words)


def is_name(text: str) -> bool:
    """Whether a text has a word that a query could match."""
    return bool(_words(text))


@lru_cache(65_536)
def match(text: str, appearance: Appearance) -> float:
    """Scores a query against an object: 1 for one of its names, less for a description that fits, else 0."""
    everyday, names = _everyday(), [_words(name) for name in appearance.names]
    query = _subject(_words(text), appearance.role == "part")
    adjectives = {*everyday["colours"], *everyday["descriptions"]}
    nouns = {name[-1] for name in names} | set(everyday["generic"] if appearance.role == "object" else ())
    noun = next((word for word in reversed(query) if word in nouns or word not in adjectives), None)
    if {_words(text), tuple(query)} & {*names, *map(_words, appearance.aliases)}:
        return _NAMED
    if any(set(query) == set(name) and noun == name[-1] for name in names):
        return _NAMED

    colours = _words(" ".join(appearance.colours))
    fitting = nouns.union(*names, colours, _words(" ".join(appearance.words)))
    unfitting = set(query) - fitting
    asked_colours = set(query) & set(everyday["colours"])
    if noun not in nouns or unfitting - adjectives or (asked_colours and asked_colours <= unfitting):
        return 0.0
    # "Round object" has nothing but its description to go by.
    if noun in everyday["generic"] and unfitting and not set(query) & fitting - {noun}:
        return 0.0
    lesser = bool(asked_colours) and asked_colours.isdisjoint(colours[:1])
    return round(_DESCRIBED * _LESSER_COLOUR**lesser * _UNFITTING_DESCRIPTION ** len(unfitting), 3)
