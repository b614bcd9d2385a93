"""A draft's files beside an earlier version of them, in a project or outside one."""

from dataclasses import dataclass, field

from indict.nodes.drafting.files import editor_of, main_path
from indict.nodes.request.conversation import earlier_work
from indict.nodes.request.language import is_translation
from indict.nodes.rules.assessment import has_code
from indict.nodes.runtime.services import Services
from indict.schema.languages import LANGUAGES, language_of_path
from indict.schema.result import Draft
from indict.schema.state import State, program, starts_from_users_code
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import text_or_none
from indict.tools.project.tree import Tree


@dataclass(frozen=True)
class Change:
    path: str
    # None for a file that is not source.
    grammar: str | None
    # Empty for a new file.
    old: str
    # None for a deleted file.
    new: str | None


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    # All the draft's files, changed or not.
    tree: Tree = field(default_factory=Tree)


def users_version(state: State) -> Draft | str | None:
    """The user's code that the run started from, unless it is to be put in another language."""
    request, code = state["request"], state["background"]["base_code"]
    if code is not None:
        earlier = earlier_work(state)
        return None if earlier and earlier["request"]["language"] != request["language"] else code
    if not starts_from_users_code(state):
        return None
    first = state["drafts"][0]
    is_ported = is_translation(request["task"], first["code"] or "", request["language"])
    return None if is_ported else first


def actors_drafts(state: State) -> list[Draft]:
    return [draft for draft in state["drafts"] if draft["text"] and has_code(draft)]


def compare(state: State, services: Services, old: Draft | str | None, new: Draft) -> Comparison:
    """What `new` changes of `old`, which is a draft, the code of a follow-up, or nothing."""
    if services.workspace:
        after = editor_of(state, services, new)
        before = editor_of(state, services, old) if isinstance(old, dict) else None
        return _of_project(before or Editor(after.workspace), after)
    main, language = main_path(state, new), state["request"]["language"]
    olds, news = _texts(state, old, main), _texts(state, new, main)
    own = language if language in LANGUAGES else None
    changes = [
        Change(
            path,
            own if path == main else language_of_path(path),
            olds.get(path, ""),
            news.get(path),
        )
        for path in dict.fromkeys([*news, *olds])
        if olds.get(path) != news.get(path)
    ]
    files = {path: text.encode(errors="replace") for path, text in news.items()}
    return Comparison(changes, Tree(changes=files))


def _of_project(before: Editor, after: Editor) -> Comparison:
    changed = after.changes()
    changes = [
        Change(path, _grammar(path, old), old, after.text(path))
        for path in dict.fromkeys([*changed, *before.changes()])
        if (old := before.text(path) or "") != (after.text(path) or "")
    ]
    return Comparison(changes, after.workspace.base.changed(changed))


def _grammar(path: str, text: str) -> str | None:
    """A header named .h may well be C++."""
    is_cpp = path.endswith(".h") and any(sign in text for sign in ("::", "public:", "namespace "))
    return "cpp" if is_cpp else language_of_path(path)


def _texts(state: State, version: Draft | str | None, main: str) -> dict[str, str]:
    """A version's files. Its main file is called `main`, since each reply may name it anew."""
    if version is None:
        return {}
    if isinstance(version, str):
        return {main: program(state["request"], version)}
    beside = {edit["path"]: edit["new"] or "" for edit in (version["edits"] or [])[1:]}
    own = version["edits"][0]["path"] if version["edits"] and main in beside else main
    return {own: program(state["request"], version["code"] or "")} | beside


def text_in(tree: Tree, path: str) -> str:
    return text_or_none(tree.read(path, 1_000_000)) or ""
