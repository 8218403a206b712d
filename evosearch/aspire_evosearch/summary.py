"""Sums a run up: for its summary.json, and for the ledger, from which reports are made."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from aspire.agents.agent import Workplace
from aspire.evaluation.evaluator import score
from aspire.evaluation.ledger import Scored
from aspire.evaluation.scores import scored, unattempted
from aspire.evaluation.tasks import benchmark_of, spell_seeds
from aspire_evosearch.results import Learned, TaskResult
from aspire_evosearch.run_folder import RunFolder
from aspire_evosearch.study import Study

_SPLITS = ("dev", "unseen", "heldout")


class Standing(NamedTuple):
    """A task's result, and the episodes that it consists of."""

    result: TaskResult
    scores: list[Scored]


def standing_of(kept: Study, studies: Sequence[Study], folder: RunFolder, *, finished: bool) -> Standing:
    """Scores the kept one of a task's studies. While a weak program may yet be replaced, it gets no held-out score."""
    bench, task, frozen = kept.bench, kept.step.task, kept.frozen
    result_of = partial(TaskResult, task=task, instruction=benchmark_of(task).instruction(task), rerun=len(studies) > 1)
    if not frozen:
        rows = (
            row for split in _SPLITS for row in unattempted(task, bench.seeds(split), split, bench.config.conditions)
        )
        return Standing(result_of(note=kept.note), list(rows))
    heldout = bench.run(frozen.program, bench.seeds("heldout"), "held-out") if finished or not kept.is_weak else []
    picture = folder.picture(kept.step)
    result = result_of(
        agent=frozen.agent,
        snapshot=kept.step.snapshot,
        dev_seeds=spell_seeds(bench.seeds("dev")),
        first_dev_score=score(next(study.first for study in studies if study.frozen)).rate,
        dev_score=score(kept.dev).rate,
        dev=score(kept.dev),
        unseen=score(kept.unseen),
        heldout=score(heldout),
        repairs=sum(attempt.stage == "fix" for attempt in frozen.attempts[1:]),
        rounds=max(attempt.round for attempt in frozen.attempts),
        promoted=[ruling.skill for study in studies for ruling in study.step.rulings if ruling.promoted],
        taught_by_task=bench.library.taught_by(task, frozen.program.skills),
        picture=picture.absolute() if picture.exists() else None,
    )
    return Standing(result, [*scored(kept.dev, "dev"), *scored(kept.unseen, "unseen"), *scored(heldout, "heldout")])


def sum_up(workplace: Workplace, standings: Sequence[Standing], snapshot: str, stopped: str | None) -> Learned:
    """Returns the whole result."""
    config, ledger = workplace.config, workplace.evaluator.ledger
    ended = {result.task: result for result, _ in standings}
    spent = {task: ledger.spending(task=task, settled=True) for task in config.tasks}
    note = "The run stopped before this task was done."
    tasks = (
        ended.get(t) or TaskResult(task=t, instruction=benchmark_of(t).instruction(t), note=note) for t in config.tasks
    )
    return Learned(
        agent=config.agent,
        model=config.model.name if "anthropic" in config.agents else None,
        isolation=ledger.isolation(),
        track=config.track,
        perception=config.perception,
        protocol=config.protocol,
        extra_seeds=config.search.extra_seeds,
        tasks=[result.model_copy(update={"spending": spent[result.task]}) for result in tasks],
        promoted=list(dict.fromkeys(name for result in ended.values() for name in result.promoted)),
        snapshot=snapshot,
        episodes=ledger.count_episodes(),
        spending=ledger.spending(settled=True),
        unsettled_dollars=ledger.spending(settled=False).dollars,
        stopped=stopped,
        folder=workplace.evaluator.folder.absolute(),
    )
