"""The tests that a change brings. They run on the base too, where a failure is a proof."""

from indict.nodes.drafting.files import test_command
from indict.nodes.rules.checks import numbered
from indict.schema.result import Check
from indict.schema.state import State
from indict.schema.text import some_of
from indict.tools.project.workspace import Workspace
from indict.tools.runners import is_runnable_test, is_test_file, judged_changes
from indict.tools.runners.commands import runner_for_file

# Each file that is run apart costs a run or more.
_MOST_APART = 12


def own_tests(state: State, workspace: Workspace) -> list[Check]:
    """One check for the test files of each runner, since a run is slow to start."""
    command = test_command(state)
    tree = workspace.base.changed(workspace.proposed)
    by_runner: dict[str, list[str]] = {}
    for path in workspace.proposed:
        if path in tree and is_runnable_test(tree, command, path):
            by_runner.setdefault(str(runner_for_file(tree, command, path)), []).append(path)
    checks = list(map(_check, by_runner.values()))

    _, held = judged_changes(workspace.base, workspace.proposed, command)
    # Tests in Rust source, test data, and the tests of an unknown runner run only with the suite.
    needs_suite = any(
        not checks if is_test_file(path, tree) else path.endswith(".rs")
        for path in held
        if path in tree
    )
    return numbered([_check([])] if needs_suite and command["command"] else checks)


def each_file_of(check: Check) -> list[Check]:
    """The same check, once for each of its files."""
    paths = check.get("paths", [])[:_MOST_APART]
    return [{**_check([path]), "id": check["id"]} for path in paths]


def _check(paths: list[str]) -> Check:
    return Check(
        id="",
        name=some_of(paths).replace("`", "") or "the suite, with the change's tests",
        origin="actor",
        kind="functional",
        code="",
        path=next(iter(paths), None),
        paths=paths,
        standing="untried",
        reason="",
    )
