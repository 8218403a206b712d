"""Calls by name over a Unix socket, in JSON, with raw bytes beside an answer."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Client, Connection, Listener
from typing import Any, NamedTuple

from aspire.contracts.errors import EngineError, InputError


class WithBytes(NamedTuple):
    """An answer that has bytes beside it."""

    content: Any
    raw: bytes


class Caller:
    """The asking end. Threads may share it."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, threading.Lock()
        try:
            self._connection = Client(path, "AF_UNIX")
        except OSError as error:
            raise InputError(f"Nothing answers at {path}: {error}. Is the twin running?") from None

    def call(self, name: str, **arguments: object) -> WithBytes:
        try:
            with self._lock:
                self._connection.send_bytes(json.dumps([name, arguments]).encode())
                (error, content), raw = json.loads(self._connection.recv_bytes()), self._connection.recv_bytes()
        except (OSError, EOFError):
            raise EngineError(f"The twin at {self._path} has ended.") from None
        if error:
            raise InputError(error)
        return WithBytes(content, raw)

    def close(self) -> None:
        self._connection.close()


def serve(path: str, functions: Mapping[str, Callable[..., Any]]) -> None:
    """Answers calls for as long as this process lives, with a thread for each caller."""

    def accept() -> None:
        while True:
            threading.Thread(target=_answer, args=[listener.accept(), functions], daemon=True).start()

    listener = Listener(path, "AF_UNIX", backlog=16)
    threading.Thread(target=accept, daemon=True).start()


def _answer(connection: "Connection[Any, Any]", functions: Mapping[str, Callable[..., Any]]) -> None:
    with connection, suppress(OSError, EOFError):
        while True:
            name, arguments = json.loads(connection.recv_bytes())
            try:
                error, answer = None, functions[name](**arguments)
            except ValueError as refusal:
                error, answer = str(refusal), None
            content, raw = answer if isinstance(answer, WithBytes) else (answer, b"")
            connection.send_bytes(json.dumps([error, content]).encode())
            connection.send_bytes(raw)
