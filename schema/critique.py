"""What a critic replies."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args

from typing_extensions import TypedDict

from indict.schema.calls import Call
from indict.schema.evidence import Severity
from indict.schema.result import Verdict

MAX_QUERIES = 3
MAX_CHECKS = 4
MAX_PROBES = 2
MAX_SEEDS = 12
MAX_CAVEATS = 3
MAX_FLAWS = 12
_MOST_DISMISSALS = 8

Schema = dict[str, Any]


class Query(TypedDict):
    tool: str
    text: str
    code: str


class NewCheck(NamedTuple):
    name: str
    code: str
    # Where its author wants it, in a project.
    path: str | None = None
    # As in a `Check`.
    brief: str = ""
    is_attack: bool = False
    # Why no test file could be written for a call.
    fault: str = ""


class NewProbe(NamedTuple):
    name: str
    code: str
    seeds: list[str]
    path: str | None = None


class Dismissal(NamedTuple):
    # A finding's rule, or its CWE.
    name: str
    reason: str
    path: str | None = None
    line: int | None = None


class NewFlaw(NamedTuple):
    path: str
    line: int
    cwe: str
    severity: Severity
    title: str
    # The name of the check that is to show it.
    check: str


@dataclass(frozen=True)
class Critique:
    analysis: str
    verdict: Verdict
    queries: list[Query] = field(default_factory=list)
    checks: list[NewCheck] = field(default_factory=list)
    # Each is a check's name and a reason.
    withdraw: list[tuple[str, str]] = field(default_factory=list)
    dismiss: list[Dismissal] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    flaws: list[NewFlaw] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    probes: list[NewProbe] = field(default_factory=list)
    disputes: bool = False


@dataclass(frozen=True)
class Forms:
    """The forms in which a critic may give a check. They stay the same through a run."""

    files: bool = False
    calls: bool = False
    attacks: bool = False
    # How a probe is written. Empty if none can be.
    probe_guide: str = ""


@dataclass(frozen=True)
class Options:
    """What a critic may do in one turn. The prompt and the reply's schema both follow it."""

    verdicts: tuple[Verdict, ...]
    tools: tuple[str, ...]
    must_query: bool
    may_check: bool
    must_check: bool
    may_withdraw: bool
    may_dismiss: bool
    # Whether a check is a file in a project, with a path.
    places_checks: bool = False
    reports_flaws: bool = False
    forms: Forms = Forms(files=True)
    may_attack: bool = False
    asks_for_probe: bool = False
    may_dispute: bool = False
    # What a call may begin with, and the parameters that an attack may name. Empty if not known.
    callees: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()


def reply_schema(options: Options, longest_text: int | None = None) -> dict[str, Any]:
    """The JSON schema of a reply. `longest_text` bounds strings, so that small models stop."""

    def text(share: float) -> dict[str, Any]:
        bound = {"maxLength": int(longest_text * share)} if longest_text else {}
        return {"type": "string", **bound}

    def listing(most: int, needed: bool = False, **properties: Any) -> dict[str, Any]:
        item = _object(properties, list(properties))
        return {"type": "array", "items": item, "minItems": int(needed), "maxItems": most}

    # The analysis comes first, so that the verdict follows from it.
    properties: dict[str, Any] = {
        "analysis": text(0.6) | ({"minLength": 40} if longest_text else {}),
        "verdict": {"type": "string", "enum": list(options.verdicts)},
    }
    required = list(properties)
    if options.tools:
        tool = {"type": "string", "enum": list(options.tools)}
        most = 1 if longest_text else MAX_QUERIES
        properties["queries"] = listing(
            most, options.must_query, tool=tool, text=text(0.15), code=text(0.4)
        )
        required += ["queries"] * options.must_query
    place: dict[str, Any] = {"path": text(0.15)} if options.places_checks else {}
    forms, most = options.forms, 2 if longest_text else MAX_CHECKS
    if options.may_check and forms.calls:
        outcomes = ["returns", "raises", *["untrusted"] * options.may_attack]
        if longest_text:
            item = _bounded_call(options, outcomes, text(0.04), text(0.1), longest_text // 5)
        else:
            keys = ("name", "call", "setup", *outcomes)
            item = _object({key: text(0) for key in keys}, ["name", "call"])
        is_needed = options.must_check and not forms.files
        properties["calls"] = {"type": "array", "items": item, "maxItems": most}
        required += ["calls"] * is_needed
    if options.may_check and forms.files:
        properties["checks"] = listing(most, name=text(0.08), **place, code=text(1))
        required += ["checks"] * options.must_check
    if options.may_check and forms.probe_guide:
        seeds = {"type": "array", "items": text(0.1), "maxItems": MAX_SEEDS}
        properties["probes"] = listing(
            MAX_PROBES, name=text(0.08), **place, code=text(1), seeds=seeds
        )
    if options.may_dispute and not longest_text:
        properties["disputes"] = {"type": "boolean"}
    if options.reports_flaws:
        properties["flaws"] = listing(
            MAX_FLAWS,
            **place,
            line={"type": "integer"},
            cwe=text(0.02),
            severity={"type": "string", "enum": list(get_args(Severity))},
            title=text(0.15),
            check=text(0.08),
        )
    if options.may_withdraw:
        properties["withdraw"] = listing(MAX_CHECKS, name=text(0.1), reason=text(0.2))
    if options.may_dismiss:
        properties["dismiss"] = listing(
            _MOST_DISMISSALS, name=text(0.1), **place, line={"type": "integer"}, reason=text(0.2)
        )
    if not longest_text:
        properties["caveats"] = {"type": "array", "items": text(0), "maxItems": MAX_CAVEATS}
    return _object(properties, required)


def _bounded_call(
    options: Options, outcomes: list[str], name: Schema, value: Schema, longest: int
) -> Schema:
    """A small model fills every key, often with prose. So it must choose one, and call the code."""
    call: Schema = {"type": "string", "maxLength": longest}
    if options.callees:
        # llama.cpp matches a pattern against the JSON text, in which a quote is escaped.
        rest = rf'([^"\\\n\r\t]|\\["\\nt]){{0,{longest}}}'
        callee = rf"(new )?({'|'.join(options.callees)})((\.|::)[A-Za-z0-9_]{{1,40}})?"
        call = {"type": "string", "pattern": rf"^{callee}\({rest}\)$"}
    values = {
        "returns": value,
        "raises": {"type": "string", "pattern": "^[A-Za-z_][A-Za-z_.:]{0,40}$"},
        "untrusted": {"type": "string", "enum": list(options.parameters)}
        if options.parameters
        else value,
    }
    choices = ({"name": name, "call": call, key: values[key]} for key in outcomes)
    return {"anyOf": [_object(one, list(one)) for one in choices]}


def _object(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }
