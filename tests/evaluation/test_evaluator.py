import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Program
from aspire.evaluation import identity
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.ledger import Ledger
from aspire.evaluation.progress import Progress
from aspire.evaluation.scores import evaluate
from aspire.reports import runs
from support import BOWL_ON_PLATE, TASK


class Counting(Progress):
    def __init__(self, each=lambda: None):
        self.episodes, self.each = 0, each

    def advance(self):
        self.episodes += 1
        self.each()


@pytest.fixture
def episodes_run(evaluator, monkeypatch):
    def episodes_run(trials):
        monkeypatch.setattr(evaluator, "progress", Counting())
        evaluator.run(trials)
        return evaluator.progress.episodes

    return episodes_run


def test_the_same_trial_gives_the_same_bits_alone_after_others_and_on_other_workers(
    tmp_path, config, library, evaluator
):
    trials = trials_for(library.link(BOWL_ON_PLATE.read_text()), TASK, [1004, 1005, 1006, 1007], config.conditions)
    with Evaluator(tmp_path / "alone") as fresh:
        (alone,) = fresh.run(trials[:1])
    evaluator.run(
        trials_for(Program(source="localize_object('milk')"), "libero_object_swap:0", [1001], config.conditions)
    )
    after_others = evaluator.run(trials[::-1])[::-1]
    with Evaluator(tmp_path / "ray", workers=2) as parallel:
        with ThreadPoolExecutor() as brief:  # Ray must outlive the thread that first needs it.
            brief.submit(lambda: parallel.pool)
        (asked,) = parallel.pool.submit(TASK, [lambda _: os.getpid()])
        pids = [asked.result()]
        # One worker dies on the way, which must lose no episode and fail none.
        parallel.progress = Counting(lambda: pids and os.kill(pids.pop(), signal.SIGKILL))
        on_ray = parallel.run(trials + trials_for(trials[0].program, TASK, [1008, 1009], config.conditions))

    def bits(episode):
        return episode.outcome, (episode.path / "episode/states.npz").read_bytes()

    assert all(episode.outcome.task_success for episode in on_ray)
    assert bits(alone) == bits(after_others[0])
    assert list(map(bits, after_others)) == list(map(bits, on_ray[:4]))


def test_an_episode_runs_again_only_if_its_trial_its_environment_or_its_record_changed(
    evaluator, episodes_run, config, monkeypatch
):
    trials = trials_for(Program(source="result = 'cached'"), TASK, [1001, 1002, 1001], config.conditions)
    assert [episodes_run(trials), episodes_run(trials)] == [2, 0]
    shutil.rmtree(evaluator.run(trials)[0].path)
    assert episodes_run(trials) == 1
    with_skill = Program(source="result = 'cached'", skills={"idle": "def idle(): pass"})
    assert episodes_run(trials_for(with_skill, TASK, [1001], config.conditions)) == 1
    monkeypatch.setattr(identity, "_LIBRARIES", ("numpy",))
    assert episodes_run(trials) == 2


def test_a_timeout_is_never_cached(episodes_run, config):
    hurried = config.conditions.model_copy(update={"limits": config.limits.model_copy(update={"wall_s": 0.05})})
    trials = trials_for(Program(source="while True: pass"), TASK, [1001], hurried)
    assert [episodes_run(trials), episodes_run(trials)] == [1, 1]


def test_the_ledger_lists_each_held_out_evaluation_once(evaluator, config):
    program = Program(source="result = 'held out'")
    for _ in range(2):
        evaluator.run(trials_for(program, TASK, [49, 50, 51], config.conditions))
    database = sqlite3.connect(evaluator.folder / "ledger.sqlite")
    rows = database.execute("SELECT task, seeds FROM heldout WHERE program = ?", [program.digest()]).fetchall()
    assert rows == [(TASK, "[49, 50]")]
    assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_score_from_python_is_read_like_a_commands(evaluator, config):
    episodes = evaluate(evaluator, trials_for(Program(source="result = 'held out'"), TASK, [50, 51], config.conditions))
    assert [(row["split"], row["record"]) for row in runs.episodes(evaluator.folder)] == [
        ("heldout", str(episodes[0].path)),
        ("dev", str(episodes[1].path)),
    ]


def test_a_newer_ledger_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "ledger.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer version"):
        Ledger(tmp_path / "ledger.sqlite")
