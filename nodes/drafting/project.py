"""Reading a reply as a draft of a project."""

from functools import partial

from indict.models.replies import Proposal, is_path, read_code, read_proposals
from indict.nodes.drafting.blank import new_draft
from indict.nodes.drafting.files import editor_of, test_command
from indict.nodes.drafting.proposals import apply_proposals
from indict.nodes.drafting.untouched import restorer
from indict.nodes.rules.checks import numbered, unused_name
from indict.nodes.rules.reading import under_revision
from indict.nodes.runtime.services import Services
from indict.schema.result import Check, Draft
from indict.schema.state import State
from indict.tools.project.diffs import patch
from indict.tools.project.editing import Editor
from indict.tools.project.matching import Mismatch
from indict.tools.runners import is_runnable_test


def read_project_draft(text: str, state: State, services: Services) -> Draft:
    """The draft under revision with the reply's edits. Raises Mismatch if any does not apply."""
    focus, proposals = state["background"]["path"], read_proposals(text)
    if not proposals and (block := read_code(text, state["request"]["language"])):
        proposals = [Proposal("file", "", text=block.code)]
    if not proposals:
        return new_draft(None, text)
    editor = editor_of(state, services, under_revision(state).draft)
    try:
        apply_proposals(editor, proposals, partial(_path_of, editor, focus), restorer(state, text))
    except Mismatch:
        if repeated := _repeated(text, proposals, state, Editor(editor.workspace)):
            return repeated
        raise
    return draft_of(editor, text)


def draft_of(editor: Editor, text: str, code: str | None = None) -> Draft:
    changes = editor.changes()
    diff = patch(editor.workspace, changes)
    return {**new_draft(code, text), "edits": editor.edits, "diff": diff, "files": list(changes)}


def adopt_tests(draft: Draft, state: State, services: Services) -> tuple[list[Check], list[str]]:
    """The run's checks with the draft's new and changed test files among them, and their ids."""
    editor = editor_of(state, services, draft)
    tree = editor.workspace.base.changed(editor.changes())
    checks, own = list(state["checks"]), []
    for path in draft["files"]:
        if (code := editor.text(path)) and is_runnable_test(tree, test_command(state), path):
            same = (
                c for c in checks if (c["origin"], c["path"], c["code"]) == ("actor", path, code)
            )
            if (check := next(same, None)) is None:
                check = Check(
                    id="",
                    name=unused_name(checks, path),
                    origin="actor",
                    kind="functional",
                    code=code,
                    path=path,
                    standing="untried",
                    reason="",
                )
                checks = numbered([*checks, check])
                check = checks[-1]
            own.append(check["id"])
    return checks, own


def _path_of(editor: Editor, focus: str | None, proposal: Proposal, last: str | None) -> str:
    caption = proposal.caption
    if editor.exists(caption):
        return caption
    if is_path(caption):
        # Models often give the file under repair by its name alone.
        return focus if focus and focus.endswith(f"/{caption}") else caption
    if (path := last or focus) is None:
        raise Mismatch("it has no path. Put the file's path alone on the line above the block.")
    return path


def _repeated(text: str, proposals: list[Proposal], state: State, editor: Editor) -> Draft | None:
    """The earlier draft that these very edits made from the base, if there is one."""
    path_of = partial(_path_of, editor, state["background"]["path"])
    try:
        apply_proposals(editor, proposals, path_of, restorer(state, text))
    except Mismatch:
        return None
    draft = draft_of(editor, text)
    return draft if any(draft["diff"] == other["diff"] for other in state["drafts"]) else None
