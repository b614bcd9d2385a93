"""`indict run`: write code for a task."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from indict.cli import solving
from indict.cli.options import ModelOptions, with_model_options
from indict.schema.errors import InputError
from indict.schema.languages import language_of_path
from indict.schema.text import MAX_INPUT_BYTES, decode

if TYPE_CHECKING:
    from indict.schema.result import Result


@with_model_options
def run(
    options: ModelOptions,
    task: Annotated[str | None, typer.Argument(help="What to write; - reads it.")] = None,
    task_file: Annotated[Path | None, typer.Option(help="Read the task from a file.")] = None,
    tests: solving.Tests = None,
    code_before: Annotated[Path | None, typer.Option(help="A file to continue.")] = None,
    probes: solving.Probes = None,
    project: solving.ProjectFolder = None,
    test_command: solving.TestCommand = None,
    included: solving.Included = None,
    write: solving.Write = False,
    force: solving.Force = False,
    save_checks: solving.SaveChecks = None,
    output: solving.Output = None,
) -> None:
    """Write code for a task, have two critics debate it, and test it in a sandbox."""
    from indict.fixing import lend_only
    from indict.schema.result import EXIT_CODES

    wishes = solving.Wishes(output, save_checks, write, force)
    given: dict[str, Any] = {
        "task": _task(task, task_file),
        "probes": solving.read_probes(probes, project),
    }
    if not given["task"].strip() and (code_before is None or project):
        raise InputError('The task is empty. Say what to write: indict run "TASK".')
    if project:
        from indict.cli.projects import work_on
        from indict.fixing.whole_project import project_source

        if code_before:
            raise InputError("--code-before continues one file, so it does not go with --project.")
        source, text = project_source(project, is_fixing=False, lent=included or [], tests=tests)
        work_on(source, {**given, "tests": text, "test_command": test_command}, options, wishes)
        return
    for flag, is_given in (
        ("--test-command", test_command),
        ("--write", write),
        ("A folder of tests", tests and tests.is_dir()),
    ):
        if is_given:
            raise InputError(f"{flag} goes with --project DIR.")
    for name, path in (("tests", tests), ("code_before", code_before)):
        if path is None:
            continue
        given[name] = solving.read_source(path)
        if not options.language and (language := language_of_path(path)):
            given["language"] = language
    solving.check_writable(output, save_checks)

    around = lend_only(included) if included else None
    result = solving.solve(given, options, solving.services_around(options, around))

    if solving.wants_json(options, output):
        solving.deliver(solving.as_json(result), output)
    elif text := solving.chosen_text(result):
        _deliver_code(result, text, output)
    solving.save_checks(result, save_checks)
    raise typer.Exit(EXIT_CODES[result["status"]])


def _deliver_code(result: "Result", text: str, output: Path | None) -> None:
    """Print the code. If it needs other files that came with it, print each under its path."""
    from indict.cli.progress import warn
    from indict.nodes.drafting.files import as_files, needed_beside

    draft = result["drafts"][result["chosen_draft"] or 0]
    others = [edit["path"] for edit in (draft["edits"] or [])[1:]]
    is_alone = not needed_beside(draft)
    if output or is_alone:
        solving.deliver(f"{text.rstrip()}\n".encode(), output)
    if not is_alone:
        solving.deliver(f"{as_files(draft)}\n".encode(), None)
    if others:
        where = "--json has them" if is_alone else "All are printed"
        warn(
            f"The draft has more files: {', '.join(others)}. {where}; --project DIR can write them."
        )


def _task(task: str | None, task_file: Path | None) -> str:
    from indict.tools.files import read_text

    if task is not None and task_file:
        raise InputError("A task and --task-file are both given. Choose one.")
    if task_file:
        return read_text(task_file).text
    if task != "-":
        return task or ""
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise InputError(f"The task is larger than the limit of {MAX_INPUT_BYTES // 1000} KB.")
    return decode(data, "Standard input").text
