"""Refuses controllers whose firmware is too old."""

import re
import socket
import sys
from pathlib import Path

LEAST_FIRMWARE = (3, 5, 7)
TIMEOUT_S = 5


def firmware(address):
    """As in the maker's software, a controller that does not answer has version 0."""
    try:
        with socket.create_connection((address, 22000), TIMEOUT_S) as connection:
            connection.sendall(b"POST /settings/version HTTP/1.1\r\nHost: robot\r\nContent-Length: 0\r\n\r\n")
            versions = re.findall(r':\s*"([\d.]+)', connection.recv(4096).decode())
    except OSError:
        return (0,)
    return tuple(int(number) for number in versions[2].split("."))


def require_controllers(rig_file):
    """Asks each controller that the rig file names."""
    for address in re.findall(r"address: \W?([\d.]+)", Path(rig_file).read_text()):
        found = firmware(address)
        if found < LEAST_FIRMWARE:
            sys.exit(f"The firmware of {address} is too old: {found}, where the least is {LEAST_FIRMWARE}.")
