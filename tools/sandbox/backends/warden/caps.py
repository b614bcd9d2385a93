"""The caps that do not vary by command.

The warden measures them many times a second, which is how it knows which one was passed. Where
the kernel can hold a limit too, it holds one a little higher.
"""

from typing import NamedTuple


class Caps(NamedTuple):
    processes: int
    threads: int
    output_bytes: int
    # These two come on top of what the box held before its first command.
    disk_bytes: int
    files: int
    open_files: int
    # The seconds between two measurements, which take time from the command.
    tick: float


ONE_FILE = Caps(128, 512, 10 * 2**20, 256 * 2**20, 10_000, 1024, 0.02)
PROJECT = Caps(512, 4096, 200 * 2**20, 8 * 2**30, 200_000, 8192, 0.08)

# Of each stream's head, and again of its tail.
KEPT_BYTES = 32 * 2**10
