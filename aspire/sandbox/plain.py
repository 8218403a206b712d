"""Turns values into plain JSON, for a program's `result` and for the trace."""

import math
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from aspire.contracts.results import StepResult
from aspire.contracts.values import Deferred, Value, fields_of

_MAX_DEPTH = 40


def plain(item: object, array: Callable[[NDArray[Any]], object] = np.ndarray.tolist, depth: int = 0) -> JsonValue:
    """Returns strict JSON for anything. Images are left out, and NaN and infinity become None.

    Args:
        array: Stands in for each array.
    """
    if depth > _MAX_DEPTH:
        return "<nested too deeply>"
    match item:
        case Enum():
            return plain(item.value)
        case float():
            return float(item) if math.isfinite(item) else None
        case str():
            return item.encode(errors="replace").decode()
        case int():
            return item if item.bit_length() < 1024 else None
        case None | Deferred():
            return None
        case np.generic() if item.dtype.kind in "biu" or item.dtype.name in ("float16", "float32"):
            return plain(item.item())
        case np.ndarray():
            return plain(array(item), array, depth + 1)
        case StepResult():
            return plain(fields_of(item) | {"observation": item.observation}, array, depth)
        case Value():
            return plain(fields_of(item), array, depth)
        case Mapping():
            return {str(plain(key)): plain(content, array, depth + 1) for key, content in item.items()}
        case list() | tuple() | range() | set() | frozenset():
            return [plain(element, array, depth + 1) for element in item]
    return f"<{type(item).__name__}>"


def shape_of(array: NDArray[Any]) -> dict[str, object]:
    """Stands in for an array that is too large to list."""
    return {"shape": array.shape, "dtype": array.dtype.name}
