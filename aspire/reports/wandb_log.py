"""Logs results to wandb: one wandb run for each of ours, grouped by arm. WANDB_MODE says where it goes."""

import json
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import wandb

from aspire.contracts.errors import AspireError
from aspire.contracts.trials import Model
from aspire.evaluation.progress import Progress
from aspire.files import content_hash, read_stored, write_file
from aspire.reports.runs import BUDGETS, Arm, Run, by_task, load, read_manifest, total
from aspire.reports.statistics import wilson

_CAMERA, _TICKS_A_FRAME = "agentview", 4
_FINISH_TIMEOUT_S = 600


class _Mirrored(Model):
    """A run's id in wandb, and for each mode a hash of what has been logged under it."""

    format_version: Literal[1] = 1
    id: str
    logged: dict[str, str] = {}


def log_run(run: Run, arm: Arm, name: str, experiment: str) -> None:
    """Logs a run that has scores, unless just these have been logged before."""
    file, mode = run.folder / "wandb.json", os.environ["WANDB_MODE"]
    state = read_stored(file, _Mirrored) if file.exists() else _Mirrored(id=secrets.token_hex(6))
    content = content_hash(json.dumps([run.scores, run.costs]))
    if not run.scores or state.logged.get(mode) == content:
        print(f"{name}: {'mirrored already' if run.scores else 'no scores yet'}")
        return
    write_file(file, state.model_dump_json(indent=1))
    for variable in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR"):  # Staged artifacts must travel with an offline run.
        os.environ[variable] = str(run.folder.absolute() / "wandb" / "staged")
    quiet: dict[str, Any] = {
        "console": "off",
        "silent": True,
        "disable_git": True,
        "x_disable_stats": True,
        "x_disable_meta": True,
    }
    with wandb.init(
        project=os.environ.get("WANDB_PROJECT", "aspire"),
        id=state.id,
        resume="allow",
        name=name,
        group=f"{experiment}: {arm.name}" if experiment else arm.name,
        job_type="learn" if run.costs else "eval",
        config=_config(run, arm, experiment),
        dir=run.folder,
        reinit="create_new",
        settings=wandb.Settings(**quiet, finish_timeout=_FINISH_TIMEOUT_S),
    ) as mirrored:
        _log(run, mirrored)
        print(f"{name}: {mirrored.url if mode == 'online' else Path(mirrored.dir).parent}")
    write_file(file, state.model_copy(update={"logged": state.logged | {mode: content}}).model_dump_json(indent=1))


def _config(run: Run, arm: Arm, experiment: str) -> dict[str, Any]:
    first, settings = run.scores[0], (run.stored("campaign.json") or {}).get("settings", {})
    # The command of an external agent may hold a secret, and a model's name a dot, which no key may.
    settings = {name: value for name, value in settings.items() if name not in ("external", "prices")}
    varied = {
        key.replace(".", "_"): value for key, value in arm.varied.items() if not key.startswith(("external", "prices"))
    }
    named = {"experiment": experiment, "arm": arm.name, "varied": varied}
    return settings | named | {"track": first.track, "perception": first.perception, "protocol": first.protocol}


def _log(run: Run, mirrored: wandb.Run) -> None:
    summary = run.stored("summary.json") or {}
    for budget in BUDGETS:
        mirrored.define_metric(f"success_by_{budget}", step_metric=budget)
    for point in run.curve():
        mirrored.log(
            {key: value for b in BUDGETS for key, value in ((b, getattr(point, b)), (f"success_by_{b}", point.success))}
        )
    splits = sorted({row.split for row in run.scores})
    rows = [
        [task, split, s.successes, s.trials, s.rate, *wilson(s)]
        for split in splits
        for task, s in by_task(run.on(split)).items()
    ]
    table = wandb.Table(["task", "seeds", "successes", "trials", "success", "low", "high"], rows)
    mirrored.log({"tasks": table, **dict(_videos(run))})
    for split in splits:
        score = total(run.on(split))
        mirrored.summary.update(
            {f"{split}/successes": score.successes, f"{split}/trials": score.trials, f"{split}/success": score.rate}
        )
    if (run.folder / "skills").is_dir():
        library = wandb.Artifact(
            f"skills-{mirrored.id}", "skill-library", metadata={"snapshot": summary.get("snapshot")}
        )
        library.add_dir(str(run.folder / "skills"))
        mirrored.log_artifact(library)


def _videos(run: Run) -> Iterator[tuple[str, wandb.Video]]:
    """Yields the first solved episode and the first failed one."""
    from aspire.reports.replay import Replay
    from aspire.reports.video import Video, video_file

    for row in {row.task_success: row for row in reversed(run.on(run.split)) if row.record}.values():
        record = run.folder / row.record
        video = record / "media" / video_file(_CAMERA)
        try:
            if not video.exists():
                with Replay(record) as replay:
                    Video(record, _CAMERA, _TICKS_A_FRAME).write(replay.evidence, video, Progress())
        except AspireError as error:  # A cluster's driver may be unable to render.
            print(f"No video: {error}")
        else:
            name = "solved" if row.task_success else "failed"
            yield f"videos/{name}", wandb.Video(str(video), caption=f"{row.task}, seed {row.seed}", format="mp4")


def main(folder: Path, *only: str) -> None:
    """Logs every run of a folder, or one arm's repeat."""
    manifest = read_manifest(folder)
    for arm in load(folder, only[0] if only and manifest else None):
        for repeat, run in enumerate(arm.runs):
            if not only or str(repeat) == only[1]:
                log_run(
                    run,
                    arm,
                    f"{arm.name} #{repeat}" if len(arm.runs) > 1 else arm.name,
                    manifest.name if manifest else "",
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
