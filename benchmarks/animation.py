"""Draws the README's animation: reference programs on a development seed, at eight times their speed."""

import tempfile
from pathlib import Path

from PIL import Image

from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator
from aspire.evaluation.programs import plan_trials
from aspire.reports.drawing import draw

ROOT = Path(__file__).parents[1]
TASKS = "libero_10_swap:2", "libero_10_swap:3", "robosuite:nut_assembly"
WIDTH, HEIGHT = 300, 192
TICKS_A_FRAME, FRAME_MS = 16, 100


def film(evidence):
    """Returns an episode's frames."""
    ticks = [*range(0, evidence.outcome.ticks, TICKS_A_FRAME), evidence.outcome.ticks]
    return [evidence.frame("agentview", tick).resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS) for tick in ticks]


if __name__ == "__main__":
    trials = plan_trials(ROOT / "results/reference/programs", TASKS, "1001", load_config(skills="shipped"))
    with tempfile.TemporaryDirectory() as folder, Evaluator(Path(folder)) as evaluator:
        films = [draw(evaluator.pool, evaluator.run([trial])[0], film) for trial in trials]
    frames = [Image.new("RGB", (WIDTH * len(films), HEIGHT)) for _ in range(max(map(len, films)) + 10)]
    for index, frame in enumerate(frames):
        for place, its in enumerate(films):
            frame.paste(its[min(index, len(its) - 1)], (place * WIDTH, 0))
    frames[0].save(ROOT / "docs/programs.webp", save_all=True, append_images=frames[1:], duration=FRAME_MS, quality=65)
