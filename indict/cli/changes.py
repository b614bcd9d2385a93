"""`indict verify` and `indict review`: judging a change that a person or an agent has made."""

import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from indict.cli import solving
from indict.cli.options import ModelOptions, with_model_options
from indict.schema.errors import InputError

if TYPE_CHECKING:
    from indict.nodes.runtime.events import Listener

Folder = Annotated[Path, Argument(help="The project's folder, in a git repository.")]
Base = Annotated[
    str | None,
    Option(help="Where the change starts. Default: the merge base with the default branch."),
]
Format = Annotated[str | None, Option("--format", help="text, json, sarif, markdown or html.")]
Outputs = Annotated[
    list[Path] | None,
    Option("--output", "-o", help="Write to a file, in the format of its suffix. Repeatable."),
]


def verify(
    folder: Folder = Path(),
    base: Base = None,
    test_command: solving.TestCommand = None,
    test_timeout: Annotated[float | None, Option(help="Seconds for a run of the tests.")] = None,
    allow_changed_tests: Annotated[
        bool, Option("--allow-changed-tests", help="Judge by the tests as the change leaves them.")
    ] = False,
    probes: solving.Probes = None,
    fuzz_seconds: Annotated[float | None, Option(help="Seconds to fuzz a probe (5).")] = None,
    included: solving.Included = None,
    python: Annotated[str | None, Option(help="The Python whose packages are lent.")] = None,
    sandbox: Annotated[str | None, Option(help="auto, landlock, container, e2b or none.")] = None,
    image: Annotated[str | None, Option(help="The container sandbox's image.")] = None,
    e2b_template: Annotated[str | None, Option(help="The E2B sandbox's template.")] = None,
    form: Format = None,
    json: Annotated[bool, Option("--json", help="Print JSON.", envvar="INDICT_JSON")] = False,
    outputs: Outputs = None,
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Show no progress.", envvar="INDICT_QUIET")
    ] = False,
) -> None:
    """Judge a change by running its tests before and after. It needs no model and no key."""
    import asyncio

    from indict.changes.formats import format_verification
    from indict.changes.opening import Target
    from indict.changes.verifying import verify_change, verifying_plan
    from indict.schema.result import EXIT_CODES

    deliver = _delivery(form, json, outputs or [])
    target = Target.of(folder, base, test_command, included or [], probes or [])
    options = ModelOptions(sandbox=sandbox, python=python, image=image, e2b_template=e2b_template)
    work = verify_change(
        target,
        verifying_plan(test_timeout, fuzz_seconds),
        options.services(),
        _progress(quiet, events=("notice",)),
        allow_changed_tests=allow_changed_tests,
    )
    result = asyncio.run(work)
    deliver(lambda chosen: format_verification(result, chosen))
    raise typer.Exit(EXIT_CODES[result["status"]])


@with_model_options
def review(
    options: ModelOptions,
    folder: Folder = Path(),
    base: Base = None,
    whole: Annotated[bool, Option("--all", help="Review the whole project.")] = False,
    findings: Annotated[Path | None, Option(help="Try another scanner's SARIF too.")] = None,
    fail_on: Annotated[
        str, Option(help="Exit 1 from this severity: high, medium, low.")
    ] = "medium",
    strict: Annotated[bool, Option("--strict", help="Fail on suspected flaws too.")] = False,
    fix: Annotated[bool, Option("--fix", help="Repair the proven flaws, as a diff.")] = False,
    write: solving.Write = False,
    test_command: solving.TestCommand = None,
    included: solving.Included = None,
    form: Format = None,
    outputs: Outputs = None,
) -> None:
    """Have the critics review a change, and prove each flaw with a test.

    Exit codes: 0 clean, 1 a flaw at --fail-on or above, 2 error, 3 incomplete.
    """
    import asyncio

    from indict.changes.formats import format_review
    from indict.changes.opening import Target
    from indict.changes.reviewing import Reviewer, Wishes
    from indict.cli.progress import announce
    from indict.schema.change import REVIEW_EXIT_CODES
    from indict.schema.settings import make_plan

    deliver = _delivery(form, options.json, outputs or [])
    target = Target.of(folder, base, test_command, included or [])
    wishes = Wishes(
        fail_on=fail_on, strict=strict, whole=whole, findings=findings, fix=fix, write=write
    )
    settings, services = options.settings(), options.services()
    reviewer = Reviewer(target, wishes, make_plan(settings, os.environ, browses=True), services)
    asyncio.run(reviewer.prepare())
    announce(services, settings, None, options.quiet, is_project=True)
    code = None
    try:
        asyncio.run(reviewer.run(_progress(options.quiet)))
    except KeyboardInterrupt:
        code = 128 + signal.SIGINT
    result = reviewer.report()
    deliver(lambda chosen: format_review(result, chosen))
    raise typer.Exit(code or REVIEW_EXIT_CODES[result["status"]])


def _progress(quiet: bool, events: tuple[str, ...] | None = None) -> "Listener":
    from indict.cli.progress import Narrator

    narrator = Narrator()

    def show(event: Any) -> None:
        if not quiet and (events is None or event["event"] in events):
            narrator.show(event)

    return show


def _delivery(
    form: str | None, json: bool, outputs: list[Path]
) -> Callable[[Callable[[Any], str]], None]:
    """Checks where the result is to go, before any work, and returns what puts it there."""
    from indict.changes.formats import FORMATS, format_of_path

    if form is not None and form not in FORMATS:
        raise InputError(f"--format is {form!r}. Use one of: {', '.join(FORMATS)}.")
    solving.check_writable(*outputs)
    asked = form or ("json" if json else None)

    def deliver(formatted: Callable[[Any], str]) -> None:
        def put(chosen: str | None, path: Path | None) -> None:
            solving.deliver(formatted(chosen or "text").encode(errors="replace"), path)

        for path in outputs:
            by_name = format_of_path(path)
            put((asked or by_name) if len(outputs) == 1 else (by_name or asked), path)
        if not outputs:
            put(asked, None)

    return deliver
