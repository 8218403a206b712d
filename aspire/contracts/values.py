"""The base of every value that a program sees: frozen, validated, and lazy where that saves a render."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, cast, dataclass_transform

import numpy as np
import pydantic
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]


class Deferred[T]:
    """A field that is computed when it is first read."""

    def __init__(self, compute: Callable[[], T]) -> None:
        self.compute = compute


def defer[T](compute: Callable[[], T]) -> T:
    """Stands in for `compute()` as a lazy or deferrable field of a `Value`."""
    return cast(T, Deferred(compute))


deferrable = pydantic.WrapValidator(lambda given, check: given if isinstance(given, Deferred) else check(given))


def array_field(dtype: DTypeLike, *shape: int | str, lazy: bool = False) -> pydantic.PlainValidator:
    """Validates a field as a finite, read-only array. A name in `shape` is a dimension of any size."""
    expected = f"({', '.join(map(str, shape))})"
    fixed = [(axis, size) for axis, size in enumerate(shape) if isinstance(size, int)]

    def convert(given: object) -> object:
        if lazy and isinstance(given, Deferred):
            return given
        try:
            array = np.array(given, dtype=dtype)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"expected numbers in the shape {expected}") from None
        if array.ndim != len(shape) or (fixed and any(array.shape[axis] != size for axis, size in fixed)):
            raise ValueError(f"expected the shape {expected}, got {array.shape}")
        if array.dtype.kind == "f" and np.count_nonzero(np.isfinite(array)) < array.size:
            raise ValueError("every number must be finite, got NaN or infinity")
        array.flags.writeable = False
        return array

    return pydantic.PlainValidator(convert)


Vector3 = Annotated[Floats, array_field(np.float64, 3)]
Joints = Annotated[Floats, array_field(np.float64, "joints")]
Mask = Annotated[NDArray[np.bool_], array_field(np.bool_, "height", "width", lazy=True)]


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
class Value:
    """Makes each subclass a frozen, validated dataclass that can cross the sandbox's channel."""

    types: ClassVar[dict[str, type["Value"]]] = {}

    def __init_subclass__(cls) -> None:
        config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)
        pydantic.dataclasses.dataclass(cls, frozen=True, repr=False, eq=False, config=config)
        Value.types[cls.__name__] = cls
        # A default left on the class would hide a deferred field from __getattr__.
        for field in dataclasses.fields(cast(Any, cls)):
            if field.name in vars(cls):
                delattr(cls, field.name)

    def __post_init__(self) -> None:
        fields, deferred = vars(self), {}
        for name, content in tuple(fields.items()):
            if isinstance(content, Deferred):
                deferred[name] = fields.pop(name)
        fields["_deferred"] = deferred

    if not TYPE_CHECKING:  # Otherwise every misspelt attribute would type-check.

        def __getattr__(self, name):
            if name not in vars(self).get("_deferred", ()):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            content = vars(self)[name] = self._deferred[name].compute()
            if isinstance(content, np.ndarray):
                content.flags.writeable = False
            return content

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and _equal(fields_of(self), fields_of(other))

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        shown = (f"{k}={'...' if isinstance(v, Deferred) else repr(v)}" for k, v in fields_of(self).items())
        return f"{type(self).__name__}({', '.join(shown)})"


def _equal(this: Any, that: Any) -> bool:
    """Compares arrays by content, and deferred fields by identity."""
    if isinstance(this, dict) and isinstance(that, dict):
        return this.keys() == that.keys() and all(_equal(content, that[key]) for key, content in this.items())
    if isinstance(this, np.ndarray) or isinstance(that, np.ndarray):
        return np.array_equal(this, that)
    return bool(this == that)


def fields_of(value: Value) -> dict[str, Any]:
    """Returns a value's fields, leaving the deferred ones uncomputed."""
    stored = vars(value) | vars(value)["_deferred"]
    return {name: stored[name] for name in cast(Any, value).__dataclass_fields__}


def peek(value: Value, name: str) -> Any:
    """Returns a field without keeping it on the value, for host code that holds values for a whole episode."""
    content = fields_of(value)[name]
    return content.compute() if isinstance(content, Deferred) else content
