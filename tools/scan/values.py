"""What the analysis knows about a value. Every part is bounded, so each step takes bounded time."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple, get_args

# In a value's text, HOLE stands for what is not known and GAP stands between a list's items.
HOLE, GAP = "…", "¦"
# Hazards are named in weaknesses.yml. ANY_TEXT covers all but two: a number cannot carry a
# quote or a slash, but it can be too large or be guessed.
ANY_TEXT, BOUNDS = "text", "bounds"
_NOT_OF_TEXT = (BOUNDS, "guessing")
# In a root, this marks the step through a function whose code is not known.
DERIVED = ".~"

# Where a value came from, the least trusted first.
Origin = Literal["request", "archive", "trace", "input", "random", "parameter", "unknown"]
# The origins that are grave enough to report when the way from them is not certain.
FOLLOWED_INDIRECTLY = ("request", "archive")
_RANK = {origin: rank for rank, origin in enumerate(get_args(Origin))}
_MAX_TAINTS, _MAX_TEXT, MAX_FIELDS = 12, 600, 32


class Taint(NamedTuple):
    """An untrusted part of a value."""

    # Names the untrusted value itself, so that a check on any copy of it counts for all.
    root: str
    origin: Origin
    # The text that precedes it, which tells a table's name from a quoted value, say.
    before: str = ""
    safe: frozenset[str] = frozenset()
    # Whether it only may have come this far: through a field, or a function that is not known.
    is_indirect: bool = False

    @property
    def is_traced(self) -> bool:
        """Whether it is known where the value came from."""
        return self.origin != "unknown" and not self.is_indirect

    def is_safe(self, hazard: str) -> bool:
        return hazard in self.safe or (hazard not in _NOT_OF_TEXT and ANY_TEXT in self.safe)


# A root, and a hazard for which it has been checked.
Facts = frozenset[tuple[str, str]]


class Proof(NamedTuple):
    """What testing a value establishes."""

    if_true: Facts = frozenset()
    if_false: Facts = frozenset()
    # From a check whose sense is not known, such as a regex that may allow or may forbid.
    either: Facts = frozenset()

    @property
    def facts(self) -> Facts:
        return self.if_true | self.if_false | self.either

    def negated(self) -> "Proof":
        return Proof(self.if_false, self.if_true, self.either)

    def plus(self, other: "Proof") -> "Proof":
        if other is NO_PROOF or len(self.facts) > _MAX_TAINTS**2:
            return self
        return Proof(*(mine | theirs for mine, theirs in zip(self, other, strict=True)))


NO_PROOF = Proof()


class Value(NamedTuple):
    text: str = HOLE
    # What made it, or its type: `sqlite3.connect.cursor`, `HttpServletRequest`.
    name: str = ""
    taints: tuple[Taint, ...] = ()
    # Whether it is an untrusted value itself, whose members are each a root of their own.
    is_root: bool = False
    number: int | None = None
    # How many elements it has room for.
    size: int | None = None
    fields: Mapping[str, "Value"] = MappingProxyType({})
    proof: Proof = NO_PROOF
    # Why it cannot be used, on every path that leads here: `freed` or `null`.
    fault: str = ""
    is_module: bool = False

    @property
    def is_constant(self) -> bool:
        return HOLE not in self.text

    @property
    def is_traced(self) -> bool:
        return any(taint.is_traced for taint in self.taints)

    def cleared(self, hazards: Iterable[str]) -> "Value":
        taints = tuple(taint._replace(safe=taint.safe.union(hazards)) for taint in self.taints)
        return self._replace(taints=taints)

    def facts(self, hazards: Iterable[str]) -> Facts:
        """The facts from checking it. A check on a length says nothing of the text measured."""
        return frozenset(
            (taint.root, hazard)
            for hazard in hazards
            for taint in self.taints
            if not taint.is_safe(hazard)
        )

    def part(self, key: str) -> "Value":
        """One of its members or elements; `key` is empty when it is not known which."""
        if key in self.fields:
            return self.fields[key]
        name = dotted_name(self.name, key)
        if self.is_module:
            return Value(name=name, is_module=True)
        if self.is_root and key:
            taints = tuple(t._replace(root=f"{t.root}.{key}"[:200]) for t in self.taints)
            return Value(name=name, taints=taints, is_root=True)
        taints = tuple(t._replace(before=t.before.rpartition(GAP)[2]) for t in self.taints)
        return Value(self.text if self.is_constant else HOLE, name, taints)

    def with_part(self, key: str, value: "Value") -> "Value":
        if key and (key in self.fields or len(self.fields) < MAX_FIELDS):
            return self._replace(fields={**self.fields, key: flat(value)})
        return self._replace(
            text=self.text if value.is_constant else HOLE,
            taints=gravest(self.taints + value.taints),
            fields=self.fields if key else {},
        )


UNKNOWN = Value()


def dotted_name(owner: str, member: str) -> str:
    return f"{owner}.{member}"[-160:] if member else owner.removesuffix("[]")


def untrusted(root: str, origin: Origin, name: str = "") -> Value:
    return Value(name=name, taints=(Taint(root, origin),), is_root=True)


def constant(text: str) -> Value:
    return Value(_clip(text.replace(HOLE, "...").replace(GAP, "|")))


def gravest(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    distinct = tuple(dict.fromkeys(taints))
    if len(distinct) <= _MAX_TAINTS:
        return distinct
    return tuple(sorted(distinct, key=_harmlessness)[:_MAX_TAINTS])


def _harmlessness(taint: Taint) -> tuple[bool, bool, int, bool, int]:
    is_faint = taint.is_indirect and taint.origin == "parameter"
    return ANY_TEXT in taint.safe, is_faint, _RANK[taint.origin], taint.is_indirect, len(taint.safe)


def concatenate(values: Iterable[Value], separator: str = "") -> Value:
    text, taints = "", list[Taint]()
    for position, value in enumerate(values):
        text += separator if position else ""
        taints += [taint._replace(before=_clip(text + taint.before)) for taint in value.taints]
        text = _clip(text + value.text)
    return Value(text, taints=gravest(taints))


def either_of(values: Sequence[Value]) -> Value:
    """What is known of a value that may be any of these."""
    if not values:
        return UNKNOWN
    first = values[0]
    if all(value is first for value in values):
        return first
    text = max((value.text for value in values), key=len)
    if HOLE not in text and not all(value.is_constant for value in values):
        text = max((value.text for value in values if not value.is_constant), key=len)
    proof = NO_PROOF
    for value in values:
        proof = proof.plus(value.proof)
    keys = list(dict.fromkeys(key for value in values for key in value.fields))[:MAX_FIELDS]
    return Value(
        text=text,
        name=next((value.name for value in values if value.name), ""),
        taints=gravest(taint for value in values for taint in value.taints),
        number=first.number if all(v.number == first.number for v in values) else None,
        size=first.size if all(v.size == first.size for v in values) else None,
        fields={key: either_of([flat(v.part(key)) for v in values]) for key in keys},
        proof=proof,
        fault=first.fault if all(v.fault == first.fault for v in values) else "",
    )


def flat(value: Value) -> Value:
    """`value` without its members' values, which bounds how deep values nest."""
    return value._replace(fields=UNKNOWN.fields) if value.fields else value


def _clip(text: str) -> str:
    if len(text) <= _MAX_TEXT:
        return text
    keep = _MAX_TEXT // 2 - 1
    return text[:keep] + (HOLE if HOLE in text[keep:-keep] else " ") + text[-keep:]
