"""Opening a run's project: its files, its test command, and the baseline of its tests."""

import asyncio
import re
from dataclasses import dataclass
from typing import Literal

from indict.nodes.drafting.blank import new_draft
from indict.nodes.drafting.files import SMALL
from indict.nodes.request import REVIEW_TASK, Order
from indict.nodes.rules.regressions import base_results, suite_execution, tally
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.workspaces import workspace_of_texts
from indict.nodes.trials.suite import Suite
from indict.schema.errors import InputError
from indict.schema.evidence import TestResult
from indict.schema.languages import OTHER, language_of_path
from indict.schema.project import ProjectInfo, SuiteVerdict, TestCommand, TestRun
from indict.schema.result import Draft
from indict.schema.settings import Plan
from indict.schema.state import SandboxInfo
from indict.schema.text import one_line
from indict.tools.project.browsing import visible_text
from indict.tools.project.outline import named_in, outline
from indict.tools.project.overview import find_pointers, is_small, main_language, overview
from indict.tools.project.tree import Tree
from indict.tools.runners import check_guide, detect_command, identify_command, place_check

Shown = Literal["all", "file", "parts"]

_NO_SUCH_PROGRAM = 127
# A folder with more files than this, or with tests, has code in a language that we do not know.
_MOST_IN_A_NEW_PROJECT = 20
_NOT_YET_WRITTEN = re.compile(
    r"No module named|cannot import name|Cannot find (module|package)|does not provide an export"
    r"|Failed to (load|resolve)|undefined: |cannot find \w+|unresolved import|no \w+ named"
)


@dataclass
class OpenedProject:
    info: ProjectInfo
    base: Tree
    # None while the project has no code.
    language: str | None
    is_fixing: bool
    focus: str | None
    shown: Shown
    notices: list[str]
    guide: str
    # The project with the user's change, if there is one to judge.
    proposed: Tree | None

    @property
    def awaits_code(self) -> bool:
        return not self.is_fixing and self.language is None


def open_project(order: Order, services: Services) -> OpenedProject:
    """Read the project. Nothing runs yet."""
    request, source = order.request, services.workspaces.source
    is_sent = order.files is not None
    workspace = workspace_of_texts(order.files or {}) if is_sent else services.workspaces.open()
    base, focus = workspace.base, source.focus if source else None
    is_fixing = request["task"] == REVIEW_TASK or bool(source and source.is_fixing)
    if is_fixing and not base.paths:
        raise InputError("The project has no files, so there is nothing to fix.")
    if focus and focus not in base:
        raise InputError(f"{focus} is ignored by git, so it is no part of the project.")

    given = order.test_command
    # A change may bring a project its first tests.
    proposed = base.changed(workspace.proposed) if workspace.proposed else None
    trees = [base, proposed] if proposed else [base]
    commands = [identify_command(tree, given) if given else detect_command(tree) for tree in trees]
    command = next((one for one in commands if one and one["runner"]), commands[0] or commands[-1])
    place, is_outside = services.workspaces.tests_place(base)
    is_required = place is not None and (is_outside or place in base)
    required = [place] if place and is_required else []
    # A folder of the project's own tests narrows a detected command, and leaves a given one alone.
    only = [place] if place and place != "." and not is_required and not given else []
    if only and command is None:
        command = TestCommand(command=f"the tests in {place}", runner="")
    runs_checks = command or TestCommand(command="", runner="")
    if tests := request["tests"]:
        required.append(place_check(base, runs_checks, "user", tests, None))
        base = base.changed({required[-1]: tests.encode()})

    earlier = order.continues
    is_continued = earlier is not None and earlier.get("digest") == workspace.digest
    language = (focus and language_of_path(focus)) or main_language(proposed or base)
    pointers = [] if request["task"] == REVIEW_TASK else find_pointers(base, request["task"])
    info = ProjectInfo(
        digest=workspace.digest,
        overview=overview(proposed or base, pointers),
        pointer=next(iter(pointers), None),
        command=command,
        only=only,
        required=required,
        lent=[],
        base_runs=0,
        earlier_edits=earlier["edits"] if earlier and is_continued else [],
    )
    if language is None and (len(base.paths) > _MOST_IN_A_NEW_PROJECT or (command and not given)):
        language = OTHER
    shown: Shown = "all" if is_small(base, SMALL) else "parts"
    if focus and shown != "all":
        shown = how_much_to_show(request["task"], focus, visible_text(base, focus) or "") or "file"
    notices, guide = list(workspace.notices), check_guide(proposed or base, runs_checks)
    return OpenedProject(info, base, language, is_fixing, focus, shown, notices, guide, proposed)


def how_much_to_show(task: str, path: str, text: str) -> Shown | None:
    """How a long file is shown: by the parts that the task names, or else whole. None if short."""
    if len(text) <= SMALL:
        return None
    return "parts" if task != REVIEW_TASK and named_in(task, outline(path, text)) else "file"


async def run_baseline(
    project: OpenedProject, plan: Plan, services: Services, is_command_given: bool
) -> tuple[str, SandboxInfo, Draft]:
    """The sandbox's name, what it offers, and draft 0 with its tests' results."""
    info, draft = project.info, new_draft(None)
    draft["edits"] = []
    name, problem = await services.sandbox.name()
    info["lent"] = [] if problem else await services.sandbox.lent(project.base)
    sandbox = SandboxInfo(problem=problem, toolchain="", packages=[], check_guide=project.guide)
    if info["lent"]:
        emit("notice", f"Lent to the sandbox, read-only: {'; '.join(info['lent'])}.")
    if problem or not plan.speakers:
        return name, sandbox, draft

    if command := info["command"]:
        how = "" if is_command_given else ", detected"
        within = f", only {info['only'][0]}" if info["only"] else ""
        emit(
            "notice",
            f"Running the project's tests: {command['command']} ({_runner(command)}{how}{within})",
        )
    suite = Suite.of(info, plan, services)
    run, required = await suite.run(project.base, keeps_build=True)
    if project.proposed and not any(test["started"] for test in run["tests"]):
        # The change may mend a base that does not build, so the command gets its chance there.
        after, _ = await suite.run(project.proposed) if run["outcome"] != "timeout" else (run, [])
        await asyncio.to_thread(_refuse_if_useless, project, after, required, suite.timeout)
        run = {**run, "tests": []}
    else:
        await asyncio.to_thread(_refuse_if_useless, project, run, required, suite.timeout)
    info["base_runs"] = 1
    # In a folder without code, the command has nothing to run until the actor has written it.
    draft["checks"] = base_results([] if project.awaits_code else run["tests"], required)
    draft["execution"] = suite_execution(run, draft["checks"], did_base_exit_0=False)
    draft["suite"] = SuiteVerdict(
        changed_tests=[],
        changed_configuration=[],
        rewritten=[],
        is_itemized=run["is_itemized"],
    )
    if draft["checks"]:
        emit(
            "notice",
            f"Before any change, {tally(list(draft['checks']))[:-1]}, in {run['seconds']:.1f} s.",
        )
    elif not command:
        emit("notice", "No test command was found. If there is one, give it with --test-command.")
    return name, sandbox, draft


def _runner(command: TestCommand) -> str:
    return command["runner"] or "judged by its exit status"


def _refuse_if_useless(
    project: OpenedProject, run: TestRun, required: list[TestResult], timeout: float
) -> None:
    """Raise InputError if the tests cannot judge a draft, before any model call is paid for."""
    if lack := next((test for test in required if test["outcome"] == "unavailable"), None):
        raise InputError(f"The tests in {lack['name']} cannot run. {one_line(lack['detail'], 400)}")
    if (command := project.info["command"]) is None:
        return
    shown = f"The test command `{one_line(command['command'], 100)}`"
    if project.awaits_code and run["exit_code"] != _NO_SUCH_PROGRAM:
        return
    if run["outcome"] == "unavailable":
        raise InputError(f"{shown} cannot run. {one_line(run['note'], 400)}")
    if run["outcome"] == "timeout":
        raise InputError(
            f"{shown} did not end in {timeout:g} s on the untouched project. "
            "Raise --test-timeout, or run fewer tests with --test-command."
        )
    if run["outcome"] == "out_of_memory":
        raise InputError(f"{shown} ran out of memory. Run fewer tests with --test-command.")
    if any(test["started"] for test in run["tests"]):
        return
    errors = [test["detail"] for test in run["tests"] if test["outcome"] == "failed"]
    # Tests may import what the actor is yet to write.
    is_to_be_written = not (project.is_fixing or project.proposed)
    if is_to_be_written and run["is_itemized"] and any(map(_NOT_YET_WRITTEN.search, errors)):
        return
    # The end of a trace names its cause.
    cause = one_line(
        "\n".join((next(iter(errors), "") or run["output"]).strip().split("\n")[-3:]), 300
    )
    remedy = "Give another with --test-command, or lend what it lacks with --with."
    raise InputError(f"{shown} ran no test{f' ({cause})' if cause else ''}. {remedy}")
