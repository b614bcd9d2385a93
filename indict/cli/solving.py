"""Running one task from the command line, for `run` and `fix`."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Option

from indict.cli.options import ModelOptions
from indict.schema.errors import InputError
from indict.schema.text import printable

if TYPE_CHECKING:
    from indict.nodes.runtime.services import Services
    from indict.schema.result import Check, Result
    from indict.tools.sandbox import Project

Tests = Annotated[
    Path | None,
    Option(
        help="Your tests, which import from solution. In a project: a test file or a folder.",
        envvar="INDICT_TESTS",
    ),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Write to a file in place of standard output.")
]
SaveChecks = Annotated[
    Path | None,
    Option(help="Save the critics' surviving checks as a test file. In a project: in a folder."),
]
Included = Annotated[
    list[Path] | None,
    Option("--with", help="Bring this file or folder into the sandbox. Repeatable."),
]
ProjectFolder = Annotated[Path | None, Option("--project", help="The project's folder.")]
TestCommand = Annotated[
    str | None, Option(help="The shell command that runs the project's tests. Default: detected.")
]
Probes = Annotated[
    list[Path] | None,
    Option("--probe", help="A file that defines a probe, to be fuzzed. Repeatable."),
]
Write = Annotated[bool, Option("--write", help="Apply a verified change.")]
Force = Annotated[bool, Option("--force", help="With --write, apply any change.")]


@dataclass(frozen=True)
class Wishes:
    """What the user wants done with the result."""

    output: Path | None
    save_checks: Path | None
    write: bool
    force: bool
    check: bool = False

    def __post_init__(self) -> None:
        if self.write and self.check:
            raise InputError("--check changes nothing and --write does. Choose one.")
        if self.force and not self.write:
            raise InputError("--force goes with --write.")


def services_around(options: ModelOptions, around: "Project | None") -> "Services":
    """Services for one file, with what `--with` names around it."""
    from indict.cli.progress import warn

    if around and around.left_out:
        names = ", ".join(around.left_out)
        warn(f"Left out, for holding secrets: {names}. To bring one in, name it with --with.")
    return options.services(around)


def solve(given: dict[str, Any], options: ModelOptions, services: "Services") -> "Result":
    settings = options.settings()

    import asyncio

    from indict.cli.progress import Narrator, announce, conclude, show_what_was_set_aside
    from indict.graph.wiring import compile_graph
    from indict.nodes.request import read_order
    from indict.schema.result import RESULT_KEYS

    given = {"language": options.language, "system": options.system} | given
    # Bad input is refused before the embedded model is fetched.
    order = read_order(cast(Any, given), services)
    announce(services, settings, order.request["language"], options.quiet)

    async def stream() -> "Result":
        narrator, state = Narrator(), cast(Any, None)
        steps = compile_graph(services).astream(
            cast(Any, given), context=settings, stream_mode=["custom", "values"]
        )
        async for mode, chunk in steps:
            if mode == "values":
                state = chunk
            elif not options.quiet:
                narrator.show(cast(Any, chunk))
        return cast("Result", {key: state[key] for key in RESULT_KEYS})

    result = asyncio.run(stream())
    if not options.quiet or not (options.json or result["status"] == "verified"):
        conclude(result)
    elif not options.json:
        show_what_was_set_aside(result)
    return result


def read_source(path: Path) -> str:
    from indict.tools.files import read_text

    text = read_text(path).text
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def read_probes(paths: list[Path] | None, root: Path | None = None) -> dict[str, str] | None:
    from indict.tools.files import read_probe_files

    return read_probe_files(paths, root) if paths else None


def wants_json(options: ModelOptions, output: Path | None) -> bool:
    return options.json or (output is not None and output.suffix == ".json")


def chosen_text(result: "Result") -> str | None:
    """The chosen code, or prose."""
    index = result["chosen_draft"]
    return None if index is None else result["code"] or result["drafts"][index]["text"]


def check_writable(*paths: Path | None) -> None:
    """Before any model call, so that no paid work is lost for want of a place to put it."""
    for path in filter(None, paths):
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file.")
        if not path.parent.is_dir():
            raise InputError(f"The folder {path.parent} does not exist.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path} cannot be written: permission denied.")


def deliver(product: bytes, output: Path | None) -> None:
    """Put the product in the file or on stdout. A terminal gets escape codes spelled out."""
    from indict.tools.files import write_whole

    if output:
        try:
            write_whole(output, product)
            return
        except OSError as error:
            cause = f"{output} cannot be written: {error.strerror}."
        try:
            deliver(product, None)
        except (InputError, OSError):
            raise InputError(f"{cause} Standard output cannot take it either.") from None
        raise InputError(f"{cause} The output went to standard output instead.")
    if sys.stdout.isatty():
        product = printable(product.decode(errors="replace").replace("\r\n", "\n")).encode()
    sys.stdout.buffer.write(product)
    sys.stdout.buffer.flush()


def as_json(result: object) -> bytes:
    return f"{json.dumps(result, indent=2)}\n".encode()


def surviving_checks(result: "Result") -> "list[Check]":
    """The checks that pass on the chosen draft."""
    index = result["chosen_draft"]
    results = [] if index is None else result["drafts"][index]["checks"]
    passed = {one["check_id"] for one in results if one["outcome"] == "passed"}
    return [check for check in result["checks"] if check["id"] in passed]


def save_checks(result: "Result", path: Path | None) -> None:
    from indict.cli.progress import warn
    from indict.tools.sandbox import merge_checks

    if path is None:
        return
    if checks := [(check["name"], check["code"]) for check in surviving_checks(result)]:
        deliver(merge_checks(result["language"], checks).encode(), path)
    else:
        warn(f"No critic's check passed on the chosen draft, so {path} was not written.")
