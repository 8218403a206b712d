"""Messages between host and program. The host reads only size-capped JSON with raw arrays behind it, never a pickle."""

import copyreg
import io
import json
import pickle
import socket
import struct
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np

from aspire.contracts import results  # noqa: F401  (Importing the values registers their types.)
from aspire.contracts.values import Deferred, Value, fields_of

MAX_MESSAGE_BYTES = 64_000_000

_SIZES = struct.Struct("<II")
_DTYPES = {np.dtype(code): np.dtype(code).name for code in "?bBhHiIlLefd"}
_DTYPES_BY_NAME = {name: dtype for dtype, name in _DTYPES.items()}
_AS_THEY_ARE = frozenset({str, int, float, bool, type(None)})
_JSON = json.JSONEncoder(check_circular=False)


class MessageError(ValueError):
    """A message is too large or malformed."""


class _End:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._incoming = connection.makefile("rb")

    def _write(self, head: bytes, tail: bytes | bytearray = b"") -> None:
        self._connection.sendall(b"".join([_SIZES.pack(len(head), len(tail)), head, tail]))

    def _read(self, size: int) -> bytes:
        content = self._incoming.read(size)
        if len(content) < size:
            raise EOFError
        return content

    def close(self) -> None:
        self._incoming.close()


class HostEnd(_End):
    """It sends pickles, which are several times as quick, since the program may trust its host."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection)
        self.deferred: list[Deferred[Any]] = []
        self._pickled = io.BytesIO()
        self._pickler = pickle.Pickler(self._pickled, protocol=5)  # This one keeps arrays read-only.
        self._pickler.dispatch_table = copyreg.dispatch_table | {Deferred: self._handle_for}
        self._decoder = json.JSONDecoder(object_hook=self._decode)
        self._arrays = b""

    def send(self, message: object) -> None:
        """Sends a message. A deferred field crosses as a number, and its content only if that is asked for."""
        self._pickler.dump(message)
        self._write(self._pickled.getvalue())
        self._pickler.clear_memo()
        self._pickled.truncate(self._pickled.seek(0))

    def receive(self) -> Any:
        """Returns the next message. Raises `EOFError` if the other end is gone, and `MessageError` on nonsense."""
        text_size, arrays_size = _SIZES.unpack(self._read(_SIZES.size))
        if text_size + arrays_size > MAX_MESSAGE_BYTES:
            raise MessageError("The message is too large.")
        text, self._arrays = self._read(text_size), self._read(arrays_size)
        try:
            return self._decoder.decode(text.decode())
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise MessageError(f"The message is malformed: {error}") from None

    def _handle_for(self, deferred: Deferred[Any]) -> tuple[Any, ...]:
        self.deferred.append(deferred)
        return Remote, (len(self.deferred) - 1,)

    def _decode(self, node: dict[str, Any]) -> object:
        """Objects with a `$` key stand for what JSON cannot hold."""
        match node.pop("$", None):
            case None:
                return node
            case "dict":
                return dict(node["pairs"])
            case "array":
                start, end = node["bytes"]
                return np.frombuffer(self._arrays[start:end], _DTYPES_BY_NAME[node["dtype"]]).reshape(node["shape"])
            case "deferred":
                return self.deferred[node["handle"]]
            case name:
                return Value.types[name](**node)


class Remote(Deferred[Any]):
    """A deferred field in the program's process, which `fetch` gets from the host."""

    fetch: Callable[[int], Any]

    def __init__(self, handle: int) -> None:
        self.handle = handle
        super().__init__(lambda: Remote.fetch(handle))


class GuestEnd(_End):
    """The program's end."""

    def send(self, message: object) -> None:
        """Sends a message. Raises `TypeError` or `MessageError`, having sent nothing, if it cannot be encoded."""
        arrays = bytearray()
        text = _JSON.encode(_encode(message, arrays)).encode()
        if len(text) + len(arrays) > MAX_MESSAGE_BYTES:
            raise MessageError(f"A call may carry at most {MAX_MESSAGE_BYTES:,} bytes.")
        self._write(text, arrays)

    def receive(self) -> Any:
        """Returns the next message. Raises `EOFError` if the host is gone."""
        size, _ = _SIZES.unpack(self._read(_SIZES.size))
        return pickle.loads(self._read(size))


def _encode(item: Any, arrays: bytearray) -> object:
    if type(item) in _AS_THEY_ARE:
        return item
    match item:
        case list() | tuple() | range():
            return [part if type(part) in _AS_THEY_ARE else _encode(part, arrays) for part in item]
        case Value():
            encoded = fields_of(item)
            for name, content in encoded.items():
                if type(content) not in _AS_THEY_ARE:
                    encoded[name] = _encode(content, arrays)
            return encoded | {"$": type(item).__name__}
        case np.ndarray() if item.dtype in _DTYPES:
            start = len(arrays)
            arrays += item.tobytes()
            return {"$": "array", "dtype": _DTYPES[item.dtype], "shape": item.shape, "bytes": [start, len(arrays)]}
        case np.ndarray() if not item.dtype.isnative:
            return _encode(item.astype(item.dtype.newbyteorder("=")), arrays)
        case dict():
            encoded = {str(key): _encode(content, arrays) for key, content in item.items()}
            return {"$": "dict", "pairs": list(encoded.items())} if "$" in encoded else encoded
        case Enum():
            return item.value
        case np.generic() if item.dtype in _DTYPES or isinstance(item, str):
            return item.item()
        case Remote():
            return {"$": "deferred", "handle": item.handle}
    raise TypeError(f"A value of the type {type(item).__name__} cannot be passed to a tool.")
