"""A file's functions, and which of them have nothing but a placeholder for a body."""

import re
from dataclasses import dataclass
from functools import lru_cache

from indict.nodes.drafting.definitions import (
    CLOSURES,
    FUNCTIONS,
    TYPES,
    Name,
    decorators_of,
    function_name,
    signature_of,
)
from indict.nodes.drafting.remarks import puts_off
from indict.tools.project.literals import blanked, literals, span_of
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_NOTHING = re.compile(r"pass|\.{3}|\u2026|\(void\) ?\w+|(?:let )?_ = \w+|")
_GIVES_UP = re.compile(r"(?:raise|throw|panic|unreachable|assert|abort|die|return)\b[^\n]*")
_NOT_WRITTEN = re.compile(
    r"not[ _]?(?:yet[ _]?)?implemented|unimplemented|\btodo\b|implement me|\bstub\b|\bunchanged\b"
    r"|\bomitted\b|\byet\b|UnsupportedOperationException\(\)",
    re.IGNORECASE,
)
_MACRO = re.compile(r"(?:todo|unimplemented)!.*")
_DEFAULT = (
    r"(?:None|null|NULL|nullptr|nil|undefined|default|[Ff]alse|[Tt]rue|-?[01](?:\.0)?|\"\"|''|\[\]"
    r"|\w*\{\}|\(\)|Ok\(\(\)\)|\w+::(?:new|default)\(\)|vec!\[\])"
)
_RETURNS_DEFAULT = re.compile(rf"(?:return ?)?(?:{_DEFAULT}(?:, ?{_DEFAULT})*)?")
_ABSTRACT = re.compile(r"abstract|overload")
# A constructor can do all its work before its body.
_WORKS_IN_HEADING = re.compile(r"\)\s*:\s*\w+\s*[({]|[(,]\s*(?:public|private|protected|readonly) ")


@dataclass(frozen=True)
class Body:
    name: Name
    signature: str
    is_placeholder: bool
    is_real: bool
    # Counted from 1.
    lines: range

    @property
    def is_constructor(self) -> bool:
        return self.name[-1:] == self.name[-2:-1]


@lru_cache(maxsize=syntax.FILES_KEPT)
def bodies(grammar: str, text: str) -> tuple[Body, ...]:
    comments = literals(grammar, text).comments
    code, found = blanked(text, comments), []
    for node in syntax.find(syntax.parse(grammar, text.replace("\0", " ")), FUNCTIONS | CLOSURES):
        body = node.field("body")
        if body is None or not (name := _name(node)):
            continue
        whole, inner = span_of(node), span_of(body)
        is_block = body.text().startswith("{") or body.kind() == "block"
        inside = code[inner.start : inner.stop].strip().removeprefix("=>").strip()
        inside = inside[1:-1] if inside.startswith("{") else inside
        steps = [
            step.strip() for step in re.split(r"[;\n]", re.sub(r"\(\s+|\s+\)", _tight, inside))
        ]
        steps = [step for step in steps if not _NOTHING.fullmatch(step)]
        is_hollow = all(map(_gives_up, steps)) and (is_block or bool(steps))
        if len(steps) == 1 and _RETURNS_DEFAULT.fullmatch(steps[0]):
            # Python's tree leaves a comment at the end of the last line outside the function.
            end = text.find("\n", whole.stop) % (len(text) + 1)
            near = (text[s.start : s.stop] for s in comments if whole.start <= s.start < end)
            is_hollow = any(map(puts_off, near))
        is_exempt = _is_abstract(node) or _WORKS_IN_HEADING.search(code[whole.start : inner.start])
        lines = range(node.range().start.line + 1, node.range().end.line + 2)
        found.append(
            Body(name, signature_of(node), is_hollow and not is_exempt, not is_hollow, lines)
        )
    return tuple(found)


def _tight(found: re.Match[str]) -> str:
    return found[0].strip()


def _gives_up(step: str) -> bool:
    if _MACRO.fullmatch(step):
        return True
    is_value = step.startswith("return") and not re.search(r"errors\.New|Errorf|Err\(", step)
    return bool(_GIVES_UP.fullmatch(step) and _NOT_WRITTEN.search(step)) and not is_value


def _is_abstract(node: Node) -> bool:
    holder = next((up for up in node.ancestors() if up.kind() in TYPES), None)
    bases = syntax.text_of(holder, "superclasses") if holder else ""
    return bool(_ABSTRACT.search(decorators_of(node))) or "Protocol" in bases


def _name(node: Node) -> Name:
    """The function's name after those of what holds it. Empty if it has none."""
    if not (own := _own_name(node)):
        return ()
    holders = (up for up in reversed(node.ancestors()) if up.kind() in _HOLDERS)
    return (*(part for up in holders for part in _own_name(up)), *own)


_HOLDERS = FUNCTIONS | CLOSURES | TYPES | {"impl_item"}


def _own_name(node: Node) -> Name:
    if node.kind() == "impl_item":
        return (syntax.text_of(node, "type").partition("<")[0],)
    if node.kind() not in CLOSURES or (parent := node.parent()) is None:
        return function_name(node)
    if target := parent.field("name") or parent.field("left") or parent.field("key"):
        return tuple(target.text().split("."))
    # A route's handler is known by its call, as in `app.get("/items", ...)`.
    call = parent.parent()
    route = re.match(r"[\w.]+\(\s*(['\"])[^'\"\n]*\1", call.text()) if call else None
    return (f"{route[0]})",) if route else ()
