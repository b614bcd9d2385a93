"""Making a failing input small, in few runs of the harness."""

import time

from indict.tools.probes.driver import HARMS, STALL_SECONDS, Answer, Driver

_MOST_ROUNDS = 12


async def shrunk(driver: Driver, data: bytes, answer: Answer, seconds: float) -> bytes:
    """The smallest part of `data` that was found to fail as it does.

    A run stops at its first failure, so each round offers many candidates, the smallest first.
    """
    deadline = time.monotonic() + seconds
    # On a busy machine, a sanitizer's report may take as long as a stall does.
    is_hang = answer.kind == "hangs"
    kinds, stall = (HARMS, STALL_SECONDS) if is_hang else ((answer.kind,), 5 * STALL_SECONDS)
    candidates = smaller(data)
    for _ in range(_MOST_ROUNDS):
        if not candidates or (left := deadline - time.monotonic()) <= 0:
            break
        answers = await driver.answers(candidates, seconds=left, stops=True, stall=stall)
        if answers and answers[-1].kind in kinds:
            data = candidates[len(answers) - 1]
            candidates = smaller(data)
        else:
            candidates = candidates[len(answers) :]
    return data


def smaller(data: bytes) -> list[bytes]:
    """`data` without a run of its bytes, or without both its ends. The shortest come first."""
    size = len(data)
    cuts = sorted({*range(0, size, -(-size // 32) or 1), min(1, size), max(0, size - 1), size})
    pairs = [(start, end) for start in cuts for end in cuts if start < end]
    candidates = {data[:start] + data[end:] for start, end in pairs}
    candidates |= {data[start:end] for start, end in pairs}
    candidates |= {data[:end] for end in range(min(size, 300))}
    return sorted(candidates - {data}, key=lambda one: (len(one), one))
