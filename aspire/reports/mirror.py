"""Has results copied to wandb, by a process of its own, so that nothing there can stop or spoil a run."""

import os
import subprocess
import sys
from pathlib import Path

from aspire.evaluation.progress import Progress

_TIMEOUT_S = 900


def mirror(folder: Path, mode: str, progress: Progress, only: tuple[str, int] | None = None) -> bool:
    """Mirrors a folder's runs, or `only` one arm's repeat. Returns whether that worked, and otherwise says why not."""
    command = [sys.executable, "-P", "-m", "aspire.reports.wandb_log", str(folder), *map(str, only or ())]
    environment = os.environ | {"WANDB_MODE": mode, "WANDB_ERROR_REPORTING": "false"}
    try:
        ended = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_S if only else None,
            check=False,
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        trouble = str(error)
    else:
        for line in ended.stdout.splitlines():
            progress.say(f"wandb: {line}")
        if not ended.returncode:
            return True
        trouble = (ended.stderr.strip().splitlines() or [f"status {ended.returncode}"])[-1]
    progress.say(f"wandb failed: {trouble} Nothing is lost: `aspire export {folder} --wandb {mode}` tries again.")
    return False
