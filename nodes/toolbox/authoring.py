"""Writing a critic's check from a call, and mending the slips in one that it wrote itself."""

from indict.nodes.drafting.files import editor_of, main_path, test_command
from indict.nodes.rules.reading import under_revision
from indict.nodes.runtime.services import Services
from indict.schema.calls import Call
from indict.schema.critique import NewCheck
from indict.schema.result import Draft
from indict.schema.state import State, plan_of, program
from indict.tools.authoring import (
    BadCall,
    Target,
    mend_check,
    takes_attacks,
    takes_calls,
    without_machinery,
    write_check,
)

__all__ = ["mended", "takes_attacks", "takes_calls", "target_of", "without_machinery", "written"]


def written(call: Call, state: State, services: Services) -> NewCheck | str:
    """The test file for the newest draft, or a sentence on what is wrong with the call."""
    try:
        return write_check(call, target_of(state, services, under_revision(state).draft))
    except BadCall as error:
        return str(error)


def mended(check: NewCheck, state: State, services: Services) -> NewCheck:
    """The check without its slips. What it asserts stays, and a sound one comes back as it is."""
    return mend_check(check, target_of(state, services, under_revision(state).draft))


def target_of(state: State, services: Services, draft: Draft) -> Target:
    request, background = state["request"], state["background"]
    editor = editor_of(state, services, draft)
    tree = editor.workspace.base.changed(editor.changes())
    language, packages = request["language"], tuple(background["sandbox"]["packages"])
    timeout = plan_of(state).timeout
    if not services.workspace:
        main, code = main_path(state, draft), program(request, draft["code"] or "")
        tree = tree.changed({main: code.encode(errors="replace")})
        return Target(language, tree, main, (main,), packages=packages, timeout=timeout)
    spans = background["assignment"]["spans"] if "assignment" in background else []
    pointer = background["project"] and background["project"]["pointer"]
    named = [background["path"], (pointer or "").rpartition(":")[0], *(s["path"] for s in spans)]
    focus = tuple(dict.fromkeys(filter(None, [*draft["files"], *named])))
    return Target(language, tree, None, focus, test_command(state), packages, timeout)
