"""Changes to a text that may nest, and that keep its line numbers."""

from indict.tools.sandbox.syntax import Node


def start(node: Node) -> int:
    return node.range().start.index


def end(node: Node) -> int:
    return node.range().end.index


class Edits:
    """Of two wraps around the same text, the one that was added first is the outer."""

    def __init__(self, text: str) -> None:
        self.text = text
        # The position, the order among the pieces there, the piece, and where the text resumes.
        self._pieces: list[tuple[int, tuple[int, int, int], str, int]] = []
        self._appended = ""

    def insert(self, position: int, piece: str) -> None:
        """Add a piece after the wraps that end here, and before those that begin here."""
        self._pieces.append((position, (1, 0, len(self._pieces)), piece, position))

    def wrap(self, node: Node, before: str, after: str) -> None:
        left, right, number = start(node), end(node), len(self._pieces)
        self._pieces.append((left, (2, -right, number), before, left))
        self._pieces.append((right, (0, -left, -number), after, right))

    def replace(
        self, node: Node, piece: str, *, through: "Node | None" = None, closing: str = ""
    ) -> None:
        """Put a piece in a node's place. The lost line breaks go between it and `closing`."""
        left, right = start(node), end(through or node)
        lost = "\n" * self.text.count("\n", left, right)
        self._pieces.append((left, (3, 0, len(self._pieces)), piece + lost + closing, right))

    def append(self, lines: str) -> None:
        """Add lines below the last, unless an earlier rewriting has added them."""
        if lines not in self.text:
            self._appended += f"\n{lines}\n"

    def applied(self) -> str:
        parts, done = [], 0
        for position, _, piece, resume in sorted(self._pieces):
            parts += [self.text[done:position], piece]
            done = max(done, resume)
        return "".join([*parts, self.text[done:], self._appended])
