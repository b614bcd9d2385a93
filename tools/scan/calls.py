"""What a call to a library returns and proves, going by the flows, sanitizers and guards."""

from indict.tools.scan.events import Event
from indict.tools.scan.operators import fill, membership
from indict.tools.scan.rules import Flow, Guard, Rulebook, Sanitizer, Source
from indict.tools.scan.values import (
    BOUNDS,
    GAP,
    HOLE,
    NO_PROOF,
    UNKNOWN,
    Facts,
    Proof,
    Value,
    concatenate,
    either_of,
    gravest,
)


def operands(call: Event, start: int | None = None) -> list[Value]:
    if start is None and call.receiver is not None:
        return [call.receiver, *call.arguments]
    return list(call.arguments[start:])


def result_of(flow: Flow, call: Event, rules: Rulebook) -> Value:
    values = operands(call, flow.start)
    first, *rest = values or [Value("")]
    match flow.does:
        case "copy":
            result = first._replace(number=None, size=None, is_root=False)
        case "constant":
            result = Value(flow.text)
        case "alias":
            result = first
        case "concat":
            result = concatenate(values)
        case "list":
            result = concatenate(call.arguments, GAP)._replace(name="list")
        case "path":
            result = concatenate(values, "/")
        case "join":
            result = _joined(values)
        case "printf" | "braces":
            result = fill(flow.does, first, rest, call.keywords)
        case "replace":
            result = _replaced(values, rules)
        case "lookup":
            key = rest[0].text if rest and rest[0].is_constant else ""
            result = either_of([first.part(key), *rest[1:]])
        case "map":
            result = values[-1] if values else UNKNOWN
        case "allocate":
            count = first.number
            if rest and count is not None:
                count = count * rest[0].number if rest[0].number is not None else None
            result = Value(size=count)
        case _:
            result = UNKNOWN
    return result.cleared(flow.clears) if flow.clears else result


def _joined(values: list[Value]) -> Value:
    """Languages differ on whether the separator or the list comes first."""
    separators = [v for v in values if v.is_constant and len(v.text) < 8 and GAP not in v.text]
    separator = separators[0] if separators else Value(",")
    items = concatenate([value for value in values if value is not separator], GAP)
    taints = [t._replace(before=t.before.replace(GAP, separator.text)) for t in items.taints]
    return Value(items.text.replace(GAP, separator.text), taints=tuple(taints))


def _replaced(values: list[Value], rules: Rulebook) -> Value:
    sought = next((value.text for value in values if value.is_constant), "")
    if len(values) == 3 and values[0].is_constant and values[1].is_constant and values[2].taints:
        template, marker = values[0].text, values[1].text
        if len(marker) > 1 and marker in template:
            head, _, tail = template.partition(marker)
            return concatenate([Value(head), values[2], Value(tail)])
    subject = either_of([value for value in values if not value.is_constant] or values)
    # Removing `../` once leaves another behind in `....//`.
    is_naive = "../" in sought.replace("\\", "")
    return Value(subject.text, taints=subject.taints).cleared(
        [] if is_naive else rules.hazards_of(sought)
    )


def applies(entry: Source | Sanitizer | Guard, call: Event) -> bool:
    described = GAP.join(v.text if v.text != HOLE else v.name for v in call.select(["any"]))
    return not entry.text or bool(entry.text.search(described))


def derived(call: Event) -> Value:
    """A value that is made from all the operands, in a way that is not known."""
    values = [*operands(call), *call.keywords.values()]
    taints = gravest(t._replace(before="") for value in values for t in value.taints)
    # The length of what a fixed buffer holds is bounded by that buffer.
    is_bounded = bool(values) and values[0].size is not None
    return Value(taints=taints).cleared([BOUNDS] if is_bounded else [])


def proof_of(guard: Guard, call: Event, rules: Rulebook) -> Proof:
    if not applies(guard, call):
        return NO_PROOF
    values = operands(call)
    if guard.needle is not None:
        needle = next(iter(call.select([guard.needle])), None)
        # Before the dot may stand a package and not the haystack: `strings.Contains(a, b)`.
        others = [value for value in call.arguments if value is not needle]
        others = others if others and guard.needle else [v for v in values if v is not needle]
        return membership(needle, others[0], rules) if needle and others else NO_PROOF
    facts: Facts = frozenset(
        (taint.root, hazard)
        for value in values
        for taint in value.taints
        for hazard in guard.proves
        if (not guard.needs or guard.needs in taint.safe)
        and (hazard == BOUNDS or not taint.is_safe(hazard))
    )
    return Proof(if_true=facts) if guard.when == "passes" else Proof(either=facts)
