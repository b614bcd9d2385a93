"""The code that a check is written for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from indict.schema.project import TestCommand
from indict.tools.project.tree import Tree
from indict.tools.runners import is_test_file
from indict.tools.runners.reading import text_of

# What a model calls the code under test when it does not know its name.
PLACEHOLDER = re.compile(
    r"(?i)(your|my|the|some)_?\w*|\w*(module|script|solution|file|code)(_?name|_under_test)?"
    r"|main|app|program|draft|example"
)


class BadCall(Exception):
    """A call from which no test can be written. The message is a sentence for its author."""


@dataclass(frozen=True)
class Target:
    language: str
    tree: Tree
    # The path of a draft that is a single file. None in a project.
    main: str | None = None
    # The files in which a name is looked for first.
    focus: tuple[str, ...] = ()
    command: TestCommand = field(default_factory=lambda: TestCommand(command="", runner=""))
    # What the sandbox can import, beside the standard library.
    packages: tuple[str, ...] = ()
    # A check's time limit, in seconds.
    timeout: float = 10

    @classmethod
    def of_file(cls, language: str, code: str, path: str = "solution") -> "Target":
        return cls(language, Tree(changes={path: code.encode(errors="replace")}), path, (path,))

    def text(self, path: str) -> str:
        return text_of(self.tree, path)

    def sources(self, *suffixes: str) -> Iterator[str]:
        """The paths of the code under test, with those in focus first."""
        for path in dict.fromkeys((*self.focus, *self.tree.paths)):
            is_source = path.endswith(suffixes) and "node_modules/" not in path
            if path == self.main or (
                is_source and path in self.tree and not is_test_file(path, self.tree)
            ):
                yield path
