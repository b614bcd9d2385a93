"""Working on a whole project from the command line, for `fix` and `run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from indict.cli import solving
from indict.cli.options import ModelOptions
from indict.schema.errors import InputError
from indict.schema.text import counted

if TYPE_CHECKING:
    from indict.nodes.runtime.workspaces import ProjectSource
    from indict.schema.result import Result
    from indict.tools.project.tree import Tree


def work_on(
    source: "ProjectSource",
    given: dict[str, Any],
    options: ModelOptions,
    wishes: solving.Wishes,
) -> None:
    """Run the task, print the diff, and write it if that is wished and earned."""
    from indict.cli.progress import say
    from indict.schema.result import EXIT_CODES
    from indict.tools.project.diffs import patch
    from indict.tools.project.editing import Editor
    from indict.tools.project.writing import write_changes

    solving.check_writable(wishes.output)
    if wishes.save_checks and not wishes.save_checks.is_dir():
        raise InputError("In a project, --save-checks names a folder, such as the project itself.")
    services = options.services(source)
    # Bad input is refused before the embedded model is fetched.
    services.workspaces.open()
    result = solving.solve(given, options, services)

    workspace, index = services.workspaces.latest, result["chosen_draft"]
    assert workspace is not None
    edits = [] if index is None else result["drafts"][index]["edits"] or []
    changes = Editor.of(workspace, edits).changes()
    if solving.wants_json(options, wishes.output):
        solving.deliver(solving.as_json(result), wishes.output)
    else:
        solving.deliver(patch(workspace, changes).encode(), wishes.output)
    if wishes.save_checks:
        _save_checks(result, workspace.base.changed(changes), wishes.save_checks)

    files = counted(len(changes), "file")
    if not changes:
        outcome = "The project is unchanged."
    elif wishes.write and (wishes.force or result["status"] == "verified"):
        write_changes(workspace, changes)
        outcome = f"The change to {files} was written."
    elif wishes.write:
        outcome = (
            "Nothing was written, because the change is not verified; --force writes it anyway."
        )
    else:
        outcome = f"The diff changes {files}. --write applies it."
    if not options.quiet or (wishes.write and changes):
        say(outcome)
    raise typer.Exit(1 if wishes.check and changes else EXIT_CODES[result["status"]])


def _save_checks(result: "Result", tree: "Tree", folder: Path) -> None:
    """Save each passing check of the critics at its own path beneath `folder`, over no file."""
    from indict.cli.progress import say, warn

    checks = [check for check in solving.surviving_checks(result) if check["origin"] != "actor"]
    if not checks:
        warn("No critic's check passed on the chosen draft, so none was saved.")
    for check in checks:
        path = check["path"] or ""
        target = folder / path
        try:
            if path in tree or not target.resolve().is_relative_to(folder.resolve()):
                raise FileExistsError(0, "something else is there")
            target.parent.mkdir(parents=True, exist_ok=True)
            with open(target, "x", encoding="utf-8") as file:
                file.write(f"{check['code']}\n")
            say(f"Saved the check {target}.")
        except OSError as error:
            warn(f"{target} was not saved: {error.strerror}. --json has the check's code.")
