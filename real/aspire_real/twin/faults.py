"""What can be broken on a twin."""

from aspire.contracts.errors import InputError, UnknownNameError
from aspire_real.settings import RigSettings

_CAMERA = {
    "unplugged": "It is not listed, and gives no frames.",
    "silent": "It is listed, and gives no frames, as on a broken cable.",
    "frozen": "It gives the same image over and over.",
    "covered": "Its image is dark, as under a hand or a lens cap.",
    "usb2": "It is on a USB 2 link, and offers only 6 fps.",
    "replaced": "Another camera is in its place. `value` is the new serial number.",
    "swapped": "The two wrist cameras have changed places.",
}
_BLOCKED = {"blocked": "A joint is jammed. `value` is its number, by default 1."}
FAULTS = {
    "dobot_xtrainer": {
        "follower": {
            "unplugged": "Its Ethernet cable is out.",
            "estop": "The button is down, for both arms. Afterwards they need ClearError(), PowerOn() and enabling.",
            "alarm": "Its cause lasts until it is undone, and the alarm until ClearError(). `value` is its number.",
            "frozen": "It repeats one feedback packet.",
            "not_tcp": "It is not in TCP/IP control mode.",
            "old_firmware": "It reports 3.5.2.0, and refuses ServoJ's options.",
            "quiet": "It does not answer ServoJ, as some healthy controllers may not.",
            **_BLOCKED,
        },
        "gripper": {
            "unplugged": "Its port is gone.",
            "silent": "Its port is there, and the servo does not answer.",
            "blocked": "The fingers are jammed.",
            "swapped": "The two grippers have each other's port.",
        },
        "leader": {
            "unplugged": "Its port is gone.",
            "silent": "No servo answers, or only the one whose id is `value` does not.",
            "frozen": "Its servos repeat their last positions.",
            "swapped": "The two leaders have each other's port.",
        },
        "camera": _CAMERA,
    },
    "piper": {
        "follower": {
            "unplugged": "Its CAN wire is out, so the bus is there and silent.",
            "adapter_unplugged": "Its bus is gone.",
            "estop": "It has been sent an e-stop, and sinks. Undoing stands for a person who supports and resets it.",
            "alarm": "It reports the arm state `value`, by default 7, a collision.",
            "frozen": "It goes on sending, with its last joint values.",
            "swapped": "The two followers have each other's bus.",
            **_BLOCKED,
        },
        "gripper": {"blocked": "The fingers are jammed.", "alarm": "It reports a driver fault."},
        "leader": {
            "unplugged": "Its CAN wire is out.",
            "adapter_unplugged": "Its own bus is gone.",
            "swapped": "The two leaders have each other's bus.",
        },
        "camera": _CAMERA,
    },
}


class Faults:
    """The faults that are present, each with its value. Parts are named as in a `RigError`."""

    def __init__(self, rig: RigSettings) -> None:
        kinds = FAULTS[rig.robot]
        self._known = {
            f"{side}.{kind}": kinds[kind] for side in rig.sides for kind in ("follower", "gripper", "leader")
        }
        self._known |= {f"camera.{name}": kinds["camera"] for name in rig.cameras}
        self.present: dict[tuple[str, str], int | str | None] = {}

    def inject(self, part: str, fault: str, value: int | str | None = None) -> None:
        self._check(part, fault)
        if value is not None and isinstance(value, str) != (fault == "replaced"):
            raise InputError("The value of `replaced` is text, and any other is a whole number.")
        if fault == "blocked" and value not in (None, *range(1, 7)):
            raise InputError("Joints are numbered 1 to 6.")
        self.present = self.present | {(part, fault): value}  # A new dict, since other threads are reading it.

    def undo(self, part: str, fault: str) -> None:
        self._check(part, fault)
        self.present = {key: value for key, value in self.present.items() if key != (part, fault)}

    def has(self, part: str, fault: str) -> bool:
        return (part, fault) in self.present

    def on_either_side(self, kind: str, fault: str) -> bool:
        return self.has(f"left.{kind}", fault) or self.has(f"right.{kind}", fault)

    def value(self, part: str, fault: str) -> int | str | None:
        return self.present.get((part, fault))

    def _check(self, part: str, fault: str) -> None:
        if part not in self._known:
            raise UnknownNameError.among("part", part, self._known)
        if fault not in self._known[part]:
            raise UnknownNameError.among(f"fault of {part}", fault, self._known[part])
