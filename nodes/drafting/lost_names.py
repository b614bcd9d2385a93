"""The definitions that a revision dropped, though they are public or still used."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass

from indict.nodes.drafting import wishes
from indict.nodes.drafting.bindings import ANY, uses_of
from indict.nodes.drafting.definitions import SCRIPTS, Definition, Name, definitions
from indict.nodes.drafting.versions import (
    Change,
    Comparison,
    actors_drafts,
    compare,
    text_in,
    users_version,
)
from indict.nodes.runtime.services import Services
from indict.schema.languages import language_of_path
from indict.schema.result import Draft
from indict.schema.state import State
from indict.tools.project.literals import bare_code, literals
from indict.tools.project.tree import Tree
from indict.tools.runners import is_test_file
from indict.tools.sandbox import syntax

_SELF = frozenset({"self", "this", "cls", "Self", "static"})
_BARE_MEMBERS = frozenset({"java", "csharp", "cpp"})
# In these, a name that moves to another file is not in reach until it is imported.
_FILE_SCOPED = SCRIPTS | {"python"}
# A dropped import or definition of one of these leaves the language's own in its place.
_BUILT_IN = frozenset(
    {
        *("open", "range", "input", "map", "filter", "zip", "str", "int", "bytes", "object", "min"),
        *("max", "next", "super", "URL", "URLSearchParams", "Buffer", "Promise", "process"),
        *("fetch", "TextEncoder", "TextDecoder", "Vec", "Box", "String", "Result", "Option"),
        *("Iterator", "IntoIterator", "FromIterator", "TryFrom", "TryInto", "Default", "Clone"),
    }
)


@dataclass(frozen=True)
class _Drop:
    change: Change
    old: Definition
    is_used: bool


def lost_names(state: State, services: Services, draft: Draft) -> list[str]:
    """What `draft` lacks of the user's definitions, or else of those of the actor's first draft."""
    task = state["request"]["task"]
    if (users := users_version(state)) is not None:
        return lost_in(compare(state, services, users, draft), wishes.latest_wish(task))
    if not (earlier := actors_drafts(state)):
        return []
    drops = _drops(comparison := compare(state, services, earlier[0], draft))
    kept = {one.name[-1] for change in comparison.changes for one in _after(change)}
    named = [drop for drop in drops if wishes.is_named(drop.old.name[-1], task)]
    needed = [drop for drop in named if drop.old.kind in ("function", "type")]
    lost = {drop.old.name[-1] for drop in needed} - kept
    return sorted(lost | {_shown(drop) for drop in drops if drop.is_used})


def still_used(state: State, services: Services, draft: Draft) -> list[str]:
    """What a change drops that the project goes on using. A person may retire anything else."""
    drops = _drops(compare(state, services, state["drafts"][0], draft))
    return sorted({_shown(drop) for drop in drops if drop.is_used})


def lost_in(comparison: Comparison, task: str) -> list[str]:
    """The names that a change loses, less those that `task` wants gone and nothing uses."""
    drops = _drops(comparison)
    meant = {drop.old.name for drop in drops if _is_meant(drop, drops, task)}
    lost = [
        drop
        for drop in drops
        if drop.is_used or (drop.old.is_public and meant.isdisjoint(_with_owners(drop.old.name)))
    ]
    # A type's name stands for its fields.
    types = {drop.old.name for drop in lost if drop.old.kind == "type"}
    shown = (d for d in lost if d.old.kind == "function" or d.old.name[:-1] not in types)
    return sorted({_shown(drop) for drop in shown})


def _drops(comparison: Comparison) -> list[_Drop]:
    """Each definition that is gone or hidden, unless it moved and its users can still reach it."""
    tree = comparison.tree
    changes = [change for change in comparison.changes if change.grammar]
    gained = {change.path: _gained(change) for change in changes}
    drops = []
    for change in changes:
        if len(tree.paths) > 1 and is_test_file(change.path, tree):
            continue
        elsewhere = {one.name for path in gained if path != change.path for one in gained[path]}
        for old in _missing(change):
            has_moved = old.name in elsewhere and old.kind != "import"
            if _is_inherited(old, change, [one for own in gained.values() for one in own]):
                continue
            if has_moved and change.grammar not in _FILE_SCOPED:
                continue
            is_used = _is_used_here(old, change) or _is_used_elsewhere(old, change, tree)
            # A definition may go with a file that the draft deletes.
            if is_used or not (has_moved or change.new is None):
                drops.append(_Drop(change, old, is_used))
    return drops


def _before(change: Change) -> tuple[Definition, ...]:
    return definitions(change.grammar, change.path, change.old) if change.grammar else ()


def _after(change: Change) -> tuple[Definition, ...]:
    return definitions(change.grammar, change.path, change.new or "") if change.grammar else ()


def _gained(change: Change) -> list[Definition]:
    had = {(one.name, one.kind) for one in _before(change)}
    new = (one for one in _after(change) if (one.name, one.kind) not in had)
    return [one for one in new if one.kind not in ("import", "declaration")]


def _missing(change: Change) -> list[Definition]:
    before: defaultdict[Name, list[Definition]] = defaultdict(list)
    after: defaultdict[Name, list[Definition]] = defaultdict(list)
    for table, found in ((before, _before(change)), (after, _after(change))):
        for one in found:
            table[one.name].append(one)
    new = change.new or ""
    # Code that the grammar cannot read, such as C with macros, can hide the definitions near it.
    is_unsure = bool(change.grammar and literals(change.grammar, new).unparsed)
    return [
        old
        for name, olds in before.items()
        for old in olds
        if name[-1] != ANY and not _is_kept(old, olds, after[name], change)
        if not (is_unsure and old.heading and _count(old, new) >= _count(old, change.old))
    ]


def _count(old: Definition, text: str) -> int:
    return sum(line.strip()[:200] == old.heading for line in text.split("\n"))


def _is_kept(
    old: Definition, olds: list[Definition], news: list[Definition], change: Change
) -> bool:
    if old.kind == "export":
        is_unlisted = change.grammar == "python" and "__all__" not in (change.new or "")
        return any(new.kind == "export" or is_unlisted for new in news)
    news = [new for new in news if new.kind != "export"]
    if old.kind != "declaration":
        news = [new for new in news if new.kind != "declaration"]
    # A script's visibility lies in its names and its exports, which are compared on their own.
    is_by_name = change.grammar == "python" or (change.grammar in SCRIPTS and len(old.name) == 1)
    if old.is_public and not is_by_name:
        news = [new for new in news if new.is_public or new.kind == "variable"]
    if old.is_public and old.kind == "function":
        forms = {one.signature for one in olds if one.is_public and one.kind == "function"}
        return len({new.signature for new in news}) >= len(forms)
    return bool(news)


def _is_inherited(old: Definition, change: Change, gained: list[Definition]) -> bool:
    """Whether a member moved up to a type that its own now builds on."""
    heading = next((one.heading for one in _after(change) if one.name == old.name[:-1]), "")
    bases = set(re.findall(r"\w+", heading)) - set(old.name)
    return any(one.name[-1] == old.name[-1] and bases & {*one.name[:-1]} for one in gained)


def _is_used_here(old: Definition, change: Change) -> bool:
    grammar, after, (*owners, name) = change.grammar, _after(change), old.name
    if not grammar or not change.new or old.kind in ("export", "declaration"):
        return False
    if any(one.name == old.name and one.kind not in ("declaration", "export") for one in after):
        return False
    uses = list(uses_of(name, syntax.parse(grammar, change.new)))
    is_bare = any(use.receiver is None for use in uses)
    if not owners or old.kind == "import":
        had = {one.heading for one in _before(change)}
        is_supplied = any(one.name[-1] == ANY and one.heading not in had for one in after)
        is_declared = old.kind == "function" and any(one.name == old.name for one in after)
        is_own = name in _BUILT_IN and old.kind == "import"
        return (is_bare or (is_declared and _is_called(name, change))) and not (
            is_supplied or is_own
        )
    if not any(one.name[: len(owners)] == tuple(owners) for one in after):
        return False
    is_unique = all(one.name[-1] != name for one in after)
    # Only the code at hand can have a member with such a name, whatever stands before the dot.
    is_local = name[0] in "_#" or (grammar == "go" and name[0].islower())
    return any(
        use.receiver == owners[-1]
        or (use.receiver in _SELF and owners[-1] in use.inside)
        or (use.receiver is None and grammar in _BARE_MEMBERS and is_unique)
        or (use.receiver is not None and is_local and is_unique)
        for use in uses
    )


def _is_called(name: str, change: Change) -> bool:
    """Whether C code names a function anywhere but in its prototype."""
    return len(re.findall(rf"\b{re.escape(name)}\b", bare_code("c", change.new or ""))) > 1


def _is_used_elsewhere(old: Definition, change: Change, tree: Tree) -> bool:
    """Whether another file of the project reaches for the name in this one."""
    grammar, name = change.grammar, old.name[-1]
    if grammar == "go":
        folder = posixpath.dirname(change.path)
        paths = [p for p in tree.paths if posixpath.dirname(p) == folder and old.kind != "import"]
    else:
        is_reached = grammar in ("python", "rust") or (grammar in SCRIPTS and old.kind == "export")
        paths = list(tree.paths) if is_reached else []
    if grammar == "python" and any(one.name == old.name for one in _after(change)):
        return False
    for path in paths:
        own = language_of_path(path)
        is_kin = own == grammar or {own, grammar} <= SCRIPTS
        text = text_in(tree, path) if is_kin and path != change.path else ""
        if own and name in text and _reaches(old, change.path, own, path, text):
            return True
    return False


def _reaches(old: Definition, home: str, grammar: str, path: str, text: str) -> bool:
    name, is_member = old.name[-1], len(old.name) > 1
    if grammar == "go" or is_member:
        if is_member and not (name[0] == "_" or (grammar == "go" and name[0].islower())):
            return False
        if any(one.name[-1] == name for one in definitions(grammar, path, text)):
            return False
        uses = uses_of(name, syntax.parse(grammar, text))
        is_near = grammar == "go" or old.name[0] in text
        return is_near and any((use.receiver is not None) == is_member for use in uses)
    stem = re.sub(r"(?:/(?:__init__|index|mod))?\.\w+$", "", home).rpartition("/")[2]
    module, word = re.escape(stem), re.escape(name)
    if grammar in SCRIPTS:
        source = rf"['\"]\.[./\w-]*/{module}(?:\.\w+)?['\"]"
        return bool(re.search(rf"\b{word}\b[^{{}}]*\}}\s*(?:from|= *require\()\s*{source}", text))
    listed = r"(?:\.|::(?:\{[^}]*)?| +import +(?:\([^)]*|[^\n]*))"
    return bool(re.search(rf"\b{module}{listed}\b{word}\b", bare_code(grammar, text)))


def _is_meant(drop: _Drop, drops: list[_Drop], task: str) -> bool:
    old, change, name = drop.old, drop.change, drop.old.name[-1]
    to_go = wishes.names_to_go(task)
    if ".".join(old.name[-2:]) in to_go:
        return True
    if name in to_go:
        # "Remove clear from Cart" is not about another class's `clear`.
        owners = {one.old.name[-2] for one in drops if one.old.name[1:][-1:] == (name,)}
        named = owners & set(re.findall(r"\w+", task))
        return not named or not named.isdisjoint(old.name[:-1])
    gained = _gained(change)
    if wishes.asks_for_new_names(task):
        place = (old.kind, old.name[:-1])
        rivals = {one.old.name for one in drops if (one.old.kind, one.old.name[:-1]) == place}
        if len(rivals) <= sum((one.kind, one.name[:-1]) == place for one in gained):
            return True
    if wishes.asks_to_regroup(task) and any(one.name[-1] == name for one in gained):
        return True
    is_idle = len(re.findall(rf"\b{re.escape(name)}\b", change.old)) == 1
    return is_idle and wishes.asks_to_drop_unused(task)


def _with_owners(name: Name) -> list[Name]:
    return [name[:length] for length in range(1, len(name) + 1)]


def _shown(drop: _Drop) -> str:
    """The simple name, unless the draft still defines something else by that name."""
    name = drop.old.name
    if drop.old.kind == "export" and name == ("default",):
        return "the default export"
    has_namesake = any(one.name[-1] == name[-1] and one.name != name for one in _after(drop.change))
    return ".".join(name[-2:]) if has_namesake else name[-1]
