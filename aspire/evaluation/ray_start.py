"""Starts a private Ray that contacts nothing beyond loopback and listens only there, or joins a user's cluster."""

import logging
import os
import re
import secrets
import socket
import sys
from types import ModuleType
from unittest import mock

from aspire.contracts.errors import EngineError, InputError

# Ray reads some of these when it is imported.
_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this is what binds a Linux node to loopback.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # It prints a stack trace for an orderly SIGTERM.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under `uv run`, Ray would copy the folder and install everything again.
}
_CONNECT_TIMEOUT_S = 10
_OBJECT_STORE_BYTES = 200 * 2**20


def start_local_ray(cpus: int) -> ModuleType:
    """Starts Ray on this machine and returns its module. Nothing outside this file may start or import it."""
    if "ray" in sys.modules and any(os.environ.get(name) != value for name, value in _SETTINGS.items()):
        raise EngineError(
            "Ray was imported before its loopback settings were made. Use one worker, or set "
            + " ".join(f"{name}={value}" for name, value in _SETTINGS.items())
            + " first."
        )
    os.environ.update(_SETTINGS)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))  # Otherwise Ray stores one in the home folder.
    import ray

    # The API server probes cloud metadata addresses even with usage statistics off, and has no switch for that.
    with mock.patch("ray._private.node.Node.start_api_server"):
        try:
            ray.init(
                address="local",
                num_cpus=cpus,
                num_gpus=0,
                resources={"TPU": 0},  # Detecting one asks a metadata server.
                object_store_memory=_OBJECT_STORE_BYTES,
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
        except Exception as error:  # Ray raises a plain one when a busy machine makes it time out.
            raise EngineError(f"Ray did not start: {error} Try again, or do without it: --workers 1.") from error
    return ray


def join_cluster(address: str) -> ModuleType:
    """Connects to the cluster that this machine is a node of, and returns Ray's module. It starts no part of Ray."""
    if not (named := re.fullmatch(r"\[?([\w.:-]+?)\]?:([0-9]{1,5})", address)) and address != "auto":
        raise InputError(f"Cannot read {address!r} as a cluster's address. Give the head's HOST:PORT, or `auto`.")
    try:
        if named:  # Ray itself would keep trying for minutes.
            socket.create_connection((named[1], int(named[2])), _CONNECT_TIMEOUT_S).close()
        os.environ.update({name: value for name, value in _SETTINGS.items() if "CLUSTER" not in name})
        import ray

        try:
            ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
        except (ray.exceptions.RayError, RuntimeError) as error:
            raise OSError(error) from error
    except (OSError, OverflowError) as error:
        raise EngineError(
            f"Cannot join the Ray cluster at {address}: {error} Run the command on one of its nodes, with the "
            "cluster's token in RAY_AUTH_TOKEN or RAY_AUTH_TOKEN_PATH."
        ) from None
    return ray
