"""A small, clean process that forks one confined child for each episode.

It is started by exec with an empty environment, so a child inherits no simulator, credential or thread. For each
episode the host sends the limits and two descriptors, and later a byte to have the child killed and reaped.
"""

import errno
import faulthandler
import importlib
import os
import random
import resource
import signal
import socket
import sys
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from aspire.contracts.trials import Limits
from aspire.sandbox.guest import Guest

_MAX_REPORT_BYTES = 100_000
# No open, socket, exec, clone, kill or ptrace: memory, the two descriptors that the child holds, and leaving.
_SYSTEM_CALLS = (
    *("brk", "mmap", "mremap", "munmap", "mprotect", "madvise", "futex", "getrandom"),
    *("read", "write", "recvfrom", "sendto", "rt_sigprocmask", "rt_sigreturn", "exit", "exit_group"),
)
# A child cannot open files, so all that numpy would import on first use must be here already.
_PRELOADED = (
    *("numpy.linalg", "numpy.random", "numpy.fft", "numpy.ma", "numpy.polynomial", "numpy.rec", "numpy.char"),
    *("numpy.strings", "numpy.lib.stride_tricks", "gzip", "bz2", "lzma", "zipfile", "shutil", "urllib.parse"),
    "unicodedata",  # The compiler needs it for names that are not ASCII.
)


@cache
def _seccomp_filter() -> Any:
    import pyseccomp

    allow_list = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in _SYSTEM_CALLS:
        allow_list.add_rule(pyseccomp.ALLOW, name)
    return allow_list


def _confine(limits: Limits, channel: int, crash_report: int) -> None:
    kept = sorted((channel, crash_report))
    for low, high in zip([0, kept[0] + 1, kept[1] + 1], [*kept, os.sysconf("SC_OPEN_MAX")], strict=True):
        os.closerange(low, high)
    # These write the stack from C, so it arrives even when the program is stuck inside one long operation.
    faulthandler.enable(crash_report, all_threads=False)
    faulthandler.register(signal.SIGXCPU, crash_report, all_threads=False)
    resource.setrlimit(resource.RLIMIT_CPU, (limits.cpu_s, limits.cpu_s + 1))
    resource.setrlimit(resource.RLIMIT_AS, (_own_size() + limits.memory_mb * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_REPORT_BYTES,) * 2)
    if limits.seccomp:
        _seccomp_filter().load()


@cache
def _own_size() -> int:
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def _child(limits: Limits, channel: int, crash_report: int) -> NoReturn:
    try:
        connection = socket.socket(fileno=channel)
        try:
            _confine(limits, channel, crash_report)
        except (OSError, RuntimeError, ValueError) as error:
            connection.sendall(f"!{error}".encode())
        else:
            connection.sendall(b".")
            Guest(connection).run()
    except BaseException as error:  # noqa: BLE001  (Silence would look like a kill from outside.)
        os.write(crash_report, f"The program could not be ended in order: {type(error).__name__}".encode())
    finally:
        os._exit(0)


def _prepare() -> None:
    for module in _PRELOADED:
        importlib.import_module(module)
    os.environ.clear()
    warnings.simplefilter("ignore")
    # Every child starts from these, so a program that draws random numbers is still a pure function of its trial.
    np.random.seed(0)
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    np.linalg.svd(np.ones((64, 64)) @ np.ones((64, 64)))  # BLAS reserves its buffers on first use.
    _own_size()


def serve(host: socket.socket) -> None:
    """Serves one episode at a time, until the host goes away."""
    _prepare()
    while True:
        request, descriptors, _, _ = socket.recv_fds(host, 4096, 2)
        if not request:
            return
        limits = Limits.model_validate_json(request)
        if limits.seccomp:
            with suppress(OSError, RuntimeError):  # The child tries again, and reports it.
                _seccomp_filter()
        child = os.fork()
        if not child:
            _child(limits, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        host_is_there = host.recv(1)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        if host_is_there:
            host.send(b".")


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
