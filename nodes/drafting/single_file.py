"""Reading a reply as a draft outside a project: one file, perhaps with others beside it."""

import posixpath
from contextlib import suppress
from functools import partial

from indict.models.replies import Proposal, continuation, is_path, read_code, read_proposals
from indict.nodes.drafting.blank import new_draft
from indict.nodes.drafting.files import editor_of, main_path
from indict.nodes.drafting.project import draft_of
from indict.nodes.drafting.proposals import apply_proposals
from indict.nodes.drafting.untouched import restorer
from indict.nodes.drafting.versions import users_version
from indict.nodes.rules.reading import under_revision
from indict.nodes.runtime.services import Services
from indict.schema.project import Edit
from indict.schema.result import Draft
from indict.schema.state import State
from indict.schema.text import fenced
from indict.tools.project.editing import Editor
from indict.tools.project.matching import Mismatch
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace


def read_file_draft(text: str, state: State, services: Services) -> Draft:
    """Raises Mismatch if the reply is edits, and any does not apply."""
    request, proposals = state["request"], read_proposals(text)
    parent = _parent(state)
    has_edits = any(proposal.kind in ("edit", "unfinished") for proposal in proposals)
    if parent and (has_edits or (parent["edits"] and proposals)):
        try:
            return _revised(text, proposals, parent, state, services)
        except Mismatch:
            # Code that is about such edits holds their marks, and this may be all of it again.
            if "<<<<<<<" not in (parent["code"] or ""):
                raise

    files = dict(filter(None, map(_whole_file, proposals)))
    blocks = "\n".join(fenced(code, posixpath.basename(path)) for path, code in files.items())
    block = read_code(
        blocks if has_edits and blocks else text, request["language"], request["task"]
    )
    if block is None:
        return new_draft(None, text)
    if request["code_before"]:
        return new_draft(continuation(request["code_before"], block.code), text)
    whole = _restored(block.code, text, parent, state)
    if state["background"]["is_fixing"]:
        return new_draft(whole, text)
    own = (path for path, code in files.items() if code.strip() == block.code.strip())
    main = next(own, main_path(state, parent))
    earlier = {edit["path"]: edit["new"] or "" for edit in (parent and parent["edits"]) or []}
    return _of_files(text, main, earlier | files | {main: whole})


def _restored(code: str, reply: str, parent: Draft | None, state: State) -> str:
    """The actor's whole file, with the lines that it only copied as the user had them."""
    if (users := users_version(state)) is None:
        return code
    olds = [users if isinstance(users, str) else users["code"], parent and parent["code"]]
    restore = restorer(state, reply)
    return restore(main_path(state), [old or "" for old in olds], code).rstrip("\n")


def _parent(state: State) -> Draft | None:
    """What edits apply to: the draft under revision, or the result that a follow-up starts from."""
    if state["drafts"] and (latest := under_revision(state).draft)["code"] is not None:
        return latest
    base_code = state["background"]["base_code"]
    return None if base_code is None else new_draft(base_code, base_code)


def _whole_file(proposal: Proposal) -> tuple[str, str] | None:
    if proposal.kind == "file":
        return proposal.caption, proposal.text
    if proposal.kind == "edit" and not proposal.readings[-1][0] and is_path(proposal.caption):
        return proposal.caption, "\n".join(proposal.readings[-1][1])
    return None


def _revised(
    text: str, proposals: list[Proposal], parent: Draft, state: State, services: Services
) -> Draft:
    editor, main = editor_of(state, services, parent), main_path(state, parent)
    if parent["edits"] is None:
        proposals = [proposal for proposal in proposals if proposal.kind != "file"]
    apply_proposals(
        editor, proposals, partial(_path_of, editor, main, state), restorer(state, text)
    )
    paths = dict.fromkeys([main, *(edit["path"] for edit in editor.edits)])
    files = {path: code for path in paths if (code := editor.text(path)) is not None}
    if main not in files:
        raise Mismatch(f"The edits leave nothing of {main}.")
    return _of_files(text, main, files)


def _path_of(editor: Editor, main: str, state: State, proposal: Proposal, last: str | None) -> str:
    caption, named = proposal.caption, state["background"]["path"]
    if editor.exists(caption):
        return caption
    if not is_path(caption):
        return last or main
    if named and posixpath.basename(caption) != posixpath.basename(named):
        raise Mismatch(f"only {named} can be changed here, and not {caption}.")
    is_new = _whole_file(proposal) is not None and not state["background"]["is_fixing"]
    return caption if is_new else main


def _of_files(text: str, main: str, files: dict[str, str]) -> Draft:
    code, editor = files[main].rstrip("\n"), Editor(Workspace(Tree()))
    for path in dict.fromkeys([main, *files]):
        with suppress(Mismatch):  # A caption such as /etc/hosts names no file of the solution.
            editor.write(path, files[path])
    written: list[Edit] = editor.edits
    if len(written) < 2 or written[0]["path"] != posixpath.normpath(main):
        return new_draft(code, text)
    return draft_of(editor, text, code)
