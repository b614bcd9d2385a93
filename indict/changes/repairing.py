"""`review --fix`: repairing the proven flaws, and adding their checks as regression tests."""

import asyncio
from typing import cast

from indict.changes.opening import Target, open_run
from indict.changes.spending import Budget
from indict.nodes.drafting.files import test_command
from indict.nodes.rules.checks import numbered, unused_name
from indict.nodes.runtime.services import Services
from indict.schema.change import Flaw, Repair
from indict.schema.errors import InputError
from indict.schema.project import TestCommand
from indict.schema.result import Check, Result
from indict.schema.state import State
from indict.tools.project.diffs import patch
from indict.tools.project.editing import Editor
from indict.tools.project.workspace import Workspace
from indict.tools.project.writing import write_changes
from indict.tools.runners import place_check


async def repair(
    flaws: list[Flaw],
    working: Workspace,
    target: Target,
    services: Services,
    budget: Budget,
    write: bool,
) -> Repair:
    """An ordinary repair of the working tree, starting with the checks that proved the flaws."""
    listed = "\n".join(
        f"- {f['path']}, line {f['line']}: {f['title']} {f['cwe']}".strip() for f in flaws
    )
    task = f"Fix these flaws, which checks have shown, and keep all else as it is:\n{listed}"
    opened = await open_run(working, target, task, budget.plan, services)
    opened.start.checks.extend(_checks(flaws))
    states: list[State] = []
    await budget.run(opened.start, opened.services, states)
    result, command = cast(Result, states[-1]), test_command(states[-1])
    changes = await asyncio.to_thread(_changes, result, working, command)
    reasons = result["reasons"]
    if write and changes and result["status"] == "verified":
        try:
            await asyncio.to_thread(write_changes, working, changes)
            reasons = [*reasons, "It was written."]
        except InputError as error:
            reasons = [*reasons, str(error)]
    elif write:
        reasons = [*reasons, "Nothing was written, because the repair is not verified."]
    diff = patch(working, changes)
    return Repair(
        status=result["status"],
        reasons=reasons,
        diff=diff,
        files=sorted(changes),
        proofs=result["proofs"],
    )


def _checks(flaws: list[Flaw]) -> list[Check]:
    checks: list[Check] = []
    for flaw in {flaw["check_code"]: flaw for flaw in flaws}.values():
        is_functional = flaw["source"] == "helpfulness_critic"
        checks.append(
            Check(
                id="",
                name=unused_name(checks, flaw["check"] or "check"),
                origin="helpfulness_critic" if is_functional else "safety_critic",
                kind="functional" if is_functional else "security",
                code=flaw["check_code"],
                path=flaw["check_path"],
                standing="untried",
                reason="",
            )
        )
    return numbered(checks)


def _changes(result: Result, working: Workspace, command: TestCommand) -> dict[str, bytes | None]:
    """The chosen draft's changes, with each check that proves it as a new test file."""
    draft = result["drafts"][index] if (index := result["chosen_draft"]) else None
    changes = Editor.of(working, draft["edits"] or []).changes() if draft else {}
    proving = {proof["check"] for proof in result["proofs"]}
    for check in result["checks"]:
        if check["origin"] != "actor" and check["name"] in proving:
            tree = working.base.changed(changes)
            path = place_check(tree, command, check["name"], check["code"], check["path"])
            changes[path] = f"{check['code']}\n".encode(errors="replace")
    return changes
