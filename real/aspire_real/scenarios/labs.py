"""Several labs side by side, since a scenario mostly waits. A twin takes seconds to start, so each serves many."""

import multiprocessing
import queue
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from aspire.contracts.errors import EngineError
from aspire_real.scenarios.catalogue import Task
from aspire_real.scenarios.lab import Lab, open_lab

Trial = tuple[Task, int]

_POLL_S = 0.5
_TRIALS_WORTH_A_PROCESS = 3


def in_labs[Done](
    trials: Sequence[Trial], work: Callable[[Lab, Task, int], Done], at_once: int, *, in_threads: bool = False
) -> Generator[tuple[Trial, Done]]:
    """Yields each trial as it ends. Labs have processes of their own, or they would hold up each other's arms."""
    count = max(min(at_once, len(trials) if in_threads else len(trials) // _TRIALS_WORTH_A_PROCESS), 1)
    context, in_threads = multiprocessing.get_context("forkserver"), in_threads or count == 1
    context.set_forkserver_preload(["aspire_real.scenarios.grading"])
    waiting: Any = queue.Queue() if in_threads else context.Queue()
    finished: Any = queue.Queue() if in_threads else context.Queue()
    for trial in (*sorted(trials, key=lambda trial: trial[0].robot), *[None] * count):
        waiting.put(trial)
    kind: Any = threading.Thread if in_threads else context.Process
    servers = [kind(target=_serve, args=[waiting, finished, work], daemon=True) for _ in range(count)]
    try:
        for server in servers:
            server.start()
        for _ in trials:
            yield _next(finished, servers)
        for server in servers:
            server.join()
    finally:  # A twin ends with its process, and removes its lab.
        if in_threads:
            waiting.queue.extendleft([None] * count)
        else:
            waiting.cancel_join_thread()
            for server in (server for server in servers if server.is_alive()):
                server.kill()


def _next(finished: Any, servers: Sequence[Any]) -> Any:
    while True:
        with suppress(queue.Empty):
            if isinstance(answer := finished.get(timeout=_POLL_S), Exception):
                raise answer
            return answer
        if any(getattr(server, "exitcode", 0) for server in servers):
            raise EngineError("The process of a lab has died. Run the command again to go on.")


def _serve(waiting: Any, finished: Any, work: Callable[[Lab, Task, int], object]) -> None:
    with suppress(KeyboardInterrupt), ExitStack() as opened:
        try:
            lab = None
            for task, seed in iter(waiting.get, None):
                if not lab or lab.robot != task.robot:
                    opened.close()
                    lab = opened.enter_context(open_lab(task.robot))
                finished.put(((task, seed), work(lab, task, seed)))
        except Exception as error:  # noqa: BLE001  (It is raised again where the results are awaited.)
            finished.put(error)
