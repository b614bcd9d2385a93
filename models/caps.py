"""The reply cap that would be accepted, read from the numbers in a server's complaint."""

import re

from indict.models.errors import Fault, server_message

# Below this, a reply is of no use, and it is the prompt that has to shrink.
LEAST_CAP = 512
# Some servers count the prompt roughly, and not the same way twice.
_MARGIN = 32

# Not a part of a model's name or of an id.
_NUMBER = re.compile(r"(?<![\w.-])\d+(?![\w-]|\.\d)")
_AFFORDABLE = re.compile(r"can only afford (\d+)")
_ROOM = re.compile(
    r"(?:context (?:length|window|size)(?: is| of)?(?: only)?|\bLimit:?|<=|\+ \d+ >) ?\(?(\d+)"
)
_TOTAL = re.compile(
    r"requested:? (?:about |a total of )?(\d+)\b(?! output)|(?:Given: |limit: )(\d+)"
    r"|(?:has|at least|passed) (\d+) input tokens",
    re.IGNORECASE,
)


def lower_cap(fault: Fault, error: BaseException, cap: int) -> int | None:
    """A cap below `cap` that may be accepted, or None if no useful one would be."""
    said = re.sub(r"(?<=\d),(?=\d{3}\b)", "", str(server_message(error)))
    lower = None
    if fault is Fault.CAP:
        named = [n for n in map(int, _NUMBER.findall(said)) if LEAST_CAP <= n < cap]
        lower = max(named) - ("exclusive" in said) if named else cap // 2
    elif fault is Fault.QUOTA and (affordable := _AFFORDABLE.search(said)):
        lower = int(affordable[1])
    elif fault in (Fault.OVERFLOW, Fault.ALLOWANCE):
        lower = _what_is_left(said, cap)
        if lower is None and fault is Fault.ALLOWANCE:
            lower = cap // 2
    return lower if lower is not None and LEAST_CAP <= lower < cap else None


def _what_is_left(said: str, cap: int) -> int | None:
    """What the prompt leaves of a limit that the prompt and the cap share."""
    room, used = _ROOM.search(said), _TOTAL.search(said)
    if not (room and used):
        return None
    prompt = int(used[1]) - cap if used[1] else int(used[2] or used[3])
    return int(room[1]) - prompt - _MARGIN
