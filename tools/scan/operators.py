"""The values of literals and operators, and what comparisons prove."""

import operator
import re
from collections.abc import Mapping, Sequence

from indict.tools.scan.rules import Rulebook
from indict.tools.scan.values import (
    ANY_TEXT,
    BOUNDS,
    GAP,
    HOLE,
    UNKNOWN,
    Proof,
    Value,
    concatenate,
    constant,
    gravest,
)

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "|": operator.or_}
_INTEGER = re.compile(r"(-?)(0x[\da-f]{1,16}|0[ob]\d{1,64}|\d{1,20})(?:[ul]*|[ui]\d+|usize)")
_ESCAPE = re.compile(r"\\(?:x[\da-fA-F]+|\d{1,3}|.)")
_NOT_TEXT = re.compile(r"true|false|none|null|nil|nullptr|undefined|-?[\d.]+|\\0|")
_PLACEHOLDERS = {
    "printf": re.compile(r"%%|%(?:\((?P<key>\w+)\))?(?P<how>[-+#\d.*$]*[hlzj]*[a-zA-Z\[])"),
    "braces": re.compile(r"\{\{|\}\}|\{(?P<key>\w*)(?P<how>[^{}]*)\}"),
}


def string(content: str) -> Value:
    return constant(content)._replace(size=len(_ESCAPE.sub("x", content)) + 1)


def number(written: str) -> Value:
    """A number, or another literal that is not a string."""
    integer = _INTEGER.fullmatch(written.replace("_", ""))
    if not integer:
        return constant(written)
    digits = integer[2]
    try:
        amount = int(digits, 8 if re.fullmatch(r"0[0-7]+", digits) else 0)
    except ValueError:
        return constant(written)
    return _integer(-amount if integer[1] else amount)


def _integer(amount: int) -> Value:
    return Value(str(amount), number=amount) if abs(amount) < 2**64 else UNKNOWN


def unary(sign: str, value: Value) -> Value:
    if sign == "!":
        return Value(proof=value.proof.negated())
    if sign == "sizeof":
        is_bytes = value.size is not None and "char" in value.name
        return _integer(value.size or 0) if is_bytes else UNKNOWN
    if sign in ("typeof", "void", "delete"):
        return UNKNOWN
    if sign == "-" and value.number is not None:
        return _integer(-value.number)
    if sign == "*":
        return value.part("")
    return value._replace(fault="") if sign == "&" else value._replace(number=None)


def binary(sign: str, left: Value, right: Value, rules: Rulebook) -> Value:
    if sign in ("==", "!="):
        proof = equality(left, right, rules)
        return Value(proof=proof if sign == "==" else proof.negated())
    if sign in ("in", "not in"):
        proof = membership(left, right, rules)
        return Value(proof=proof if sign == "in" else proof.negated())
    if sign in ("<", "<=", ">", ">="):
        return Value(proof=_ordering(left, right))
    if sign in _ARITHMETIC and left.number is not None and right.number is not None:
        result = _integer(_ARITHMETIC[sign](left.number, right.number))
        return result._replace(taints=gravest(left.taints + right.taints))
    if sign == "+":
        return concatenate([left, right])
    if sign == "%" and "%" in left.text:
        items = [right.fields[key] for key in right.fields if key.isdigit()]
        return fill("printf", left, items or [right], right.fields)
    # pathlib and std::filesystem join paths by dividing them.
    if sign == "/" and right.number is None:
        return concatenate([left, right], "/")
    if sign == "*" and left.is_constant and left.number is None:
        return Value(left.text)
    if sign in ("%", "&"):
        return UNKNOWN
    return Value(taints=gravest(left.taints + right.taints)).cleared([ANY_TEXT])


def equality(left: Value, right: Value, rules: Rulebook) -> Proof:
    # `strcmp(a, b) == 0` and `err != nil` hand a check on, in a sense that varies.
    either = left.proof.facts | right.proof.facts
    for value, other in ((left, right), (right, left)):
        if value.taints and not other.is_traced and not _NOT_TEXT.fullmatch(other.text):
            hazards = rules.hazards_of(other.text) if len(other.text) < 12 else []
            return Proof(if_true=value.facts([ANY_TEXT]), either=either | value.facts(hazards))
    # `basename(name) == name` holds only of a name that was clean already.
    for value, other in ((left, right), (right, left)):
        either |= {
            (taint.root, hazard)
            for taint in value.taints
            for hazard in taint.safe - {ANY_TEXT}
            if any(taint.root == same.root for same in other.taints)
        }
    # `commonpath([base, path]) == base`, or a resolved path's parent.
    resolved = [t for t in left.taints + right.taints if "resolved" in t.safe]
    if left.taints and right.taints:
        either |= {(taint.root, "path") for taint in resolved}
    return Proof(either=either)


def membership(needle: Value, haystack: Value, rules: Rulebook) -> Proof:
    if needle.is_constant:
        return Proof(either=haystack.facts(rules.hazards_of(needle.text)))
    if haystack.is_constant and GAP not in haystack.text and not haystack.fields:
        return Proof(either=needle.facts([ANY_TEXT]))
    if haystack.name.endswith(".parents"):
        return Proof(if_true=haystack.facts(["path"]))
    forbidden = rules.hazards_of(haystack.text) if "__proto__" in haystack.text else []
    return Proof(if_true=needle.facts([ANY_TEXT]), either=needle.facts(forbidden))


def _ordering(left: Value, right: Value) -> Proof:
    either = left.proof.facts | right.proof.facts
    for value, limit in ((left, right), (right, left)):
        # Comparing with 0 or 1 asks whether there is anything, not whether it fits.
        if limit.number is None or limit.number > 1:
            either |= value.facts([BOUNDS])
    return Proof(either=either)


def fill(
    style: str, template: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    """The result of formatting, in the style of `printf` or with `braces`."""
    if not template.is_constant and not _PLACEHOLDERS[style].search(template.text):
        return concatenate([template, *arguments])
    pieces, done, remaining = [Value("", taints=template.taints)], 0, iter(arguments)
    for place in _PLACEHOLDERS[style].finditer(template.text):
        if place["how"] is None:
            continue
        key, how = place["key"] or "", place["how"]
        if "*" in how:
            next(remaining, None)
        if key.isdecimal():
            value = arguments[int(key)] if int(key) < len(arguments) else UNKNOWN
        else:
            value = keywords.get(key, UNKNOWN) if key else next(remaining, UNKNOWN)
        if re.search(r"[diufxXegpt]$", how) and style == "printf":
            value = Value(value.text if value.is_constant else HOLE)
        elif re.search(r"[qr?]$", how):
            value = value.cleared(["line"])
        elif re.search(r"\.[\d*]+s$", how):
            value = value.cleared([BOUNDS])
        pieces += [Value(template.text[done : place.start()]), value]
        done = place.end()
    return concatenate([*pieces, Value(template.text[done:])])
