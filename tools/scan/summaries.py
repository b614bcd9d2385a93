"""What a function in the same file does with its parameters. Each is analysed only once."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from indict.tools.scan.scope import Scope
from indict.tools.scan.tree import NOTHING, Node
from indict.tools.scan.values import (
    DERIVED,
    HOLE,
    Facts,
    Proof,
    Taint,
    Value,
    either_of,
    gravest,
)

# The name under which a class's constructor is found.
NEW = "<new>"
_CONSTRUCTORS = ("__init__", "constructor", "__construct")


@dataclass
class Summary:
    function: Node | None = None
    # The root of each parameter, in order.
    roots: list[str] = field(default_factory=list)
    returned: list[Value] = field(default_factory=list)
    tested: set[tuple[str, str]] = field(default_factory=set)
    throws: bool = False
    # Its parameters and local variables, which hide a field or a global of the same name.
    declared: set[str] = field(default_factory=set)

    def close(self) -> None:
        """Keep only what callers need, so that a call costs the same however long the body is."""
        self.returned = [either_of(self.returned)]
        self.tested = {
            (base, hazard)
            for root, hazard in self.tested | self.returned[0].proof.facts
            if (base := base_of(root)) in self.roots and DERIVED not in root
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

        def for_caller(returned: Value) -> Value:
            taints: list[Taint] = []
            for taint in returned.taints:
                if (base := base_of(taint.root)) in self.roots:
                    taints += [through(taint, t) for t in given.get(base, Value()).taints]
                else:
                    # Each call reads anew, so a check on one result says nothing of the next.
                    taints.append(taint._replace(root=f"{site}:{taint.root}"[:200]))
            text = returned.text if taints or HOLE in returned.text or not arguments else HOLE
            return Value(text, returned.name, gravest(taints))

        whole = self.returned[0]
        fields = {key: for_caller(value) for key, value in whole.fields.items()}
        return for_caller(whole)._replace(fields=fields, proof=Proof(either=self.checks(arguments)))


class FunctionTable:
    """The functions of one file, and how far the analysis of each has come."""

    def __init__(self, classes: Mapping[Node, str]) -> None:
        # The class around each function, or "".
        self.classes = classes
        named = [
            (key, function)
            for function, owner in classes.items()
            if (name := function.label) and function.parts[0] is not NOTHING
            for key in ((None, name), (owner, NEW if name in (*_CONSTRUCTORS, owner) else name))
        ]
        uses = Counter(key for key, _ in named)
        # By class (None: any) and name. A name that two share does not say which a call means.
        self.by_name = {key: function for key, function in named if uses[key] == 1}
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
    # A check on what an unknown function made of the argument is no check on the argument.
    step = inner.root[inner.root.find(DERIVED) :] if DERIVED in inner.root else ""
    is_indirect = inner.is_indirect or passed.is_indirect
    root = f"{passed.root}{step}"[:200]
    return Taint(root, passed.origin, before, passed.safe | inner.safe, is_indirect)
