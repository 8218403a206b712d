import numpy as np

from aspire.contracts.providers import Match
from aspire.contracts.trials import PerceptionData

CHANNELS = {"red": 0, "green": 1, "blue": 2}


class HueSegmenter:
    """Finds whatever has the colour that a query names."""

    def __init__(self, chains, data):
        pass

    @staticmethod
    def locate(settings):
        return PerceptionData()

    def segment_text(self, frame, text):
        return [match for word in text.split() if word in CHANNELS for match in _of_colour(frame, CHANNELS[word])]

    def segment_points(self, frame, pixels):
        column, row = pixels[0]
        return _of_colour(frame, frame.rgb[row, column].argmax())


def _of_colour(frame, channel):
    mask = frame.rgb[..., channel] / 2 > np.delete(frame.rgb, channel, axis=2).max(axis=2)
    return [Match(1.0, mask)] if mask.any() else []
