"""Has results copied to wandb, by a process of its own, so that nothing there can stop or spoil a run."""

import math
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from aspire.evaluation.progress import Progress

_TIMEOUT_S, _POLL_S = 900, 0.2


def mirror(
    folder: Path,
    mode: str,
    progress: Progress,
    only: tuple[str, int] | None = None,
    stopping: threading.Event | None = None,
) -> bool:
    """Mirrors a folder's runs, or `only` one arm's repeat. Returns whether that worked, and otherwise says why not."""
    command = [sys.executable, "-P", "-m", "aspire.reports.wandb_log", str(folder), *map(str, only or ())]
    environment = os.environ | {"WANDB_MODE": mode, "WANDB_ERROR_REPORTING": "false"}
    try:
        with Popen(command, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True) as process:
            printed, errors = _await(process, _TIMEOUT_S if only else math.inf, stopping or threading.Event())
    except OSError as error:
        trouble = str(error)
    else:
        for line in printed.splitlines():
            progress.say(f"wandb: {line}")
        if not process.returncode:
            return True
        trouble = (errors.strip().splitlines() or [f"status {process.returncode}"])[-1]
    progress.say(f"wandb failed: {trouble} Nothing is lost: `aspire export {folder} --wandb {mode}` tries again.")
    return False


def _await(process: Popen[str], seconds: float, stopping: threading.Event) -> tuple[str, str]:
    """A scheduler that ends the command leaves no time for an upload."""
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline and not stopping.is_set():
            with suppress(TimeoutExpired):
                return process.communicate(timeout=_POLL_S)
        raise TimeoutError("The command is ending." if stopping.is_set() else f"It took over {seconds} s.")
    finally:
        process.kill()
