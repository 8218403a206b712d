"""Feeds every reader damaged and oversized files, under caps on time and memory, and prints all but clean endings."""

import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from aspire.contracts.errors import InputError
from aspire.files import MAX_FILE_BYTES
from readers import PIECES, READERS, read

DAMAGED, STRETCHED = 400, 25
SIZES = 50_000, 100_000, MAX_FILE_BYTES  # The readers' limits.
CPU_S, MEMORY_BYTES = 20, 4_000_000_000


class TooSlow(BaseException):
    """The cap on time has been reached."""


def variants(sample: str, draw: random.Random) -> Iterator[str]:
    """Yields the sample with parts replaced, and then with one part repeated up to a limit on a file's size."""
    for number in range(DAMAGED + STRETCHED):
        text = sample
        for _ in range(draw.randint(1, 3) if number < DAMAGED else 1):
            start = draw.randrange(len(text) + 1)
            end = start + draw.choice([0, 1, 3, 10, 40])
            piece = draw.choice([draw.choice(PIECES), draw.choice(PIECES), text[start:end] * 2 or " "])
            repeats = 1 if number < DAMAGED else (draw.choice(SIZES) - 2 * len(text)) // len(piece.encode() or b" ")
            text = text[:start] + piece * repeats + text[end:]
        yield text


def stop(*_: object) -> None:
    """Ends a read that has reached the cap."""
    raise TooSlow


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, stop)
    for name in sys.argv[1:] or READERS:
        longest_s, faults = 0.0, {}
        with tempfile.TemporaryDirectory() as folder:
            for text in variants(READERS[name].sample, random.Random(name)):
                started = time.process_time()
                signal.setitimer(signal.ITIMER_VIRTUAL, CPU_S)
                try:
                    read(name, text, Path(folder))
                except InputError:
                    pass
                except (Exception, TooSlow) as error:  # noqa: BLE001
                    where = traceback.extract_tb(error.__traceback__)[-2:]
                    faults[str([f"{at.filename}:{at.lineno}" for at in where])] = f"{error!r:.200} on {text[:400]!r}"
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                longest_s = max(longest_s, time.process_time() - started)
        print(f"{name}: {len(faults)} faults, at most {longest_s:.1f} s", *faults.items(), sep="\n  ", flush=True)
