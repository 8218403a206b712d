"""The rate of teleoperation and the delay that we add, while three cameras' replayed frames are being recorded.

Usage: python benchmarks/real_teleop.py [SECONDS]
"""

import sys
import tempfile
from pathlib import Path

from aspire_real.station import Station
from aspire_real.teleop import Teleop
from aspire_real.twin.control import start_twin
from aspire_real.twin.hands import waving
from aspire_real.twin.scene import load_scene

for robot in ("dobot_xtrainer", "piper"):
    with (
        start_twin(robot, load_scene("stack"), replay_frames=True) as twin,
        Station(twin.rig) as station,
        tempfile.TemporaryDirectory() as scratch,
        waving(twin),
    ):
        session = Teleop(station, engage=True, record=True, out=Path(scratch))
        report = session.run(float(sys.argv[1]) if sys.argv[1:] else 20)
    assert not report.fault and all(side.follower_travel_rad > 0.5 for side in report.sides.values()), report
    delays = f"{report.delay_p50_ms:.2f} ms at the median and {report.delay_p99_ms:.2f} ms at the 99th percentile"
    print(f"{robot}: {report.rate_hz:.1f} Hz, adding {delays}; {min(report.frames.values())} frames from each camera")
