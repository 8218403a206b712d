"""`aspire replay`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aspire.cli import options


def replay(
    episode: Annotated[Path, Argument(help="An episode's folder, as `aspire run` prints it.")],
    camera: Annotated[str, Option(help="The camera of the keyframes and the video.")] = "agentview",
    pictures: Annotated[bool, Option(help="Render the keyframes, overlays and contact sheet.")] = True,
    video: Annotated[bool, Option(help="Render the MP4.")] = True,
    every: Annotated[int, Option(min=1, max=20, help="Ticks from one frame of the video to the next.")] = 2,
    out: Annotated[Path | None, Option(help="Where the media go. Default: media/ in the episode's folder.")] = None,
    as_json: options.Json = False,
) -> None:
    """Check that an episode's commands reproduce its states, and render its evidence. Exits with 1 if they do not."""
    from aspire.cli.output import show, show_json, working
    from aspire.episodes.record import check_record
    from aspire.evaluation.hosts import default_workers
    from aspire.reports.replay import Replay
    from aspire.reports.video import Video

    check_record(episode)
    with (
        working() as progress,
        Video(episode, camera, every, default_workers()) if video else nullcontext() as film,
        Replay(episode) as replayed,
    ):
        check = replayed.check()
        files = replayed.write_media(out or episode / "media", camera, pictures, film, progress)
    info = replayed.info
    if as_json:
        media = [str(file.absolute()) for file in files]
        show_json(
            {
                "task": info.task,
                "seed": info.seed,
                **(check.model_dump() if check else {"reproduced": None}),
                "seconds_by_use": info.seconds_by_use,
                "media": media,
            }
        )
    else:
        show(f"{info.task}, seed {info.seed}: {info.instruction}", f"Replay: {check or 'a real trial is only shown.'}")
        show(f"Time:   {info.seconds:.2f} s: " + ", ".join(f"{use} {s:.2f}" for use, s in info.seconds_by_use.items()))
        show(*(f"Media:  {path}" for path in dict.fromkeys(f.parent if f.stem[0].isdigit() else f for f in files)))
    if check and not check.reproduced:
        raise Exit(1)
