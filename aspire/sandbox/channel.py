"""Messages between host and program: size-capped JSON with raw arrays behind it, and never a pickle."""

import json
import socket
import struct
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import numpy as np

from aspire.contracts import results  # noqa: F401  (Importing the values registers their types.)
from aspire.contracts.values import Deferred, Value, fields_of

MAX_MESSAGE_BYTES = 64_000_000

_SIZES = struct.Struct("<II")
_DTYPES = frozenset(np.dtype(code).name for code in "?bBhHiIlLefd")


class MessageError(ValueError):
    """A message is too large or malformed."""


class Channel:
    """One end of the connection. Objects with a `$` key in the JSON stand for what JSON cannot hold.

    Args:
        to_handle: Numbers a deferred array, which crosses only if it is asked for.
        from_handle: Returns the deferred array of a number.
    """

    def __init__(
        self,
        connection: socket.socket,
        to_handle: Callable[[Deferred[Any]], int],
        from_handle: Callable[[int], Deferred[Any]],
    ) -> None:
        self._connection = connection
        self._to_handle = to_handle
        self._from_handle = from_handle

    def send(self, message: object) -> None:
        """Sends a message. Raises `TypeError` or `MessageError`, having sent nothing, if it cannot be encoded."""
        arrays = bytearray()
        text = json.dumps(self._encode(message, arrays)).encode()
        if len(text) + len(arrays) > MAX_MESSAGE_BYTES:
            raise MessageError(f"A call may carry at most {MAX_MESSAGE_BYTES:,} bytes.")
        self._connection.sendall(b"".join([_SIZES.pack(len(text), len(arrays)), text, arrays]))

    def receive(self) -> Any:
        """Returns the next message. Raises `EOFError` if the other end is gone, and `MessageError` on nonsense."""
        text_size, arrays_size = _SIZES.unpack(self._read(_SIZES.size))
        if text_size + arrays_size > MAX_MESSAGE_BYTES:
            raise MessageError("The message is too large.")
        content = self._read(text_size + arrays_size)
        arrays = memoryview(content)[text_size:]
        try:
            return json.loads(content[:text_size], object_hook=lambda node: self._decode(node, arrays))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise MessageError(f"The message is malformed: {error}") from None

    def _read(self, size: int) -> bytearray:
        content = bytearray(size)
        unfilled = memoryview(content)
        while unfilled:
            received = self._connection.recv_into(unfilled)
            if not received:
                raise EOFError
            unfilled = unfilled[received:]
        return content

    def _encode(self, item: object, arrays: bytearray) -> object:
        match item:
            case Enum():
                return item.value
            case None | str() | int() | float():
                return item
            case np.generic() if item.dtype.name in _DTYPES:
                return item.item()
            case np.ndarray() if item.dtype.name in _DTYPES:
                arrays += bytes(-len(arrays) % 8)
                start = len(arrays)
                arrays += item.astype(item.dtype.name, copy=False).tobytes()
                return {"$": "array", "dtype": item.dtype.name, "shape": item.shape, "bytes": [start, len(arrays)]}
            case Deferred():
                return {"$": "deferred", "handle": self._to_handle(item)}
            case Value():
                return {"$": type(item).__name__} | {k: self._encode(v, arrays) for k, v in fields_of(item).items()}
            case Mapping():
                pairs = [(str(key), self._encode(content, arrays)) for key, content in item.items()]
                return {"$": "dict", "pairs": pairs} if "$" in item else dict(pairs)
            case list() | tuple() | range():
                return [self._encode(element, arrays) for element in item]
        raise TypeError(f"A value of the type {type(item).__name__} cannot be passed to a tool.")

    def _decode(self, node: dict[str, Any], arrays: memoryview) -> object:
        match node.pop("$", None):
            case None:
                return node
            case "dict":
                return dict(node["pairs"])
            case "array":
                if node["dtype"] not in _DTYPES:
                    raise ValueError("arrays hold plain numbers only")
                start, end = node["bytes"]
                return np.frombuffer(arrays[start:end], node["dtype"]).reshape(node["shape"]).copy()
            case "deferred":
                return self._from_handle(node["handle"])
            case name:
                return Value.types[name](**node)
