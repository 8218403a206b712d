"""The arrays of a trace, stored once each by content."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspire.files import content_hash
from aspire.sandbox.plain import shape_of

_INLINE_NUMBERS = 32
# Larger arrays are clouds and images, which the recorded states can give again.
_STORED_BYTES = 32_000


class ArrayStore:
    """Collects the arrays of `trace/arrays.npz`."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def note(self, array: NDArray[Any]) -> object:
        """Returns what stands for an array in the trace: its numbers, its name or only its shape."""
        if array.size <= _INLINE_NUMBERS:
            return array.tolist()
        return shape_of(array) | ({"name": self._store(array)} if array.nbytes <= _STORED_BYTES else {})

    def note_mask(self, mask: NDArray[np.bool_]) -> str:
        """Stores a mask as its height, its width, and the places in the flattened image at which it changes."""
        changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
        return self._store(np.concatenate([mask.shape, changes]).astype(np.int32))

    def packed(self) -> bytes:
        """Returns the content of the file. It is one for all, since on a cluster each file costs the driver time."""
        np.savez(stored := io.BytesIO(), allow_pickle=False, **self._arrays)
        return stored.getvalue()

    def _store(self, array: NDArray[Any]) -> str:
        name = content_hash(f"{array.dtype} {array.shape}".encode() + array.tobytes())
        self._arrays[name] = array.copy()
        return name


def _load(folder: Path, name: str) -> NDArray[Any]:
    with np.load(folder / "trace/arrays.npz") as arrays:
        return np.asarray(arrays[name])


def read_array(folder: Path, noted: Any) -> NDArray[Any] | None:
    """Returns the array that something in a stored episode's trace stands for, unless only its shape was kept."""
    if not isinstance(noted, dict):
        return np.array(noted)
    return _load(folder, noted["name"]) if "name" in noted else None


def read_mask(folder: Path, name: str) -> NDArray[np.bool_]:
    """Returns a mask of a stored episode."""
    height, width, *changes = _load(folder, name)
    flips = np.zeros(height * width, np.bool_)
    flips[changes] = True
    return np.logical_xor.accumulate(flips).reshape(height, width)
