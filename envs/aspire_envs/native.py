"""Reaches the functions of MuJoCo's own library, from compiled code and where the bindings lack them."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mujoco
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_LIBRARY = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco.so*"))))
_STOCK_CACHE_BYTES = 500 * 2**20


def address_of(function: str) -> int:
    """Returns the address of a function in the library that the `mujoco` package has loaded."""
    return ctypes.c_size_t.from_buffer(getattr(_LIBRARY, function)).value


@contextmanager
def without_compiler_caches() -> Iterator[None]:
    """Keeps MuJoCo from holding two more copies of the assets of a model that is built inside: up to 700 MB."""
    _LIBRARY.mj_globalCache.restype = ctypes.c_void_p
    cache = ctypes.c_void_p(_LIBRARY.mj_globalCache())
    _LIBRARY.mj_setCacheSize(cache, ctypes.c_size_t(0))
    try:
        yield
    finally:
        _LIBRARY.mj_freeLastXML()
        _LIBRARY.mj_setCacheSize(cache, ctypes.c_size_t(_STOCK_CACHE_BYTES))


def _call(_typing: Any, function: Any, model: Any, data: Any) -> Any:
    """Calls `void function(mjModel*, mjData*)`, all three given as integers.

    Integers, because ctypes arguments cost 200 microseconds a call and ctypes globals defeat numba's cache.
    """

    def generate(_context: Any, builder: Any, _signature: Any, addresses: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        callee = builder.inttoptr(addresses[0], ir.FunctionType(ir.VoidType(), [pointer, pointer]).as_pointer())
        builder.call(callee, [builder.inttoptr(address, pointer) for address in addresses[1:]])

    return types.void(types.int64, types.int64, types.int64), generate


call: Any = intrinsic(_call)
