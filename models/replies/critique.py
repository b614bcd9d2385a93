"""Reading a critic's reply. What cannot be read is None, never an approval."""

import json
import re
from typing import Any

import json_repair

from indict.models.replies.fences import fenced_blocks
from indict.schema.calls import Call
from indict.schema.critique import (
    MAX_CAVEATS,
    MAX_CHECKS,
    MAX_FLAWS,
    MAX_PROBES,
    MAX_QUERIES,
    MAX_SEEDS,
    Critique,
    Dismissal,
    NewCheck,
    NewFlaw,
    NewProbe,
    Query,
)
from indict.schema.evidence import Severity
from indict.schema.result import Verdict

_VERDICTS: dict[str, Verdict] = {
    "approve": "approve",
    "approved": "approve",
    "revise": "revise",
    "reject": "revise",
    "refuse": "refuse",
    "refused": "refuse",
}
_SEVERITIES: dict[str, Severity] = {"critical": "high", "high": "high", "low": "low", "info": "low"}
_CAUTION = {"approve": 0, "revise": 1, "refuse": 2}
_DECODER = json.JSONDecoder(strict=False)
_OBJECT_START = re.compile(r'\{\s*"')
_OWN_START = re.compile(r"""\{\s*(?://.*\s*)?["'\u201c]?(?:analysis|verdict)\b""", re.IGNORECASE)
_STATED = re.compile(r"""verdict["']?\s*:\s*["']?(revise|refuse)\b(?!\s*(?:\||or\b))""", re.I)
_QUARREL = re.compile(
    r"(?i)\bI (disagree|dispute|object|(do not|don't) agree)|\bfalse (alarm|positive)"
    r"|\b(critic|objection|concern|flaw)('s \w+)? is (wrong|mistaken|unfounded|not real)"
    r"|\bfix would (break|remove|reject|drop)"
)
_LONGEST_CALL = 4000
_MOST_STARTS = 200
_LONGEST_REPAIR = 50_000


def read_critique(text: str, *, is_whole: bool = True) -> Critique | None:
    """`is_whole` is False for a reply that was cut off, which is then not repaired."""
    found = [c for value in json_objects(text) if (c := _critique(value))]
    if not found and is_whole and (repaired := _critique(_repair(text))):
        found = [repaired]
    if not found:
        return None
    # A reply may quote a verdict that was planted in the draft, so the most cautious one counts.
    critique = max(reversed(found), key=lambda c: _CAUTION[c.verdict])
    if critique.verdict == "approve" and _STATED.search(text):
        repaired = _critique(_repair(text)) if is_whole else None
        return repaired if repaired and repaired.verdict != "approve" else None
    return critique


def read_queries(text: str) -> list[Query]:
    """The queries in a reply that gives no verdict, such as the actor's."""
    return next((found for value in json_objects(text) if (found := _queries(_fields(value)))), [])


def json_objects(text: str) -> list[dict[str, Any]]:
    """The well-formed JSON objects in `text`, outermost only."""
    objects: list[dict[str, Any]] = []
    position = 0
    for _ in range(_MOST_STARTS):
        if not (start := _OBJECT_START.search(text, position)):
            break
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            objects.append(value)
        except (ValueError, RecursionError):
            position = start.start() + 1
    return objects


def _repair(text: str) -> object:
    start = _OWN_START.search(text)
    if not start or len(text) > _LONGEST_REPAIR:
        return None
    try:
        value = json_repair.loads(text[start.start() :])
    except Exception:  # It promises nothing about hopeless input.
        return None
    return value[0] if isinstance(value, list) and value else value


def _critique(value: object) -> Critique | None:
    fields = _fields(value)
    if "verdict" not in fields and len(fields) == 1:
        fields = _fields(*fields.values())
    verdict = _VERDICTS.get(_text(fields.get("verdict")).strip(" .*!").lower())
    if verdict is None:
        return None
    checks = [
        NewCheck(_name(check) or "check", _code(check), _path(check))
        for check in _items(fields.get("checks"))
    ]
    return Critique(
        _text(fields.get("analysis")),
        verdict,
        _queries(fields),
        [check for check in checks if check.code][:MAX_CHECKS],
        [(one.name, one.reason) for one in _with_reasons(fields.get("withdraw"))],
        _with_reasons(fields.get("dismiss")),
        _caveats(fields.get("caveats")),
        [_flaw(item) for item in _items(fields.get("flaws")) if item][:MAX_FLAWS],
        _calls([*_items(fields.get("calls")), *_items(fields.get("checks"))]),
        _probes(fields.get("probes")),
        _disputes(fields),
    )


def _disputes(fields: dict[str, object]) -> bool:
    """A critic that leaves the key out may still say so in words."""
    if said := _text(fields.get("disputes")).lower():
        return said in ("true", "yes")
    return bool(_QUARREL.search(_text(fields.get("analysis"))))


def _calls(items: list[dict[str, object]]) -> list[Call]:
    calls = [
        Call(
            name=_name(item) or "call",
            call=_text(item.get("call"))[:_LONGEST_CALL],
            returns=_expected(item)[:_LONGEST_CALL],
            raises="any" if item.get("raises") is True else _text(item.get("raises") or "")[:200],
            untrusted=_text(item.get("untrusted"))[:200],
            setup=_text(item.get("setup"))[:_LONGEST_CALL],
        )
        for item in items
        if not _code(item)
    ]
    return [call for call in calls if call.call][:MAX_CHECKS]


def _expected(item: dict[str, object]) -> str:
    """The value as an expression, also where it was given as JSON. A strict schema sends null."""
    value = item.get("returns")
    return _text(
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )


def _probes(value: object) -> list[NewProbe]:
    def seeds(given: object) -> list[str]:
        listed = given if isinstance(given, list) else [] if given is None else [given]
        texts = (one if isinstance(one, str) else json.dumps(one) for one in listed[:MAX_SEEDS])
        return [text[:_LONGEST_CALL].encode(errors="replace").decode() for text in texts]

    probes = (
        NewProbe(_name(i) or "probe", _code(i), seeds(i.get("seeds")), _path(i))
        for i in _items(value)
    )
    return [probe for probe in probes if probe.code][:MAX_PROBES]


def _queries(fields: dict[str, object]) -> list[Query]:
    queries = [
        Query(tool=_text(q.get("tool")).lower(), text=_text(q.get("text")), code=_code(q))
        for q in _items(fields.get("queries"))
    ]
    return [q for q in queries if q["text"] or q["code"] or q["tool"] == "list"][:MAX_QUERIES]


def _fields(value: object) -> dict[str, object]:
    return {str(k).lower(): v for k, v in value.items()} if isinstance(value, dict) else {}


def _items(value: object) -> list[dict[str, object]]:
    return [_fields(item) for item in (value if isinstance(value, list) else [value])]


def _text(value: object) -> str:
    if isinstance(value, list):
        value = "\n".join(str(item) for item in value)
    text = "" if value is None else str(value)
    return text.encode(errors="replace").decode().replace("\x00", "").strip()


def _name(item: dict[str, object]) -> str:
    return " ".join(_text(item.get("name")).split())[:100]


def _path(item: dict[str, object]) -> str | None:
    return _text(item.get("path"))[:300] or None


def _code(item: dict[str, object]) -> str:
    code = _text(item.get("code"))
    blocks = fenced_blocks(code) if code.startswith(("```", "~~~")) else []
    return blocks[0].code if blocks else code


def _with_reasons(value: object) -> list[Dismissal]:
    items = [
        Dismissal(
            _name(item),
            _text(item.get("reason"))[:500],
            _text(item.get("path")) or None,
            _number(item.get("line")),
        )
        for item in _items(value)
    ]
    return [item for item in items if item.name and item.reason]


def _number(value: object) -> int | None:
    return int(found[0]) if (found := re.search(r"\d{1,9}", _text(value))) else None


def _flaw(item: dict[str, object]) -> NewFlaw:
    weakness = _number(item.get("cwe"))
    return NewFlaw(
        path=_text(item.get("path"))[:1000],
        line=_number(item.get("line")) or 1,
        cwe=f"CWE-{weakness}" if weakness else "",
        severity=_SEVERITIES.get(_text(item.get("severity")).lower(), "medium"),
        title=" ".join(_text(item.get("title")).split())[:300] or "A flaw without a title",
        check=" ".join(_text(item.get("check")).split())[:100],
    )


def _caveats(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    texts = (" ".join(_text(item).split())[:400] for item in items if isinstance(item, str))
    return list(dict.fromkeys(filter(None, texts)))[:MAX_CAVEATS]
