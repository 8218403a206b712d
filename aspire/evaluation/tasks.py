"""Reads the names of tasks and the lists of seeds that users type."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

from aspire import plugins
from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.protocols import Benchmark

MAX_SEEDS = 100_000
# No benchmark scores the seeds from here up, so they are free for development.
FIRST_EXTRA_SEED = 1001
_LARGEST_SEED = 2**32 - 1


@cache
def benchmarks() -> dict[str, Benchmark]:
    """Returns the installed benchmarks by name."""
    return {name: point.load()() for name, point in plugins.installed("benchmarks").items()}


@cache
def _suites() -> dict[str, Benchmark]:
    return {suite: benchmark for benchmark in benchmarks().values() for suite in benchmark.suites}


def benchmark_of(task: str) -> Benchmark:
    """Returns the benchmark that a valid task belongs to."""
    return _suites()[task.partition(":")[0]]


def benchmark_name(task: str) -> str:
    """Returns the name under which a valid task's benchmark is installed."""
    return next(name for name, benchmark in benchmarks().items() if benchmark is benchmark_of(task))


@cache  # A resume asks once for each episode.
def task_folder(task: str) -> Path:
    """Returns the relative path `SUITE/ID`, under which everything about a task is stored."""
    return Path(*task.split(":"))


def step_folder(task: str, rerun: bool) -> Path:
    """Returns where in a run's folder one try at a task is kept."""
    return "tasks" / task_folder(task) / ("rerun" if rerun else "")


def all_tasks() -> list[str]:
    """Returns every installed task."""
    return resolve_tasks(suite for suite, benchmark in _suites().items() if benchmark.suites[suite])


def resolve_tasks(names: Iterable[str]) -> list[str]:
    """Expands tasks, suites and groups, which may be separated by commas, into tasks without repeats."""
    words = [word for name in names for word in name.lower().replace(",", " ").split()]
    return list(dict.fromkeys(task for word in words or [""] for task in _expand(word)))


def _expand(name: str) -> list[str]:
    suites = _suites()
    groups = {group: members for benchmark in benchmarks().values() for group, members in benchmark.groups.items()}
    if name in groups:
        return [task for suite in groups[name] for task in _expand(suite)]
    suite, colon, _ = name.partition(":")
    if suite not in suites:
        raise UnknownNameError.among("task, suite or group", name, [*suites, *groups])
    tasks = [f"{suite}:{task_id}" for task_id in suites[suite].suites[suite]]
    if not tasks:
        if not re.fullmatch(r"\w+:\w+", name):
            raise InputError(f"{suite} is a robot, whose tasks come from instructions. See `aspire real --help`.")
        return [name]
    if colon and name not in tasks:
        numbered = tasks[0].endswith(":0")
        choices = f"{tasks[0]} to {tasks[-1]}" if numbered else ", ".join(tasks)
        raise InputError(f"Unknown task {name!r}. Valid choices: {choices}.")
    return [name] if colon else tasks


def resolve_seeds(text: str, benchmark: Benchmark | None = None) -> list[int]:
    """Expands a list such as `dev` or `7,9,20-29` into seeds without repeats."""
    named = benchmark.seeds if benchmark else {}
    choices = f"Valid choices: {', '.join([*named, 'or ' * bool(named)])}numbers and rising ranges such as 7,9,20-29."
    spans = []
    for part in (part.strip() for part in text.lower().split(",")):
        bounds = re.fullmatch(r"([0-9]{1,10})(?:\s*-\s*([0-9]{1,10}))?", part)
        span = range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1) if bounds else named.get(part)
        if not span or span[-1] > _LARGEST_SEED:
            raise InputError(f"Cannot read {part!r} as seeds from 0 to {_LARGEST_SEED}. {choices}")
        spans.append(span)
    if sum(map(len, spans)) > MAX_SEEDS:
        raise InputError(f"{text!r} names more than the limit of {MAX_SEEDS:,} seeds. {choices}")
    return list(dict.fromkeys(seed for span in spans for seed in span))


def spell_seeds(seeds: Iterable[int]) -> str:
    """Returns numbers as `resolve_seeds` reads them."""
    runs = ([seed for _, seed in run] for _, run in groupby(enumerate(sorted(set(seeds))), lambda at: at[1] - at[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def tick_limit(task: str, protocol: str) -> int:
    """Returns the ticks that a protocol allows on a task."""
    limits = benchmark_of(task).tick_limits
    if protocol not in limits:
        raise UnknownNameError.among("protocol", protocol, limits)
    return limits[protocol]
