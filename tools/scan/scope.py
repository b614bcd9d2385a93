"""Variables and established facts at one point of a program.

A branch is a layer that holds only what it changed, so branching and merging cost what the
branch did and not the number of variables.
"""

from collections.abc import Sequence

from indict.tools.scan.values import Facts, Proof, Taint, Value, either_of

# Past this many branches or checks, precision gives way to keeping the scan linear.
_FEW = 16


class Scope:
    def __init__(self, parent: "Scope | None" = None, facts: Facts = frozenset()) -> None:
        self.parent = parent
        self.variables: dict[str, Value] = {}
        self.checked: dict[str, frozenset[str]] = {}
        # How control left: return, throw or break. Empty while it runs on.
        self.ended = ""
        # Whether it overwrites an element with a constant, as code that cleans a string does.
        self.repairs = False
        self.learn(facts)

    def get(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.variables:
                return scope.variables[name]
            scope = scope.parent
        return None

    def learn(self, facts: Facts) -> None:
        for root, hazard in facts:
            self.checked[root] = self.checked.get(root, frozenset()) | {hazard}

    @property
    def facts(self) -> Facts:
        """What this layer alone has established."""
        return frozenset((root, h) for root, hazards in self.checked.items() for h in hazards)

    @property
    def is_reachable(self) -> bool:
        return not self.ended and (self.parent is None or self.parent.is_reachable)

    def settle(self, value: Value) -> Value:
        """`value` with what is established here written into it, to be carried elsewhere."""
        if any(member.taints for member in value.fields.values()):
            value = value._replace(fields={k: self.settle(v) for k, v in value.fields.items()})
        taints = tuple(map(self._settle, value.taints))
        return value if taints == value.taints else value._replace(taints=taints)

    def _settle(self, taint: Taint) -> Taint:
        scope: Scope | None = self
        safe = taint.safe
        while scope is not None:
            # A check on `user` covers `user.name`.
            root = taint.root if scope.checked else ""
            while root:
                safe = safe.union(scope.checked.get(root, ()))
                root = root.rpartition(".")[0]
            scope = scope.parent
        return taint if safe == taint.safe else taint._replace(safe=safe)

    def merge(self, branches: Sequence["Scope"], tested: Facts = frozenset()) -> None:
        """Go on after `branches`, each a layer on this scope, of which exactly one ran.

        `tested` was assumed in every branch. It lasts only if some branch acted on the answer.
        """
        live = [branch for branch in branches if not branch.ended]
        # What was assigned before a `break` is seen after the loop.
        leaving = [branch for branch in branches if branch.ended == "break"]
        options: dict[str, list[Value]] = {}
        for branch in (*live, *leaving):
            for name, value in branch.variables.items():
                options.setdefault(name, []).append(branch._carry(value))
        for name, values in options.items():
            # Past a few branches, a name is simply taken to have kept its value in some.
            others = [b for b in live if name not in b.variables] if len(live) < _FEW else [self]
            if (old := self.get(name)) is not None:
                values += [branch.settle(old) for branch in others]
            self.variables[name] = either_of(values)
        if not live:
            self.ended = self.ended or (leaving or branches)[0].ended
            return
        common = frozenset.intersection(*(branch.facts for branch in live))
        has_acted = any(branch.ended or branch.repairs for branch in branches)
        self.learn(common if has_acted else common - tested)

    def _carry(self, value: Value) -> Value:
        # A flag that is set where a check passed or failed stands for that check.
        if 0 < len(self.checked) < _FEW and value.text in ("true", "false", "0", "1"):
            return value._replace(proof=Proof(either=self.facts))
        return self.settle(value)
