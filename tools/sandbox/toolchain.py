"""What a language must tell the sandbox: one `Toolchain` row, which turns code into a `Job`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path, PurePosixPath

from indict.schema.evidence import Cause

# Our own files in the sandbox's folder. Observations leave out the frames that lie in it.
HARNESS = "_indict"
# The name of the one test in a file that is a program and not a list of tests.
WHOLE_FILE = "tests"
NEVER = r"(?!)"


@dataclass(frozen=True)
class Project:
    """The files around a draft."""

    # Where each draft is laid, relative, such as "app/upload.py". None: the language's usual name.
    draft_path: str | None
    files: Mapping[str, bytes]
    # The test file's own place, so that it finds its conftest.py and data files.
    tests_path: str | None = None
    # Where the files came from, and the node_modules folders that are lent, by their places.
    root: Path | None = None
    node_modules: Mapping[str, Path] = field(default_factory=dict)
    # Files that were not copied because they hold secrets.
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """A draft, in its place among the project's other files."""

    code: str
    path: PurePosixPath
    others: Mapping[str, bytes]
    tests_path: PurePosixPath | None

    def texts(self, *suffixes: str) -> dict[str, str]:
        return {
            path: data.decode(errors="replace")
            for path, data in sorted(self.others.items())
            if path.endswith(suffixes)
        }


@dataclass(frozen=True)
class Job:
    """Files to lay over the project's, commands that build them, and one that runs them."""

    files: Mapping[str, str]
    build: Sequence[Sequence[str]] = ()
    # None when there is nothing to run, as with a library.
    run: Sequence[str] | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    # Errors that call for a second try at a build step, and the option to add to it.
    retry: tuple[str, str] = (NEVER, "")
    # Given a failed test's trace or its process's output: how it failed, if the text tells.
    read_cause: Callable[[str], Cause | None] = lambda _: None


@dataclass(frozen=True)
class Outline:
    """What a test file holds, as far as can be told without running it."""

    tests: Sequence[str]
    # Functions that look like tests, but that nothing calls.
    uncalled: Sequence[str] = ()
    # Where the file stops making sense, such as "line 3: invalid syntax".
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Symptoms:
    """Patterns that tell a defect of the code from a want of the sandbox."""

    # In the code: it reads standard input or its arguments.
    reads_input: str
    # In the output: the program died, as opposed to choosing a status other than 0.
    crashed: str
    # In the output: it died the way that programs do when their input is empty.
    starved: str
    # In the output of a run: the interpreter could not parse the file.
    unparsed: str = NEVER
    out_of_memory: str = NEVER


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    """One language."""

    file: str
    programs: tuple[str, ...]
    install: str
    # Prints the version, and then the importable packages, one a line after "package ".
    probe: tuple[str, ...]
    title: str
    check_guide: str
    symptoms: Symptoms
    program: Callable[[Source], Job]
    tests: Callable[[Source, str], Job]
    # Whether the harness lists and runs all tests itself. Otherwise each gets its own process.
    collects: bool = False
    outline: Callable[[str], Outline]
    stub: Callable[[str], str]
    merge: Callable[[Sequence[tuple[str, str]]], str]
    # Given errors, the draft and its tests: what the sandbox lacks and the remedy, if anything.
    lacks: Callable[[str, Source, str], str | None]
    # Takes this one's place in a sandbox that has its programs, and lacks these.
    fallback: "Toolchain | None" = None


def template(name: str, /, **values: str) -> str:
    """A file of languages/harness/, with each @NAME@ filled in."""
    folder = resources.files("indict.tools.sandbox.languages") / "harness"
    text = (folder / f"{name}.tmpl").read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key.upper()}@", value)
    return text
