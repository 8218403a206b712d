"""MuJoCo's own library, for what its Python bindings do not offer."""

import ctypes
from pathlib import Path

import mujoco

_LIBRARY = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco.so*"))))


def address_of(function: str) -> int:
    """Returns the address of a function, for compiled code to call."""
    return ctypes.c_size_t.from_buffer(getattr(_LIBRARY, function)).value


def disable_asset_cache() -> None:
    """Must be called before any model is compiled."""
    _LIBRARY.mj_globalCache.restype = ctypes.c_void_p
    _LIBRARY.mj_setCacheSize(ctypes.c_void_p(_LIBRARY.mj_globalCache()), ctypes.c_size_t(0))


def forget_last_xml() -> None:
    """Frees the parsed form of the last model, which holds a second copy of its meshes and textures."""
    _LIBRARY.mj_freeLastXML()
