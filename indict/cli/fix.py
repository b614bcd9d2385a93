"""`indict fix`: the same loop, with an existing file or project as the first draft."""

from pathlib import Path
from typing import Annotated

import typer

from indict.cli import solving
from indict.cli.options import ModelOptions, with_model_options
from indict.schema.errors import InputError
from indict.schema.languages import language_of_path


@with_model_options
def fix(
    options: ModelOptions,
    path: Annotated[Path, typer.Argument(help="The file or project folder to review and repair.")],
    task: Annotated[str | None, typer.Option(help="What to fix. Default: flaws and bugs.")] = None,
    tests: solving.Tests = None,
    probes: solving.Probes = None,
    project: solving.ProjectFolder = None,
    test_command: solving.TestCommand = None,
    included: solving.Included = None,
    write: solving.Write = False,
    force: solving.Force = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if a change is needed.")] = False,
    save_checks: solving.SaveChecks = None,
    output: solving.Output = None,
) -> None:
    """Review and repair a file or a project, and print the diff."""
    wishes = solving.Wishes(output, save_checks, write, force, check)
    if not (path.is_dir() or project or test_command or (tests and tests.is_dir())):
        _fix_file(path, task, tests, solving.read_probes(probes), included or [], options, wishes)
        return

    from indict.cli.projects import work_on
    from indict.fixing import SourceFile
    from indict.fixing.whole_project import project_source

    file = None if path.is_dir() else SourceFile.read(path).path
    if file is None and project and project.resolve() != path.resolve():
        raise InputError(
            f"{path} is a folder, and so is itself the project. "
            f"To repair a part of {project}, name the part in --task."
        )
    source, tests_text = project_source(
        project if file else path, is_fixing=True, file=file, lent=included or [], tests=tests
    )
    given = {"task": task, "tests": tests_text, "test_command": test_command}
    work_on(source, given | {"probes": solving.read_probes(probes, source.root)}, options, wishes)


def _fix_file(
    file: Path,
    task: str | None,
    tests: Path | None,
    probes: dict[str, str] | None,
    included: list[Path],
    options: ModelOptions,
    wishes: solving.Wishes,
) -> None:
    from indict.cli.progress import say
    from indict.fixing import SourceFile, gather_project
    from indict.schema.result import EXIT_CODES

    output, write = wishes.output, wishes.write
    source = SourceFile.read(file)
    language = options.language or language_of_path(file)
    if language is None:
        raise InputError(f"The name {file.name} does not tell its language. Give --language.")
    tests_text = solving.read_source(tests) if tests else None
    around = gather_project(file, included, tests, tests_text or "")
    solving.check_writable(output, wishes.save_checks, file if write else None)

    given = {"task": task, "code": source.decoded.text, "language": language, "tests": tests_text}
    result = solving.solve(
        given | {"probes": probes}, options, solving.services_around(options, around)
    )

    solving.save_checks(result, wishes.save_checks)
    wants_json = solving.wants_json(options, output)
    code = solving.chosen_text(result) or source.decoded.text
    try:
        new = source.encode(code)
    except InputError:
        solving.deliver(solving.as_json(result) if wants_json else f"{code}\n".encode(), output)
        raise
    name = _diff_name(file, around.draft_path or file.name)
    if wants_json:
        # The graph saw only the text, and not how the file is saved.
        result["files"] = [name] if new != source.data else []
        result["diff"] = source.patch(new, name)
    solving.deliver(solving.as_json(result) if wants_json else source.diff(new, name), output)

    is_changed = new != source.data
    if not is_changed:
        outcome = "is unchanged"
    elif write and (wishes.force or result["status"] == "verified"):
        source.replace(new)
        outcome = "was written"
    elif write:
        outcome = "was not written, because the fix is not verified; --force writes it anyway"
    else:
        outcome = "needs the change shown"
    if not options.quiet or (write and is_changed):
        say(f"{file} {outcome}.")
    raise typer.Exit(1 if wishes.check and is_changed else EXIT_CODES[result["status"]])


def _diff_name(file: Path, in_project: str) -> str:
    """Relative to the working directory, where `git apply` will look, if the file is below it."""
    path, here = file.resolve(), Path.cwd().resolve()
    return path.relative_to(here).as_posix() if here in path.parents else in_project
