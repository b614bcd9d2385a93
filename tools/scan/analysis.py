"""The state of the flow analysis, and the operations on it that the evaluators share."""

from collections.abc import Callable, Mapping
from itertools import count

from indict.tools.scan.events import Event
from indict.tools.scan.rules import Rulebook
from indict.tools.scan.scope import Scope
from indict.tools.scan.source import Source
from indict.tools.scan.summaries import FunctionTable, Summary
from indict.tools.scan.tree import Node
from indict.tools.scan.values import ANY_TEXT, HOLE, Taint, Value, gravest, untrusted

Evaluator = Callable[["Analysis", Node], Value]
# What the functions of a file store in each field or global, by its class and its name.
Fields = dict[tuple[str, str], tuple[Taint, ...]]

SELF_NAMES = ("self", "this", "$this", "cls")


class Analysis:
    """What is known at one point of a file. The evaluators give each kind of node its meaning."""

    def __init__(
        self,
        source: Source,
        rules: Rulebook,
        functions: FunctionTable,
        evaluators: Mapping[str, Evaluator],
        fields: Fields,
    ) -> None:
        self.source, self.rules, self.functions = source, rules, functions
        self.events: list[Event] = []
        # What callers in this file pass to each parameter, by the parameter's root.
        self.passed: dict[str, tuple[Taint, ...]] = {}
        # What an earlier pass saw stored in fields, and what this one sees.
        self.fields = fields
        self.stored: Fields = {}
        self.scope = self.module_scope = Scope()
        self.summary = Summary()
        self.target = ""
        # The roots on which the length of the innermost loop depends.
        self.extent: frozenset[str] = frozenset()
        self.sites = map(str, count())
        self._evaluators = evaluators

    def evaluate(self, node: Node) -> Value:
        """Follow `node` with the evaluator of its kind, and give its value."""
        return self._evaluators[node.kind](self, node)

    def report(self, event: Event) -> None:
        """Record `event` with what is established here, if some rule asks about it."""
        sinks = self.rules.sinks.get(event.kind)
        if event.node.syntax is None or not sinks or not sinks.find(event.names):
            return
        settle, function = self.scope.settle, self.summary.function
        self.events.append(
            Event(
                event.kind,
                event.names,
                event.node,
                [settle(value) for value in event.arguments],
                {key: settle(value) for key, value in event.keywords.items()},
                event.receiver and settle(event.receiver),
                function,
                f"{function.label if function else ''} {self.target}",
            )
        )

    def variable(self, node: Node) -> Value:
        """The value of the variable, constant or module that `node` names."""
        name = node.label
        value = self.scope.get(name)
        if value is None:
            is_constant = name.isupper() and not name.startswith("$")
            value = Value(name=name) if is_constant else untrusted(name, "unknown", name)
            return self.with_stored(name, self.sourced(value, name))
        if value.is_module:
            return self.sourced(value, "")
        is_shared = self.fields and value is self.module_scope.variables.get(name)
        return self.with_stored(name, value) if is_shared else value

    @property
    def class_name(self) -> str:
        function = self.summary.function
        return self.functions.classes[function] if function else ""

    def store(self, name: str, value: Value) -> None:
        """Note what a function gives to a field or a global, for the others that read it."""
        taints = [t for t in self.scope.settle(value).taints if t.origin != "unknown"]
        if taints and self.summary.function:
            key = self.class_name, name
            self.stored[key] = gravest([*self.stored.get(key, ()), *taints])

    def with_stored(self, name: str, value: Value) -> Value:
        """The value of a field or a global, with what other functions may have put there."""
        taints = self.fields.get((self.class_name, name)) if self.fields else None
        return value._replace(text=HOLE, taints=gravest(value.taints + taints)) if taints else value

    def sourced(self, value: Value, written: str) -> Value:
        """`value`, or an untrusted one if the rules list its name as a source."""
        for source in self.rules.sources.find((value.name, written)):
            if source.into is None and not source.text:
                return untrusted(written or value.name, source.origin, value.name)
        return value

    def use(self, node: Node, value: Value) -> None:
        """Report the use of a value that is null or freed."""
        # In a branch or a loop, some test or an earlier turn may rule the null out.
        is_sure = value.fault == "freed" or node.label in self.scope.variables
        if value.fault and is_sure and self.scope.is_reachable:
            self.report(Event("use", (value.fault, value.fault), node, [value]))

    def typed(self, value: Value, type_name: str) -> Value:
        """`value` as it is once it is declared with, or cast to, this type."""
        if self.rules.numbers.fullmatch(type_name):
            return value.cleared([ANY_TEXT])._replace(name=type_name)
        if type_name in ("", "var", "auto") or type_name in value.name:
            return value
        if not value.name or value.name in ("list", "map") or type_name.islower():
            # A std::string that is given a literal has no fixed size.
            size = value.size if type_name.endswith("[]") or type_name == "char" else None
            return value._replace(name=type_name, size=size)
        return value._replace(name=f"{value.name}.{type_name}")

    def write(self, place: Node, value: Value) -> None:
        """Give a new value to a variable, or to a member of one, without reporting it."""
        while place.kind == "typed" or (place.kind == "unary" and place.label == "&"):
            place = place.parts[0]
        if place.kind == "name":
            is_shared = place.label in self.module_scope.variables
            if is_shared and place.label not in self.summary.declared:
                self.store(place.label, value)
            self.scope.variables[place.label] = value
        elif place.kind == "member" and place.parts[0].kind == "name":
            if place.parts[0].label in SELF_NAMES:
                self.store(place.label, value)
            owner = self.variable(place.parts[0])
            self.write(place.parts[0], owner.with_part(place.label, value))
