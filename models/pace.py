"""The pace that all requests to one model share, so that a batch slows down together."""

import random
from asyncio import sleep
from time import monotonic

# A server that asks for more seconds than this is not waited for.
LONGEST_WAIT = 120.0

# Each is a multiple of the first wait.
_LONGEST_PAUSE = 32
_WIDEST_GAP = 8
_PATIENCE = 160

_LEAST_REFUSALS = 3
_MOST_REFUSALS = 30


class Pace:
    """After a rate limit nobody sends for a while, and then requests go out one by one.

    The gap between them widens with each new refusal, and closes as requests are served. It holds
    nothing of an event loop, since runs on several loops share it.
    """

    def __init__(self, first_wait: float) -> None:
        self._unit = first_wait
        self._next_turn = self._paused_at = self._served_at = float("-inf")
        self._pause = self._gap = 0.0

    async def turn(self) -> float:
        """Wait until a request may go, and return that moment."""
        while (now := monotonic()) < self._next_turn:
            # With jitter, the same request is not always the last in line.
            await sleep(self._next_turn - now + self._gap * random.uniform(0, 0.25))
        self._next_turn = now + self._gap
        return now

    def served(self) -> None:
        self._served_at, self._pause = monotonic(), 0.0
        self._gap = self._gap * 0.75 if self._gap > self._unit / 10 else 0.0

    def refused(self, sent_at: float, asked: float | None) -> float:
        """Pause everyone, for at least the seconds that the server `asked`. Returns the pause."""
        now = monotonic()
        # Requests that were in flight together met the same limit, which counts once.
        if sent_at > self._paused_at:
            self._paused_at = now
            self._pause = min(max(self._pause * 2, self._unit), _LONGEST_PAUSE * self._unit)
            self._gap = min(max(self._gap * 2, self._unit / 2), _WIDEST_GAP * self._unit)
        self._next_turn = max(self._next_turn, now + max(self._pause, asked or 0))
        return self._next_turn - now

    def is_hopeless(self, refusals: list[float]) -> bool:
        """Whether to give up a request that was refused at these moments.

        While others are served the limit is only crowded, so patience runs from the last success.
        """
        waited = refusals[-1] - max(refusals[0], self._served_at)
        is_spent = len(refusals) >= _LEAST_REFUSALS and waited > _PATIENCE * self._unit
        return is_spent or len(refusals) >= _MOST_REFUSALS
