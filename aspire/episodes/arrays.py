"""The arrays of a trace, stored once each by content."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspire.sandbox.plain import shape_of

_INLINE_NUMBERS = 32
# Larger arrays are clouds and images, which the recorded states can give again.
_STORED_BYTES = 32_000


class ArrayStore:
    """Collects the files of `trace/arrays`."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def note(self, array: NDArray[Any]) -> object:
        """Returns what stands for an array in the trace: its numbers, its file or only its shape."""
        if array.size <= _INLINE_NUMBERS:
            return array.tolist()
        return shape_of(array) | ({"file": self._store(array)} if array.nbytes <= _STORED_BYTES else {})

    def note_mask(self, mask: NDArray[np.bool_]) -> str:
        """Stores a mask as its height, its width, and the places in the flattened image at which it changes."""
        changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
        return self._store(np.concatenate([mask.shape, changes]).astype(np.int32))

    def _store(self, array: NDArray[Any]) -> str:
        stored = io.BytesIO()
        np.save(stored, array)
        file = f"arrays/{hashlib.sha256(stored.getbuffer()).hexdigest()[:20]}.npy"
        self.files[file] = stored.getvalue()
        return file


def read_array(folder: Path, noted: Any) -> NDArray[Any] | None:
    """Returns the array that something in a stored episode's trace stands for, unless only its shape was kept."""
    if not isinstance(noted, dict):
        return np.array(noted)
    return np.asarray(np.load(folder / "trace" / noted["file"])) if "file" in noted else None


def read_mask(folder: Path, file: str) -> NDArray[np.bool_]:
    """Returns a mask of a stored episode."""
    height, width, *changes = np.load(folder / "trace" / file)
    flips = np.zeros(height * width, np.bool_)
    flips[changes] = True
    return np.logical_xor.accumulate(flips).reshape(height, width)
