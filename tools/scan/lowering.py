"""The walk that turns a tree-sitter tree into the common tree of tree.py."""

from collections.abc import Callable, Iterable, Mapping

from ast_grep_py import SgNode

from indict.tools.scan.tree import NOTHING, Node, children

Reader = Callable[["Lowering", SgNode], Node]


class Lowering:
    """Hands each tree-sitter node to the reader of its kind. A node with no reader is a block."""

    def __init__(self, language: str, readers: Mapping[str, Reader]) -> None:
        self.language = language
        # Each function, with the name of the class around it.
        self.functions: dict[Node, str] = {}
        self.class_name = ""
        # Set inside a Rust macro, whose arguments are parsed apart and so have no position.
        self.anchor: SgNode | None = None
        self._readers = readers

    def __call__(self, syntax: SgNode | None) -> Node:
        if syntax is None:
            return NOTHING
        reader = self._readers.get(syntax.kind())
        node = reader(self, syntax) if reader else self.block(syntax.named_children())
        if node.syntax is None and node is not NOTHING:
            node.syntax = self.anchor or syntax
        return node

    def each(self, syntax: SgNode | None) -> list[Node]:
        return [self(child) for child in children(syntax)]

    def block(self, syntaxes: Iterable[SgNode | None]) -> Node:
        parts = [node for syntax in syntaxes if (node := self(syntax)) is not NOTHING]
        if len(parts) > 1:
            return Node("block", "", parts)
        return parts[0] if parts else NOTHING
