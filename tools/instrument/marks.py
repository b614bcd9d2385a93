"""Reading what traced code has written.

Each fact is one line: `MARK entered`, or `MARK succeeded`, which may go on with a rank and a
shape. A shape of higher rank says more: 0 is a null, 1 an empty collection, and 2 anything else.
"""

import re
from dataclasses import dataclass

_FACT = re.compile(rb"^(\d{1,18}) (?:entered|(succeeded)(?: ([012]) (.{1,20000}))?)\n", re.M)


@dataclass(frozen=True)
class Visit:
    succeeded: bool
    # What the function returned, for `hollowed`. Empty if unknown.
    shape: str


def read_marks(data: bytes) -> dict[int, Visit]:
    """A visit for each function that was entered. Lines that are no facts are passed over."""
    best: dict[int, tuple[tuple[bytes, bytes], bytes]] = {}
    for mark, succeeded, rank, shape in _FACT.findall(data):
        if int(mark) not in best or (succeeded, rank) > best[int(mark)][0]:
            best[int(mark)] = (succeeded, rank), shape
    return {
        mark: Visit(bool(succeeded), shape.decode(errors="replace"))
        for mark, ((succeeded, _), shape) in best.items()
    }
