"""The definitions that a revision dropped, though the user relies on them."""

import re

from indict.schema.state import State
from indict.tools.sandbox import defined_names

_REMOVAL = re.compile(r"\b(?:rename|remove|delete|drop|replace|inline|merge)\b", re.IGNORECASE)


def lost_names(state: State, code: str) -> list[str]:
    """What `code` lacks of the first draft's definitions that the user relies on."""
    first = next((draft for draft in state["drafts"] if draft["code"] is not None), None)
    if first is None:
        return []
    language = state["request"]["language"]
    lost = defined_names(language, first["code"] or "") - defined_names(language, code)
    task = state["request"]["task"]
    if state["background"]["is_fixing"]:
        meant = set(re.findall(r"\w+", task)) if _REMOVAL.search(task) else set()
        return sorted(name for name in lost - meant if not name.startswith("_"))
    return sorted(name for name in lost if re.search(_mention(name), task))


def _mention(name: str) -> str:
    """A plain word such as "read" names a function only where it is written like one."""
    word = re.escape(name)
    if "_" in name or not name.islower():
        return rf"\b{word}\b"
    return rf"\b{word}\(|[`'\"]{word}\b|\b(?:function|method|class|called|named) {word}\b"
