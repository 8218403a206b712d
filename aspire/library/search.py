"""Ranks skills for an instruction or a diagnosis, by BM25 on their words and by how they have served."""

import math
import re
import string
from collections.abc import Iterable
from functools import lru_cache

from aspire.library.evidence import Evidence
from aspire.library.skill import Skill

_MAX_TERMS = 40
_HEADING_WEIGHT = 4  # The name and the description say when a skill applies.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
_SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", "") + string.whitespace, " "))
_FILLERS = frozenset("a an and at both by for from in into is it of on onto or the them to up with".split())  # noqa: SIM905
_VERDICTS = {"useful": 1, "not_applicable": 0, "misleading": -1, "wrong": -2}


def stem(word: str) -> str:
    """Returns what the forms of a word begin with."""
    return re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word)


def keywords(text: str) -> list[str]:
    """Returns the words of a text that carry meaning, each once."""
    words = dict.fromkeys(text.lower().translate(_SEPARATORS).split())
    return [word for word in words if word not in _FILLERS and len(word) > 1 and not word.isdigit()]


def search(skills: Iterable[Skill], query: str, limit: int = 5) -> list[Skill]:
    """Returns the skills that match best. A word matches all that begin with its stem, so no index is needed."""
    documents = [(skill, _spaced(f"{skill.name} {skill.description}"), _spaced(skill.text)) for skill in skills]
    mean_length = sum(len(text) for _, _, text in documents) / max(len(documents), 1)
    scores = [0.0] * len(documents)
    for term in dict.fromkeys(f" {stem(word)}" for word in keywords(query)[:_MAX_TERMS]):
        counts = [text.count(term) + _HEADING_WEIGHT * (term in heading) for _, heading, text in documents]
        matching = sum(map(bool, counts))
        rarity = math.log(1 + (len(documents) - matching + 0.5) / (matching + 0.5))
        for index, count in enumerate(counts):
            if count:
                length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(documents[index][2]) / mean_length
                scores[index] += rarity * count / (count + _SATURATION * length)
    found = [
        (score * _merit(skill.evidence), skill) for score, (skill, *_) in zip(scores, documents, strict=True) if score
    ]
    return [skill for _, skill in sorted(found, key=lambda entry: -entry[0])[:limit]]


@lru_cache(8192)
def _spaced(text: str) -> str:
    return " " + text.lower().translate(_SEPARATORS)


def _merit(evidence: Evidence) -> float:
    """About 1 for a skill that nothing is known of. Each task counts once, however many episodes it had."""
    rates = [use.rate for use in evidence.usage.values()]
    success = (sum(rates) + 0.5) / (len(rates) + 1)
    opinion = sum(_VERDICTS[grade.verdict] for grade in evidence.grades.values()) / (len(evidence.grades) + 1)
    return (0.5 + success) * math.pow(1.5, opinion) * (1.2 if evidence.verification else 1)
