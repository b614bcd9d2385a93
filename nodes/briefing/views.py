"""The code as a role is shown it. A prompt grows with the change, not with the project."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from indict.nodes.briefing.wording import without_remedies
from indict.nodes.drafting.files import SMALL, editor_of, main_path
from indict.nodes.rules.assessment import content, has_code
from indict.nodes.rules.reading import current, under_revision
from indict.nodes.runtime.services import Services
from indict.schema.languages import language_of_path
from indict.schema.result import Role
from indict.schema.secrets import redact
from indict.schema.state import State, is_reviewing
from indict.schema.text import one_line, printable
from indict.tools.knowledge import LookupFailed
from indict.tools.project.browsing import excerpt, read_part, visible_text
from indict.tools.project.diffs import numbered_rows, review_diff
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import text_or_none
from indict.tools.project.outline import describe_outline, named_in, outline
from indict.tools.project.overview import shown_whole
from indict.tools.project.tree import Tree

# Beyond this, a file's diff is shown without the rest of each changed function.
_LONGEST_WIDE_DIFF = 16_000
_LONGEST_OUTLINE = 600
_LONGEST_POINTED = 4000


@dataclass(frozen=True)
class Entry:
    """One labelled block of a prompt."""

    label: str
    text: str
    language: str = "text"


def code_view(state: State, services: Services, role: Role, is_whole: bool = False) -> list[Entry]:
    """What `role` sees of the code. `is_whole` is for an actor that must send a whole file back."""
    if not state["drafts"]:
        return []
    background, language = state["background"], state["request"]["language"]
    assessment = under_revision(state) if role == "actor" else current(state)
    draft = assessment.draft
    if role == "actor" and not assessment.is_usable:
        return []
    if is_reviewing(state):
        entries = list(_assignment(state, editor_of(state, services, draft)))
        return [Entry(e.label, redact(e.text, services.keys), e.language) for e in entries]
    is_plain = draft["edits"] is None and (is_whole or background["shown"] == "all")
    if is_plain or not has_code(draft):
        text = f"({without_remedies(draft['defect'])})" if draft["defect"] else content(draft)
        return [Entry("Draft", text, language)]
    editor = editor_of(state, services, draft)
    entries = [
        *_unchanged(state, editor, role),
        *_changed(editor, role, background["shown"] == "all"),
    ]
    if background["project"] and background["shown"] != "all" and role != "summarizer":
        entries.insert(0, Entry("Map of the project", background["project"]["overview"]))
    return [Entry(e.label, redact(e.text, services.keys), e.language) for e in entries]


def _file(label: str, path: str, text: str) -> Entry:
    return Entry(
        label.format(printable(one_line(path, 300))), text, language_of_path(path) or "text"
    )


def _assignment(state: State, editor: Editor) -> Iterator[Entry]:
    """One part of a review, with each line's number, by which a flaw is placed."""
    background, workspace, changes = state["background"], editor.workspace, editor.changes()
    tree, spans = workspace.base.changed(changes), background["assignment"]["spans"]
    paths, claims = {span["path"] for span in spans}, background["assignment"]["claims"]
    if background["shown"] == "all":
        for path in shown_whole(tree):
            if path not in paths and (text := visible_text(tree, path)) is not None:
                yield _file("File {}", path, text)
    elif project := background["project"]:
        yield Entry("Map of the project", project["overview"])
    if others := sorted(set(changes) - paths):
        yield Entry("Also changed", one_line(", ".join(others), _LONGEST_OUTLINE))
    for span in spans:
        path, lines = span["path"], range(span["first"], span["last"] + 1)
        old = visible_text(workspace.base, workspace.renamed.get(path, path)) or ""
        claimed = [claim["line"] for claim in claims if claim["path"] == path]
        rows = numbered_rows(path, old, visible_text(tree, path) or "", claimed)
        label = "The change to {}" if path in changes else "Under review, from {}"
        label = label if path in tree else "The change deletes {}"
        text = "\n".join(row for line, row in rows if line in lines)
        yield Entry(_file(label, path, "").label, text)


def _unchanged(state: State, editor: Editor, role: Role) -> Iterator[Entry]:
    base, changes, shown = editor.workspace.base, editor.changes(), state["background"]["shown"]
    has_one_file = state["background"]["path"] or not state["background"]["project"]
    if role == "summarizer":
        return
    if shown == "all":
        for path in shown_whole(base):
            if path not in changes and (text := visible_text(base, path)) is not None:
                yield _file("File {}", path, text)
    elif has_one_file and main_path(state) not in changes:
        yield from _file_under_repair(state, base, main_path(state))
    elif not changes and (project := state["background"]["project"]) and project["pointer"]:
        # Showing it saves the call that would only ask for it.
        with suppress(LookupFailed):
            for part in read_part(base, project["pointer"], _LONGEST_POINTED):
                yield Entry(
                    f"From {part['source']}",
                    part["text"],
                    language_of_path(project["pointer"].rpartition(":")[0]) or "text",
                )


def _file_under_repair(state: State, base: Tree, path: str) -> Iterator[Entry]:
    text = visible_text(base, path) or ""
    if state["background"]["shown"] == "file":
        yield _file("The file under repair, {}", path, text)
        return
    definitions, last = outline(path, text), 0
    for definition in named_in(state["request"]["task"], definitions):
        if definition.lines.start > last:
            part, last = excerpt(path, text, definition.lines), definition.lines[-1]
            yield Entry(f"From {part['source']}", part["text"], language_of_path(path) or "text")
    index = describe_outline(definitions, _LONGEST_OUTLINE)
    yield _file("What the file under repair, {}, defines, by line", path, index)


def _changed(editor: Editor, role: Role, is_small: bool) -> Iterator[Entry]:
    for path in editor.changes():
        old, new = text_or_none(editor.workspace.original(path)), editor.text(path)
        if new is None:
            yield Entry("The draft deletes", path)
        elif old is None:
            yield _file("The draft's new file {}", path, new)
        else:
            # The actor needs the exact text to edit, and a small project is always shown whole.
            is_whole = is_small or (role == "actor" and len(new) <= SMALL)
            diff = review_diff(path, old, new, with_functions=not is_whole)
            if len(diff) > _LONGEST_WIDE_DIFF:
                diff = review_diff(path, old, new, with_functions=False)
            yield Entry(_file("The draft's change to {}", path, "").label, diff, "diff")
            if is_whole and role != "summarizer":
                yield _file("File {}, as the draft has it", path, new)
