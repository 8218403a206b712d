"""Serves one job on a Unix socket in its folder: a line of JSON in, and a line of JSON out."""

import base64
import json
import socketserver
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, Self

from aspire.agents.desk import Desk
from aspire.agents.external.client import SOCKET

_MAX_REQUEST_BYTES = 8_000_000
_POLL_S = 0.02


class Counter(socketserver.ThreadingUnixStreamServer):
    """Answers while it is entered.

    Attributes:
        over: Set when the job's last answer has been sent, or when something of ours has failed.
        failure: That failure, which the agent is not to blame for.
    """

    daemon_threads = True

    def __init__(self, desk: Desk, folder: Path) -> None:
        (folder / SOCKET).parent.mkdir()
        super().__init__(str(folder / SOCKET), _Handler)
        self.desk, self.folder = desk, folder
        self.over = threading.Event()
        self.failure: Exception | None = None
        self._claim = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[_POLL_S], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: object) -> dict[str, Any]:
        desk, job = self.desk, self.desk.toolbox.job
        match request:
            case {"request": "describe"}:
                return {"name": job.name, "role": job.role, "task": job.task, "claimed": self._claim.locked()}
            case {"request": "claim"}:
                return {"granted": self._claim.acquire(blocking=False)}
            case {"request": "tools"}:
                return {"tools": [tool.definition() for tool in desk.tools.values()]}
            case {"request": "call", "tool": str(tool), "arguments": arguments}:
                self._claim.acquire(blocking=False)
                called = desk.call(tool, arguments)
                pictures = {name: base64.b64encode(desk.transcript.picture(name)).decode() for name in called.pictures}
                return {"text": called.text, "is_error": called.is_error, "pictures": pictures}
        return {"text": "That is no request that `aspire job` makes.", "is_error": True, "pictures": {}}


class _Handler(socketserver.StreamRequestHandler):
    server: Counter

    def handle(self) -> None:
        try:
            request = json.loads(self.rfile.readline(_MAX_REQUEST_BYTES))
            # What cannot be written to the transcript again is no request: NaN, or half a surrogate pair.
            json.dumps(request, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError):
            request = None
        if request == {"request": "mcp"}:
            return self._serve_mcp()
        try:
            answer = self.server.answer(request)
        except Exception as error:  # noqa: BLE001  (It is raised again in the thread that waits for the job.)
            self.server.failure = error
            return self.server.over.set()
        try:
            self.wfile.write(f"{json.dumps(answer)}\n".encode())
        except ConnectionError:
            pass  # The agent stopped waiting. The call is on record, and a run's episodes are kept.
        finally:
            if self.server.desk.finished:
                self.server.over.set()
        return None

    def _serve_mcp(self) -> None:
        self.wfile.write(b".")
        command = [sys.executable, "-P", "-m", "aspire.agents.external.mcp_server", str(self.server.folder)]
        subprocess.run(command, stdin=self.connection, stdout=self.connection, check=False)
