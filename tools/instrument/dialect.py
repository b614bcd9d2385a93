"""What a language must say about itself for its functions to be listed and rewritten."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import TypeAlias

from indict.tools.instrument.edits import Edits
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node


@dataclass(frozen=True)
class Site:
    """One function in a syntax tree."""

    name: str
    # The last part of the name, with no suffix.
    own_name: str
    node: Node
    body: Node
    # The nodes that define it: its attributes, and then it with its decorators or its binding.
    extent: tuple[Node, ...]
    is_nested: bool
    is_anonymous: bool
    # The kinds of node at which another function begins.
    boundaries: Collection[str]

    def own(self, *kinds: str) -> list[Node]:
        """The nodes of these kinds in the body, but not in the functions that it holds."""
        return own_nodes(self.body, kinds, self.boundaries)

    def has_word(self, *words: str) -> bool:
        """Whether one of these keywords stands among the function's modifiers."""
        return has_word(self.node, *words)


Marked: TypeAlias = list[tuple[Site, int]]


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """One language. Its sets hold kinds of node."""

    functions: Collection[str]
    closures: Collection[str]
    # What binds a closure to a name, with the field that holds the name.
    bindings: Mapping[str, str]
    # What gives its name to the functions in it.
    scopes: Collection[str]
    # What holds statements or members, and is no statement itself.
    groups: Collection[str] = ()
    # What belongs to the one definition in it, as `export` does.
    wrappers: Collection[str] = ()
    # What belongs to the definition that follows it.
    attributes: Collection[str] = ()
    # The callees that never return, as a pattern.
    exits: str
    # Whether a statement outside functions has no effect of its own, as an import has none.
    is_inert: Callable[[Node], bool]
    is_public: Callable[[Site], bool]
    is_traceable: Callable[[Site], bool] = lambda _: True
    is_test: Callable[[Node], bool] = lambda _: False
    # The text as the grammar can read it, with everything at the same position.
    prepare: Callable[[str], str] = lambda text: text
    name_of: Callable[[Node], str] = syntax.name_of
    body_of: Callable[[Node], "Node | None"] = lambda node: node.field("body")
    trace: Callable[[Edits, Node, Marked], None]
    # Raises NoValue if there is nothing plausible to return.
    hollow: Callable[[Edits, Site, str], None]
    trip: Callable[[Edits, Site], None]


def parts(node: "Node | None") -> list[Node]:
    """A node's named children, without comments."""
    return [n for n in node.named_children() if "comment" not in n.kind()] if node else []


def child(node: Node, *kinds: str) -> "Node | None":
    return next((one for one in node.children() if one.kind() in kinds), None)


def root_of(node: Node) -> Node:
    return [node, *node.ancestors()][-1]


def own_nodes(root: Node, kinds: Collection[str], boundaries: Collection[str]) -> list[Node]:
    nodes = syntax.walk(root, lambda node: node.kind() in boundaries)
    return [node for node in nodes if node.kind() in kinds and node.is_named()]


def has_word(definition: Node, *words: str) -> bool:
    for node in definition.children():
        is_modifier = node.kind().endswith(("modifier", "modifiers", "qualifier", "specifier"))
        texts = [n.text() for n in node.children()] if is_modifier else []
        if (is_modifier or not node.is_named()) and any(t in words for t in [node.text(), *texts]):
            return True
    return False


def recorder(name: str, marked: Marked | None = None, /, **values: str) -> str:
    """A file of recorders/, filled in for these marks, and without its notes."""
    path = resources.files("indict.tools.instrument") / "recorders" / f"{name}.tmpl"
    lines = path.read_text(encoding="utf-8").splitlines()
    text = "\n".join(line for line in lines if not line.lstrip().startswith(("// ", "# ")))
    if marked:
        marks = ", ".join(str(mark) for _, mark in marked)
        values |= {"id": str(file_id(marked)), "marks": marks, "count": str(len(marked))}
    for key, value in values.items():
        text = text.replace(f"@{key.upper()}@", value)
    return text


def file_id(marked: Marked) -> int:
    """A number for the names of a file's recorder, which no other file of the run has."""
    return min(mark for _, mark in marked)


def one_line(code: str) -> str:
    return " ".join(line.strip() for line in code.splitlines())
