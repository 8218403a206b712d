"""A picture of a failure above its repair."""

import numpy as np

from aspire.contracts.trials import name_perception
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.pools import Pool
from aspire.evaluation.tasks import benchmark_of
from aspire.reports.drawing import draw
from aspire.reports.evidence import Evidence
from aspire.reports.sheets import COLUMNS, Panel, Section, encoded, lay_out


def draw_comparison(pool: Pool, failure: Episode, repair: Episode) -> bytes:
    """Returns a PNG with one row of keyframes for each of two episodes, rendered from their records."""
    task, diagnosis = failure.trial.task, failure.outcome.diagnosis
    assert diagnosis
    perception = name_perception(failure.outcome.perception)
    title = f"{task}, seed {failure.trial.seed}, {perception}: {benchmark_of(task).instruction(task)}"
    sections = [
        Section(title, "black"),
        Section(f"First program: {diagnosis.failure}. {diagnosis.summary}", "firebrick", draw(pool, failure, _row)),
        Section("Frozen program: solved.", "darkgreen", draw(pool, repair, _row)),
    ]
    return encoded(lay_out(sections), "PNG")


def _row(evidence: Evidence) -> list[Panel]:
    """Shows the ends of motions that are spread over the episode, the last one included."""
    ends = sorted({0, *(call.ticks[1] for call in evidence.calls)})
    ticks = [ends[round(index)] for index in np.linspace(0, len(ends) - 1, COLUMNS)]
    return [Panel(evidence.frame(evidence.cameras[0], tick), f"tick {tick}") for tick in ticks]
