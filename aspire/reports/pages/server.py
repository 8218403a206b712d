"""Serves a results folder's pages on loopback. An address is looked up among the pages', and never used as a path."""

import mimetypes
import re
import sqlite3
import sys
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from aspire.contracts.errors import AspireError, InputError
from aspire.reports.pages.episode import ShownEpisode, episode_page
from aspire.reports.pages.media import Media
from aspire.reports.pages.rendering import ASSETS, POLICY, render
from aspire.reports.pages.site import FIRST_PAGE, Site
from aspire.reports.runs import MANIFEST

# Another name is a foreign site that has pointed itself at this machine. Any port will do, as after `ssh -L`.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_RANGE = re.compile(r"bytes=([0-9]{1,18})-([0-9]{0,18})|bytes=-([0-9]{1,18})")
_HTML = "text/html; charset=utf-8"
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Accept-Ranges": "bytes",
}


class Viewer(ThreadingHTTPServer):
    """Reads the folder again whenever its results have changed. Port 0 stands for any that is free."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._site = Site(folder, "all")
        self._read_at = self._changes()
        self._media = Media()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
        self.address = f"http://127.0.0.1:{self.server_port}/"

    def server_close(self) -> None:
        super().server_close()
        self._media.close()

    def content(self, address: str) -> str | Path | None:
        """Returns the page or the file at an address, if there is one."""
        if address in ASSETS:
            return ASSETS[address]
        site = self._current_site()
        if address in site.pages:
            return site.pages[address]()
        if address.endswith(".html") and (found := site.find_episode(address.removesuffix(".html"))):
            return episode_page(site, *found, lambda _: None)
        if (media := re.fullmatch(r"media/([^/]+)/(.+)", address)) and (found := site.find_episode(media[1])):
            run, row = found
            episode = ShownEpisode(run.record(row))
            return self._media.file(episode, media[2]) if media[2] in episode.media else None
        return site.files.get(address)

    def _current_site(self) -> Site:
        with self._lock:
            if (changes := self._changes()) != self._read_at:
                self._site, self._read_at = Site(self._folder, "all"), changes
            return self._site

    def _changes(self) -> list[int]:
        names = ("ledger.sqlite", "summary.json", "curriculum.json")
        files = [self._folder / MANIFEST, *(run.run.folder / name for run in self._site.runs for name in names)]
        return [file.stat().st_mtime_ns if file.exists() else 0 for file in files]


class _Handler(BaseHTTPRequestHandler):
    server: Viewer

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps the terminal for what went wrong."""

    def handle(self) -> None:
        with suppress(ConnectionError, CancelledError):  # The browser has moved on, or the viewer is ending.
            super().handle()

    def do_GET(self) -> None:
        if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            return self._refuse(HTTPStatus.FORBIDDEN, "These pages are served as 127.0.0.1 or localhost only.")
        try:
            content = self.server.content(self.path.partition("?")[0].removeprefix("/") or FIRST_PAGE)
            if isinstance(content, Path):
                return self._send_file(content)
        except ConnectionError:
            raise
        except (AspireError, ValueError, OSError, sqlite3.Error) as error:
            print(f"Cannot show {self.path!r}: {str(error)!r}", file=sys.stderr)
            return self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, str(error))
        if content is None:
            return self._refuse(HTTPStatus.NOT_FOUND, "These results have no such page.")
        return self._send(HTTPStatus.OK, _HTML, content.encode())

    def do_HEAD(self) -> None:
        self.do_GET()

    def _send_file(self, file: Path) -> None:
        content, kind = file.read_bytes(), mimetypes.types_map[file.suffix]
        if not (wanted := _RANGE.fullmatch(self.headers.get("Range", ""))):
            return self._send(HTTPStatus.OK, kind, content)
        (first, last, tail), size = wanted.groups(), len(content)
        start = max(size - int(tail), 0) if tail else int(first)
        end = min(int(last) + 1, size) if last else size
        if start >= end:
            return self._send(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, kind, b"", f"*/{size}")
        return self._send(HTTPStatus.PARTIAL_CONTENT, kind, content[start:end], f"{start}-{end - 1}/{size}")

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, _HTML, render("refusal", title=status.phrase, message=message).encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes, span: str | None = None) -> None:
        self.send_response(status)
        headers = _HEADERS | {"Content-Type": kind, "Content-Length": str(len(content))}
        for name, value in (headers | ({"Content-Range": f"bytes {span}"} if span else {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)
