"""Scanning many files on several cores.

A worker is a new Python that reads jobs from a pipe. `multiprocessing` would not do: a fork is
unsafe in a server's threads, and its other methods run the caller's main module again.
"""

import gc
import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from indict.schema.languages import language_of_path
from indict.tools.scan.one_file import MAX_FILE_BYTES, SCANNER_FAILED, Job, Outcome, scan_file

# Scanning this much takes about twice as long as starting a worker.
BYTES_A_WORKER = 400_000
# -P keeps the scanned folder, whose files are untrusted, off the path of imports.
_COMMAND = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
_READY = b"ready\n"


def scan_files(jobs: Sequence[Job], most_workers: int | None) -> list[Outcome]:
    """The outcome of each job. A small scan stays in this process, as does what workers leave."""
    sizes = [_size(job) for job in jobs]
    # The largest go first, so that no worker is left with one of them at the end.
    waiting = deque(sorted((n for n, size in enumerate(sizes) if size), key=lambda n: -sizes[n]))
    count = min(most_workers or _cores(), sum(sizes) // BYTES_A_WORKER, len(waiting))
    done: dict[int, Outcome] = {}
    if count > 1:
        with ThreadPoolExecutor(count) as threads, ExitStack() as running:
            workers = [worker for _ in range(count) if (worker := _start(running))]
            list(threads.map(lambda worker: _feed(worker, jobs, waiting, done), workers))
    return [done[n] if n in done else scan_file(job) for n, job in enumerate(jobs)]


def serve() -> None:
    """Be a worker, until the other end of the pipe is closed."""
    # A scan makes many objects and little garbage.
    gc.set_threshold(50_000)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    answers.write(_READY)
    answers.flush()
    for line in sys.stdin.buffer:
        answers.write(_as_line(scan_file(Job(*json.loads(line)))))
        answers.flush()


def _start(running: ExitStack) -> "subprocess.Popen[bytes] | None":
    try:
        worker = subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    except OSError:
        return None
    running.callback(worker.wait)
    running.callback(worker.kill)
    return worker


def _feed(
    worker: "subprocess.Popen[bytes]",
    jobs: Sequence[Job],
    waiting: deque[int],
    done: dict[int, Outcome],
) -> None:
    """Hand jobs to a worker until there are none, or it dies."""
    assert worker.stdin and worker.stdout
    with suppress(IndexError, OSError, ValueError), worker.stdin as ask, worker.stdout as answers:
        if answers.readline() != _READY:
            return
        while True:
            number = waiting.popleft()
            ask.write(_as_line(jobs[number]))
            ask.flush()
            # A file that crashes a worker is not tried again here, where it would end the scan.
            done[number] = Outcome([], [], f"{SCANNER_FAILED}: its process ended early")
            done[number] = Outcome(*json.loads(answers.readline()))


def _as_line(message: Job | Outcome) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _size(job: Job) -> int:
    try:
        size = os.path.getsize(job.path) if language_of_path(job.path) else 0
    except OSError:
        return 0
    return size if size <= MAX_FILE_BYTES else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
