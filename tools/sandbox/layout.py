"""What a box holds beyond a few files: a project, and the dependencies lent to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

# The warden puts the path of the box's root in place of this.
BOX = "@INDICT_BOX@"

# Paths in a layout start from the box's root. Programs can write only beneath WORK.
WORK = "work"
HOME = f"{WORK}/.home"


@dataclass(frozen=True)
class Loan:
    """A folder of the host that appears in the box, uncopied, and can take new entries there.

    It is an overlay where the box can mount one, and else a folder of links.
    """

    source: str
    place: str
    # Paths beneath it that are left out.
    hidden: Sequence[str] = ()
    # Folders beneath it that take new entries too, and whose own links start from the box.
    opened: Sequence[str] = ()


@dataclass(frozen=True)
class ProjectFiles:
    """Files and links that the box takes from the host's disk, by their paths from `source`."""

    source: str
    place: str
    paths: Sequence[str]


@dataclass(frozen=True)
class Layout:
    """BOX stands for the box's root in `texts`, in `env`, in `path` and in the targets of links."""

    # Where commands start. With a project, they get the caps that suit a real build.
    project: str | None = None
    copied: ProjectFiles | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    modes: Mapping[str, int] = field(default_factory=dict)
    # A text that starts with #! is executable.
    texts: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    folders: Sequence[str] = ()
    loans: Sequence[Loan] = ()
    # Paths of the host that the box can read where they are.
    readable: Sequence[str] = ()
    # Closed files of the host that a program which asks must be told do not exist.
    absent: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    # Folders that come first on PATH.
    path: Sequence[str] = ()
    # Programs whose build caches the box should start with, if it has them.
    cached: Sequence[str] = ()
    # The root of an earlier box of the same project, whose kept build this one starts with.
    earlier: str | None = None

    def __or__(self, other: "Layout") -> "Layout":
        joined: dict[str, Any] = {}
        for name in (one.name for one in fields(self)):
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, Mapping):
                joined[name] = {**ours, **theirs}
            elif isinstance(ours, list | tuple):
                joined[name] = [*ours, *theirs]
            else:
                joined[name] = theirs or ours
        return Layout(**joined)

    def borrowed(self) -> list[str]:
        """Every path of the host that the box reads in place."""
        return sorted({*self.readable, *(loan.source for loan in self.loans)})
