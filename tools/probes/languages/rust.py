"""Rust: `fn probe(data: &[u8]) -> impl Debug`."""

import json

from indict.tools.probes.form import Form, Setting, filled, quoted
from indict.tools.sandbox import syntax

_GUIDE = (
    "After {}, define `fn probe(data: &[u8]) -> String`. Call the code, `assert!` what must hold "
    "for every input, and return the result, formatted. Other panics count as refusals, unless "
    "you assert on catch_unwind."
)
# A panic carries nothing but its message, so the probe's own assertions get this in theirs.
_MARK = "broken property"
# How many arguments come before the message.
_ASSERTIONS = {"panic": 0, "unreachable": 0, "assert": 1, "assert_eq": 2, "assert_ne": 2}


def _marked(code: str) -> str:
    edits = []
    for call in syntax.find(syntax.parse("rust", code), {"macro_invocation"}):
        name = syntax.text_of(call, "macro").removeprefix("std::").removeprefix("debug_")
        if name not in _ASSERTIONS:
            continue
        arguments = call.children()[-1]
        tokens = arguments.children()
        starts = [tokens[at + 1] for at, t in enumerate(tokens[:-1]) if at == 0 or t.text() == ","]
        message = next((t for t in starts[_ASSERTIONS[name] :] if "string" in t.kind()), None)
        if message:
            edits.append((message, message.text().replace('"', f'"{_MARK}: ', 1)))
            continue
        given = arguments.text()[1:-1].rstrip().removesuffix(",")
        shown = json.dumps(" ".join(given.split()), ensure_ascii=False)
        own = f'{given}, "{_MARK}: {{}}", {shown}' if _ASSERTIONS[name] else f'"{_MARK}"'
        edits.append((arguments, f"({own})"))
    return syntax.edit(code, edits)


def _check(code: str, setting: Setting, data: bytes) -> str:
    values = {"name": setting.name, "input": f"b{quoted(data)}", "mark": _MARK}
    return filled("rust-check", code=_marked(code), **values)


def _harness(code: str, _: Setting) -> str:
    return filled("rust", code=_marked(code), mark=_MARK)


RUST = Form(
    guide=_GUIDE.format("`use super::*;`"),
    project_guide=_GUIDE.format("`use` of the crate's public items"),
    definition=r"\bfn probe\b",
    check=_check,
    harness=_harness,
)
