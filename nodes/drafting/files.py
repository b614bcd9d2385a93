"""The files that a draft stands for, in a project or outside one."""

from indict.nodes.rules.reading import under_revision
from indict.nodes.runtime.services import Services
from indict.schema.languages import language_of_path, solution_name
from indict.schema.project import Edit, TestCommand
from indict.schema.result import Draft
from indict.schema.state import State
from indict.schema.text import fenced
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import ending_like
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace
from indict.tools.runners import is_test_file

# A file or project up to this many characters is shown whole. A longer file is revised by edits.
SMALL = 8000


def main_path(state: State, draft: Draft | None = None) -> str:
    """The name of a draft's `code`."""
    if draft and draft["code"] is not None and draft["edits"]:
        return draft["edits"][0]["path"]
    return state["background"]["path"] or solution_name(state["request"]["language"])


def needed_beside(draft: Draft) -> list[Edit]:
    """The other files of a reply, less its tests and notes, without which `code` still works."""
    return [
        edit
        for edit in (draft["edits"] or [])[1:]
        if not (is_test_file(edit["path"]) or edit["path"].endswith(("requirements.txt", ".md")))
    ]


def as_files(draft: Draft) -> str:
    """A reply's several files, each under its path. Empty if the draft is not of that kind."""
    edits = (draft["edits"] or []) if draft["code"] is not None else []
    return "\n\n".join(
        f"{edit['path']}\n{fenced(edit['new'] or '', language_of_path(edit['path']) or '')}"
        for edit in edits
    )


def editor_of(state: State, services: Services, draft: Draft) -> Editor:
    """The draft's files. Outside a project, the base is the user's file, if there is one."""
    if services.workspace:
        edits = draft["edits"] or []
        if draft is state["drafts"][0] and (project := state["background"]["project"]):
            edits = project["earlier_edits"]
        return Editor.of(services.workspace, edits)
    first, path = state["drafts"][0] if state["drafts"] else draft, main_path(state, draft)
    is_users = first["code"] is not None and not first["text"]
    given = state["request"].get("code_as_given", first["code"])
    base = {main_path(state): given.encode()} if is_users and isinstance(given, str) else {}
    editor = Editor.of(Workspace(Tree(changes=base)), draft["edits"] or [])
    if draft["code"] is not None and not draft["edits"]:
        code = ending_like(editor.text(path) or "\n", draft["code"])
        editor = Editor.of(editor.workspace, [Edit(path=path, old=None, line=1, new=code)])
    return editor


def working_tree(state: State, services: Services) -> Tree:
    """The files of the draft under revision, which is what the models browse."""
    editor = editor_of(state, services, under_revision(state).draft)
    return editor.workspace.base.changed(editor.changes())


def test_command(state: State) -> TestCommand:
    """The project's command. Without one, each check is run by its language's usual runner."""
    project = state["background"]["project"]
    return (project and project["command"]) or TestCommand(command="", runner="")
