"""One shell command, run in a box that holds a project."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from indict.schema.evidence import Outcome


@dataclass(frozen=True)
class ShellJob:
    # Run by `sh -c` from the project's root.
    command: str
    timeout: float
    # Files for $INDICT_SCRATCH, a writable folder beside the project, such as a runner's plugin.
    scratch: Mapping[str, bytes] = field(default_factory=dict)
    # Whether later boxes of the project may start with what this one builds. Only for a run of the
    # user's own code, with no draft and no check in it.
    keeps_build: bool = False


@dataclass(frozen=True)
class ShellResult:
    # `ok` or `failed` by the exit code; else `timeout`, `out_of_memory` or `unavailable`.
    outcome: Outcome
    exit_code: int | None
    # The head and tail of stdout and stderr together.
    output: str
    seconds: float
    # Which cap stopped it, or what is missing and the remedy.
    note: str = ""
    # The files that the command left in $INDICT_REPORTS, by name. Their total size is bounded.
    reports: Mapping[str, bytes] = field(default_factory=dict)
