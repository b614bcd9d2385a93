"""What a function in the same file does with its parameters. Each is analysed only once."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from indict.tools.scan.scope import Scope
from indict.tools.scan.tree import Node
from indict.tools.scan.values import (
    HOLE,
    Facts,
    Proof,
    Taint,
    Value,
    either_of,
    gravest,
)


@dataclass
class Summary:
    function: Node | None = None
    # The root of each parameter, in order.
    roots: list[str] = field(default_factory=list)
    returned: list[Value] = field(default_factory=list)
    tested: set[tuple[str, str]] = field(default_factory=set)
    throws: bool = False

    def close(self) -> None:
        """Keep only what callers need, so that a call costs the same however long the body is."""
        self.returned = [either_of(self.returned)]
        self.tested = {
            (base, hazard)
            for root, hazard in self.tested | self.returned[0].proof.facts
            if (base := base_of(root)) in self.roots
        }

    @property
    def is_trivial(self) -> bool:
        """Whether it only returns a name or a literal, and so checks nothing despite its name."""
        body = self.function.parts[0] if self.function else Node("block")
        return body.kind == "exit" and body.parts[0].kind in ("name", "number")

    def checks(self, arguments: Sequence[Value]) -> Facts:
        given = dict(zip(self.roots, arguments, strict=False))
        return frozenset(
            fact
            for root, hazard in self.tested
            if root in given
            for fact in given[root].facts([hazard])
        )

    def result(self, arguments: Sequence[Value], site: str) -> Value:
        given = dict(zip(self.roots, arguments, strict=False))
        returned, taints = self.returned[0], list[Taint]()
        for taint in returned.taints:
            if (base := base_of(taint.root)) in self.roots:
                taints += [through(taint, t) for t in given.get(base, Value()).taints]
            else:
                # Each call reads anew, so a check on one result says nothing of the next.
                taints.append(taint._replace(root=f"{site}:{taint.root}"[:200]))
        text = returned.text if taints or HOLE in returned.text or not arguments else HOLE
        proof = Proof(either=self.checks(arguments))
        return Value(text, returned.name, gravest(taints), proof=proof)


class FunctionTable:
    """The functions of one file, and how far the analysis of each has come."""

    def __init__(self, functions: Sequence[Node]) -> None:
        uses = Counter(function.label for function in functions)
        # A name that two functions share does not say which one a call means.
        self.by_name = {f.label: f for f in functions if f.label and uses[f.label] == 1}
        self.defined_in: dict[Node, Scope] = {}
        self.waiting: deque[Node] = deque()
        self.summaries: dict[Node, Summary | None] = {}
        # How many summaries are under way, each for a call in the one before.
        self.depth = 0


def base_of(root: str) -> str:
    return root.partition(".")[0]


def through(inner: Taint, passed: Taint) -> Taint:
    """The taint of an argument, after what the function did to its parameter."""
    before = (inner.before + passed.before)[-600:]
    return passed._replace(before=before, safe=passed.safe | inner.safe)
