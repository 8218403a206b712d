"""Lets numba code call a function of MuJoCo's by its address."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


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
