"""Describes colours in ways that change little with the light."""

import numpy as np

from aspire.contracts.values import Floats

GRAYS, HUES = 4, 12
_WORDS = (
    *("black", "gray black", "gray silver white", "white"),
    *("red pink", "red", "orange brown", "yellow", "green yellow", "green"),
    *("green teal", "cyan teal", "blue", "blue", "purple", "purple pink"),
)


def tones(colour: Floats) -> Floats:
    """Returns the brightness, the redness and the yellowness of RGB rows."""
    red, green, blue = colour.T
    total = red + green + blue + 0.1
    return np.column_stack([np.sqrt(total / 3), (red - green) / total, ((red + green) / 2 - blue) / total])


def palette(colour: Floats) -> Floats:
    """Shares each RGB row out among some grays and hues. Neighbouring ones share it, so that no edge is sharp."""
    brightness, redness, yellowness = tones(colour).T
    vivid = np.clip((np.hypot(redness, yellowness) - 0.03) / 0.15, 0, 1)[:, None]
    gray = np.clip((brightness - 0.3) / 0.6, 0, 1)[:, None] * (GRAYS - 1) - np.arange(GRAYS)
    hue = (np.arctan2(yellowness, redness)[:, None] * HUES / (2 * np.pi) - np.arange(HUES) + HUES / 2) % HUES - HUES / 2
    return np.hstack([(1 - vivid) * np.maximum(1 - np.abs(gray), 0), vivid * np.maximum(1 - np.abs(hue), 0)])


def colour_words(shares: Floats) -> tuple[str, ...]:
    """Names the colours that make up a good part of a palette, the dominant one first."""
    main = (_WORDS[colour] for colour in np.argsort(-shares, kind="stable") if shares[colour] > 0.15)
    return tuple(dict.fromkeys(word for words in main for word in words.split()))
