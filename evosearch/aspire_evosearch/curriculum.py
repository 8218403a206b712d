"""Chooses the next task by the library's gaps: the words of instructions that no skill or solved task accounts for."""

from collections import Counter
from collections.abc import Iterable, Sequence

from aspire.evaluation.tasks import all_tasks, benchmark_of
from aspire.library.library import Library
from aspire.library.search import keywords, stem


def choose_task(pending: Sequence[str], library: Library, in_hand: Iterable[str], threshold: float) -> tuple[str, str]:
    """Returns the task with the smallest gap that most others share, and the reason. Tasks with no gap come last.

    Args:
        in_hand: The tasks that this run has solved, or is working on.
    """
    solved = {task for skill in library for task, use in skill.evidence.usage.items() if use.rate >= threshold}
    texts = [
        *(f"{skill.name} {skill.description}" for skill in library),
        *map(_instruction, solved.intersection(all_tasks()).union(in_hand)),
    ]
    known = {stem(word) for text in texts for word in keywords(text)}
    gaps = {task: {stem(w): w for w in keywords(_instruction(task)) if stem(w) not in known} for task in pending}
    demand = Counter(word for gap in gaps.values() for word in gap)

    def promise(task: str) -> tuple[float, int]:
        gap = gaps[task]
        return sum(demand[word] for word in gap) / len(gap) ** 2 if gap else 0, -len(keywords(_instruction(task)))

    chosen = max(pending, key=promise)
    if not (gap := gaps[chosen]):
        return chosen, "The library accounts for every waiting instruction, and this is the shortest."
    sharing = sum(bool(gap.keys() & other.keys()) for other in gaps.values())
    return (
        chosen,
        f"The library has nothing on: {', '.join(gap.values())}. "
        f"Waiting tasks that need some of that: {sharing} of {len(pending)}.",
    )


def _instruction(task: str) -> str:
    return benchmark_of(task).instruction(task)
