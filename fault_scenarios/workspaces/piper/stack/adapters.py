"""Finds the USB-CAN adapters by their USB ports, as the maker's set-up script does."""

import sys
from pathlib import Path

ARM_BITRATE = 1_000_000


def require(can, usb_ports):
    """Refuses to go on unless each adapter is where it belongs."""
    detected = [link.name for link in Path(can["by_path"]).iterdir() if link.exists()]
    if len(detected) != int(can["expected_adapters"]):
        sys.exit(f"Error: {len(detected)} CAN adapters were detected, and {can['expected_adapters']} are expected.")
    for name, port in usb_ports.items():
        if port not in detected:
            sys.exit(f"Error: there is no CAN adapter for {name} on the USB port {port}.")
    if int(can["bitrate"]) != ARM_BITRATE:
        sys.exit(f"Error: no frames at the bitrate {can['bitrate']}.")
