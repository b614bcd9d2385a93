"""Standard output whose failures are ours to word, whichever command or library writes to it."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from indict.schema.errors import InputError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class ReaderLeft(BrokenPipeError):
    """The other end of the pipe was closed, as `head` does once it has enough."""


class _Descriptor(io.RawIOBase):
    def __init__(self, number: int) -> None:
        self._number, self._has_failed = number, False

    def fileno(self) -> int:
        return self._number

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        # What is left in the buffer is dropped, so that the failure is told once.
        if self._has_failed:
            return memoryview(data).nbytes
        try:
            return os.write(self._number, data)
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                raise ReaderLeft from None
            raise InputError(
                f"Standard output cannot be written: {error.strerror}. "
                "What it got is incomplete; send it somewhere else."
            ) from None


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raise `InputError` or `ReaderLeft` for output that is lost, by the block's end at latest."""
    own = sys.stdout
    try:
        # Python gives None for a stream that was closed before it started.
        number = own.fileno() if own else -1
    except io.UnsupportedOperation:
        number = None
    if number is None or (own and own.isatty()):
        yield
        return
    checked = io.TextIOWrapper(
        io.BufferedWriter(_Descriptor(number)),
        encoding=own.encoding if own else "utf-8",
        errors=own.errors if own else None,
        line_buffering=True,
    )
    with checked, redirect_stdout(checked):
        yield
