"""Gives a scene's memory back to the system. A model is hundreds of megabytes, mostly textures."""

import ctypes
import gc
import mmap

import numpy as np
from numpy.typing import NDArray

_LIBC = ctypes.CDLL(None)


def release_freed_memory() -> None:
    """Models sit in reference cycles, and glibc keeps freed memory unless it is asked."""
    gc.collect()
    _LIBC.malloc_trim(0)


def discard(unwanted: NDArray[np.uint8]) -> None:
    """Frees the whole pages of an array that cannot be freed itself. They read as zeros afterwards."""
    aligned = unwanted[-unwanted.ctypes.data % mmap.PAGESIZE :]
    size = len(aligned) - len(aligned) % mmap.PAGESIZE
    _LIBC.madvise(ctypes.c_void_p(aligned.ctypes.data), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
