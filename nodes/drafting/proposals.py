"""Applying the edits and files of one reply: all of them, or none."""

from collections.abc import Callable

from indict.models.replies import Proposal
from indict.nodes.drafting.untouched import Restore
from indict.schema.errors import InputError
from indict.schema.text import one_line
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import text_or_none
from indict.tools.project.matching import Mismatch

_MOST_PROBLEMS = 3


def apply_proposals(
    editor: Editor,
    proposals: list[Proposal],
    path_of: Callable[[Proposal, str | None], str],
    restore: Restore | None = None,
) -> None:
    """Raises Mismatch, naming each one that does not apply.

    `path_of` gives a proposal's path, from its caption and the path of the one before it.
    """
    problems: list[str] = []
    edited: set[str] = set()
    path = None
    for number, proposal in enumerate(proposals, 1):
        name = f"Block {number}"
        try:
            path = path_of(proposal, path)
            name += f" ({one_line(path, 200)})"
            # Beside edits to a file, a plain block under its name is an illustration.
            if proposal.kind != "file" or path not in edited:
                _apply(editor, proposal, path, restore)
            edited |= {path} if proposal.kind == "edit" else set()
        except Mismatch as mismatch:
            problems.append(f"{name}: {mismatch}")
    if problems:
        raise Mismatch("\n".join(problems[:_MOST_PROBLEMS]))
    try:
        editor.changes()
    except InputError as error:
        raise Mismatch(f"{str(error).partition('. Save')[0]}. Use an escape for it.") from None


def _apply(editor: Editor, proposal: Proposal, path: str, restore: Restore | None) -> None:
    if proposal.kind == "unfinished":
        raise Mismatch("it lacks its ======= line or its >>>>>>> REPLACE line.")
    if proposal.kind == "delete":
        editor.delete(path)
    elif proposal.kind == "file":
        olds = [text_or_none(editor.workspace.original(path)) or "", editor.text(path) or ""]
        editor.write(path, restore(path, olds, proposal.text) if restore else proposal.text)
    else:
        *longer, shortest = proposal.readings
        # A new file has an empty SEARCH, whatever lines its text holds.
        for search, replace in longer if shortest[0] else []:
            try:
                return editor.replace(path, search, replace)
            except Mismatch:
                continue
        editor.replace(path, *shortest)
    return None
