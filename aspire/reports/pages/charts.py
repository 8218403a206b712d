"""The geometry of the curves of success against what was spent, for an SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aspire.reports.runs import BUDGETS, Point

LEFT, RIGHT, TOP, BOTTOM = 52, 340, 12, 212
_MOST_DOTS = 20


class Curve(NamedTuple):
    """A learning run. The repeats of an arm share a `style`."""

    style: int
    points: list[Point]


class Line(NamedTuple):
    """A curve in a chart's coordinates, with a labelled dot where a task ended."""

    style: int
    path: str
    dots: list[tuple[float, float, str]]


class Chart(NamedTuple):
    """Success against one budget. Each tick is a place and its label."""

    budget: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[Line]


def charts(curves: Sequence[Curve]) -> list[Chart]:
    """Returns a chart for each budget of which anything was spent."""
    most = {budget: max((getattr(c.points[-1], budget) for c in curves if c.points), default=0) for budget in BUDGETS}
    return [_chart(budget, spent, curves) for budget, spent in most.items() if spent > 0]


def _chart(budget: str, most: float, curves: Sequence[Curve]) -> Chart:
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if most / (factor * power) <= 5)
    step = step if budget == "dollars" else max(step, 1)
    steps = math.ceil(most / step)

    def x(spent: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * spent / (steps * step), 1)

    def y(success: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * success, 1)

    lines = []
    for style, points in curves:
        dots = [
            (x(spent), y(point.success), f"After {point.task}: {point.success:.1%} for {round(spent, 2):,} {budget}")
            for point in points
            for spent in [getattr(point, budget)]
        ]
        # Steps, since a task counts as unsolved until it has ended.
        path = f"M{LEFT} {BOTTOM}" + "".join(f"H{across}V{up}" for across, up, _ in dots)
        lines.append(Line(style, path, dots if len(dots) * len(curves) <= _MOST_DOTS else dots[-1:]))
    x_ticks = [(x(index * step), _short(index * step)) for index in range(steps + 1)]
    return Chart(budget, x_ticks, [(y(quarter / 4), f"{quarter / 4:.0%}") for quarter in range(5)], lines)


def _short(number: float) -> str:
    size, suffix = next((unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if number >= unit[0]), (1, ""))
    return f"{number / size:g}{suffix}"
