"""The definitions that a revision dropped, though the user relies on them."""

import re

from indict.nodes.drafting.files import editor_of
from indict.nodes.runtime.services import Services
from indict.schema.result import Draft
from indict.schema.state import State
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import text_or_none
from indict.tools.project.outline import outline
from indict.tools.runners import is_test_file
from indict.tools.sandbox import defined_names

_REMOVAL = re.compile(r"\b(?:rename|remove|delete|drop|replace|inline|merge)\b", re.IGNORECASE)


def lost_names(state: State, services: Services, draft: Draft) -> list[str]:
    """What `draft` lacks of the first draft's definitions that the user relies on."""
    task = state["request"]["task"]
    if services.workspace:
        lost = _lost_from_project(editor_of(state, services, draft))
    elif first := next((one for one in state["drafts"] if one["code"] is not None), None):
        language = state["request"]["language"]
        lost = defined_names(language, first["code"] or "")
        lost -= defined_names(language, draft["code"] or "")
    else:
        return []
    if state["background"]["is_fixing"] or services.workspace:
        meant = set(re.findall(r"\w+", task)) if _REMOVAL.search(task) else set()
        return sorted(name for name in lost - meant if not name.startswith("_"))
    return sorted(name for name in lost if re.search(_mention(name), task))


def _lost_from_project(editor: Editor) -> set[str]:
    """A definition may move to another file, or go with a file that the draft deletes."""
    lost, gained = set(), set()
    for path in editor.changes():
        if (new := editor.text(path)) is not None and not is_test_file(path, editor.workspace.base):
            before = _outer_names(path, text_or_none(editor.workspace.original(path)) or "")
            after = {one.name.rpartition(".")[2] for one in outline(path, new)}
            lost |= before - after
            gained |= after - before
    return lost - gained


def _outer_names(path: str, text: str) -> set[str]:
    """The names that other code could use: those not defined inside a function."""
    names, inside_until = set(), 0
    for definition in outline(path, text):
        if definition.lines.start >= inside_until:
            names.add(definition.name.rpartition(".")[2])
            inside_until = definition.lines.stop if definition.is_function else inside_until
    return names


def _mention(name: str) -> str:
    """A plain word such as "read" names a function only where it is written like one."""
    word = re.escape(name)
    if "_" in name or not name.islower():
        return rf"\b{word}\b"
    return rf"\b{word}\(|[`'\"]{word}\b|\b(?:function|method|class|called|named) {word}\b"
