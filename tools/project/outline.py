"""The functions and types that a source file defines, and the lines that each takes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from indict.schema.languages import language_of_path
from indict.tools.sandbox import syntax

_FUNCTIONS = syntax.FUNCTIONS | {"constructor_declaration"}
_LONGEST_FUNCTION = 150
_AROUND = 30
# A word of the task that names more definitions than this points to none of them.
_MOST_NAMESAKES = 4


@dataclass(frozen=True)
class Definition:
    name: str
    is_function: bool
    # Counted from 1.
    lines: range


@lru_cache(maxsize=syntax.FILES_KEPT)
def outline(path: str, text: str) -> tuple[Definition, ...]:
    """The named definitions in source order, so that each follows the one that holds it."""
    if (grammar := language_of_path(path)) is None:
        return ()
    found = []
    for node in syntax.walk(syntax.parse(grammar, text.replace("\0", " "))):
        kind, whole, name = node.kind(), node, ""
        if kind in _FUNCTIONS or (kind in syntax.TYPES and node.is_named()):
            name = syntax.name_of(node)
        elif kind in syntax.CLOSURES and node.is_named() and (parent := node.parent()):
            target = parent.field("name") or parent.field("left") or parent.field("key")
            name, whole = (target.text(), parent) if target else (syntax.name_of(node), node)
        if name and len(name) < 100 and "\n" not in name:
            if (parent := node.parent()) and parent.kind() == "decorated_definition":
                whole = parent
            lines = range(whole.range().start.line + 1, whole.range().end.line + 2)
            found.append(Definition(name, kind not in syntax.TYPES, lines))
    return tuple(found)


def enclosing_lines(definitions: Iterable[Definition], line: int) -> range:
    """The lines of the function that holds `line`, or of a part of it if it is very long."""
    holders = [one.lines for one in definitions if one.is_function and line in one.lines]
    if not holders:
        return range(line, line + 1)
    around = range(max(holders[-1].start, line - _AROUND), min(holders[-1].stop, line + _AROUND))
    return next((lines for lines in holders if len(lines) <= _LONGEST_FUNCTION), around)


def task_words(task: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Za-z_]\w{3,}", task)}


def is_named_by(name: str, word: str) -> bool:
    """Whether a word of the task names a definition, as "xmlattr" names `do_xmlattr`."""
    last = name.rpartition(".")[2].lower().strip("_")
    return last == word.strip("_") or (len(word) >= 6 and last.partition("_")[2] == word)


def named_in(task: str, definitions: Iterable[Definition]) -> list[Definition]:
    """The definitions that a task points to."""
    definitions, named = list(definitions), set()
    for word in task_words(task):
        namesakes = [one for one in definitions if is_named_by(one.name, word)]
        named.update(namesakes if len(namesakes) <= _MOST_NAMESAKES else [])
    return [one for one in definitions if one in named and len(one.lines) <= _LONGEST_FUNCTION]


def describe_outline(definitions: Iterable[Definition], limit: int) -> str:
    """Each definition's name and first line, in about `limit` characters."""
    entries = [f"{one.name} {one.lines.start}" for one in definitions]
    text = ", ".join(entries)
    if len(text) <= limit:
        return text
    kept = text[:limit].rpartition(", ")[0]
    return f"{kept}, and {len(entries) - kept.count(', ') - 1} more"
