"""Runs git on a project that is not trusted."""

import os
import subprocess
from pathlib import Path

from indict.schema.errors import InputError
from indict.schema.text import one_line, printable

Done = subprocess.CompletedProcess[bytes]

_SECONDS = 300
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A fetch runs programs that the project's settings name. Older releases know only the second.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    # Some failures can be told apart only by their words.
    "LC_ALL": "C",
}


def git(folder: Path, *arguments: str, given: bytes = b"") -> Done:
    """Run one command in `folder`, with `given` as its input.

    Use only commands that read refs, objects and the index. One that reads a working file, as
    `status` and `diff` do, passes it through the project's filters, which are programs.
    """
    # In a hook, GIT_DIR and its kin name another repository. A project's own settings can name a
    # program to run as its file monitor.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "--no-pager", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=environment | _ENVIRONMENT,
            input=given,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git is needed to list a project's files. Install it.") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"git cannot list the files of {folder}: {error}") from None


def answer(folder: Path, *arguments: str) -> str:
    """What a command prints, without the last newline. It is empty if the command fails."""
    done = git(folder, *arguments)
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def records(output: bytes) -> list[str]:
    """The parts of what a command prints with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def complaint(done: Done) -> str:
    return printable(one_line(done.stderr.decode(errors="replace"), 200))
