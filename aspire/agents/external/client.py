"""`aspire job`. A confined agent runs a copy of this file, so it imports nothing but the standard library."""

import argparse
import base64
import json
import os
import re
import socket
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

SOCKET = Path(".aspire/socket")
OPEN_JOBS = "open"  # In a run's folder: for each job that waits, a file with the path of its folder.

_MAX_FILE_BYTES = 1_000_000
_POLL_S = 0.2
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_USAGE = """\
usage: aspire job list [--run RUN] [--json]        the jobs of a running `aspire learn --agent external`
       aspire job claim [--run RUN] [--wait S]     takes the next one, and prints its folder; see its --help
       aspire job guide                            prints an Agent Skill that teaches all this
       aspire job transcript FOLDER                prints a stored job, RUN/jobs/NAME
       aspire job [--job FOLDER] TOOL [ARGUMENTS]  calls a tool of the job whose folder this is"""


class JobError(Exception):
    """A job cannot be found or reached, or a file cannot be sent to it."""


def connect(folder: Path, request: dict[str, Any]) -> socket.socket:
    """Sends a request to the job that a folder belongs to."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(folder / SOCKET))
        connection.sendall(f"{json.dumps(request)}\n".encode())
    except OSError:
        connection.close()
        raise JobError(f"No open job has the folder {folder}. `aspire job list` shows those that are.") from None
    return connection


def ask(folder: Path, **request: Any) -> dict[str, Any]:
    """Returns a job's answer to a request."""
    with connect(folder, request) as connection, connection.makefile("rb") as stream:
        try:
            return dict(json.loads(stream.readline()))
        except (OSError, ValueError):
            raise JobError(
                "The run has stopped. Once it is resumed, `aspire job claim` gives this job again, as it stood."
            ) from None


def own_folder() -> Path | None:
    """Returns the job's folder that the working directory is in."""
    with suppress(FileNotFoundError):  # A finished job's folder is removed.
        return next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / SOCKET).exists()), None)
    return None


def open_jobs(run: Path | None) -> Iterator[dict[str, Any]]:
    """Yields the jobs that a run has open, oldest first. With no run, those of every run under results/."""
    if run and not (run / "ledger.sqlite").exists():
        raise JobError(f"{run} is no run's folder. Give the one that the waiting command printed.")
    for notice in sorted(run.glob(f"{OPEN_JOBS}/[!.]*") if run else Path().glob(f"results/*/{OPEN_JOBS}/[!.]*")):
        with suppress(OSError, JobError):  # It has just ended, or its run was killed.
            folder = Path(notice.read_text(encoding="utf-8"))
            yield ask(folder, request="describe") | {"folder": str(folder)}


def claim(run: Path | None, wait_s: float, worked_on: Sequence[str] = (), **wanted: str | None) -> dict[str, Any]:
    """Takes the next job that nobody has, but never the verification of a task that the caller has worked on.

    Args:
        wanted: The `role` or the `task` that it must have.
    """
    deadline = time.monotonic() + wait_s
    while True:
        jobs = list(open_jobs(run))
        waiting = [
            job for job in jobs if not job["claimed"] and all(its in (None, job[key]) for key, its in wanted.items())
        ]
        for job in waiting:
            if job["role"] != "verifier" or job["task"] not in worked_on:
                with suppress(JobError):
                    if ask(Path(job["folder"]), request="claim")["granted"]:
                        return job | {"claimed": True}
        if waiting and all(job["role"] == "verifier" and job["task"] in worked_on for job in waiting):
            raise JobError("The only job that waits verifies a task that you have worked on. It needs a fresh agent.")
        if time.monotonic() >= deadline:
            if jobs:
                states = (f"{job['name']} is {'taken' if job['claimed'] else 'not what you asked for'}" for job in jobs)
                raise JobError(f"No job is waiting for you: {'; '.join(states)}.")
            raise JobError("No job is waiting. The run may be busy with episodes, finished, or elsewhere: see --run.")
        time.sleep(_POLL_S)


def tool_parser(tool: dict[str, Any]) -> argparse.ArgumentParser:
    """Makes a tool's required arguments positional, and the others options. Long texts are given as files."""
    parser = argparse.ArgumentParser(f"aspire job {_command(tool)}", description=tool["description"])
    schema = tool["input_schema"]
    for name, argument in schema["properties"].items():
        is_file, required = "contentMediaType" in argument, name in schema.get("required", ())
        parser.add_argument(
            name if required or is_file else f"--{name.replace('_', '-')}",
            nargs="?" if is_file and not required else None,
            type=Path if is_file else {"integer": int, "number": float}.get(argument["type"], str),
            choices=argument.get("enum"),
            metavar="FILE" if is_file else None if required and "enum" in argument else name.upper(),
            help=" ".join([argument.get("description", ""), *argument.get("enum", ())]).replace("%", "%%"),
        )
    return parser


def usage(tool: dict[str, Any]) -> str:
    """Returns how a tool is called, on one line."""
    return " ".join(tool_parser(tool).format_usage().replace(" [-h]", "").split()[3:])


def _command(tool: dict[str, Any]) -> str:
    return str(tool["name"]).replace("_", "-")


def _show(text: str, *, error: bool = False) -> None:
    print(_CONTROL_CHARACTERS.sub("?", text), file=sys.stderr if error else sys.stdout)


def _read(file: Path, folder: Path) -> str:
    path = file if file.exists() else folder / file
    if not path.resolve().is_relative_to(folder.resolve()):
        raise JobError(f"{file} is outside this job's folder, {folder}.")
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise JobError(f"{file} is larger than the limit of {_MAX_FILE_BYTES:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise JobError(f"Cannot read {file} as UTF-8 text: {error}") from None


def _call_tool(folder: Path, words: Sequence[str]) -> int:
    tools = {_command(tool): tool for tool in ask(folder, request="tools")["tools"]}
    if not words or not (tool := tools.get(words[0].replace("_", "-"))):
        listing = "\n".join(f"  aspire job {usage(tool)}" for tool in tools.values())
        asked_for_help = not words or words[0] in ("-h", "--help")
        _show(
            f"{'' if asked_for_help else f'Unknown tool {words[0]!r}. '}This job's tools:\n{listing}",
            error=not asked_for_help,
        )
        return 0 if asked_for_help else 2
    given = {name: value for name, value in vars(tool_parser(tool).parse_args(words[1:])).items() if value is not None}
    arguments = {name: _read(value, folder) if isinstance(value, Path) else value for name, value in given.items()}
    answer = ask(folder, request="call", tool=tool["name"], arguments=arguments)
    _show(answer["text"], error=answer["is_error"])
    for name, content in answer["pictures"].items():
        (folder / "pictures").mkdir(exist_ok=True)
        (folder / "pictures" / name).write_bytes(base64.b64decode(content))
        _show(f"Picture: {folder / 'pictures' / name}")
    return 2 if answer["is_error"] else 0


def _find_work(command: str, words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(f"aspire job {command}")
    parser.add_argument("--run", type=Path, help="The run's folder. Default: any under results/.")
    parser.add_argument("--json", action="store_true", help="Print one JSON document.")
    if command == "claim":
        parser.add_argument("--wait", type=int, default=60, help="Seconds to wait for a job. Default: 60.")
        parser.add_argument(
            "--role", help="Only a job with this role: actor, proposer, reporter, verifier or debugger."
        )
        parser.add_argument("--task", help="Only a job on this task, such as libero_90:40.")
    options = parser.parse_args(words)
    if command == "claim":
        job = claim(options.run, options.wait, role=options.role, task=options.task)
        _show(json.dumps(job) if options.json else f"{job['name']}\nWork in {job['folder']}, and begin with BRIEF.md.")
    else:
        jobs = list(open_jobs(options.run))
        lines = [f"{'claimed' if job['claimed'] else 'waiting'}  {job['folder']}  {job['name']}" for job in jobs]
        _show(json.dumps(jobs) if options.json else "\n".join(lines) or "No job is open.")
    return 0


def main(words: Sequence[str]) -> int:
    """Runs `aspire job` with these arguments, and returns its exit status."""
    try:
        match words:
            case ["list" | "claim" as command, *rest]:
                return _find_work(command, rest)
            case ["--job", folder, *rest]:
                return _call_tool(Path(folder).absolute(), rest)
            case _ if own := own_folder():
                return _call_tool(own, words)
            case [] | ["-h" | "--help"]:
                _show(_USAGE)
                return 0
        raise JobError(f"This is no open job's folder. Go to one, or name it with --job.\n{_USAGE}")
    except JobError as error:
        _show(f"Error: {error}", error=True)
        return 2


def _relay_mcp(folder: Path) -> None:
    """In confinement there is no MCP library, so the host runs the server and this passes the bytes on."""
    connection = connect(folder, {"request": "mcp"})
    connection.recv(1)  # The host has read the request, and will read nothing that is meant for the server.

    def send() -> None:
        while chunk := os.read(0, 65536):
            connection.sendall(chunk)
        connection.shutdown(socket.SHUT_WR)

    threading.Thread(target=send, daemon=True).start()
    while chunk := connection.recv(65536):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _home = Path(__file__).parents[1]
    match sys.argv[1:]:
        case ["mcp", *_]:
            _relay_mcp(_home)
        case ["job", *_words]:
            sys.exit(main(["--job", str(_home), *_words]))
        case _:
            sys.exit("Here there are only `aspire job` and `aspire mcp`.")
