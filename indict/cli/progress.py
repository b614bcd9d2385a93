"""Showing a run on stderr as it happens. Whatever a model or tool wrote stays text."""

import asyncio
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_args

from rich.console import Console
from rich.text import Text

from indict.schema.languages import TEXT
from indict.schema.money import dollars
from indict.schema.text import counted, one_line, printable, title_of

if TYPE_CHECKING:
    from indict.nodes.runtime.services import Services
    from indict.schema.result import Result

_COLOURS = {
    "approve": "green",
    "revise": "yellow",
    "refuse": "red",
    "verified": "green",
    "unverified": "yellow",
    "needs_review": "red",
    "refused": "red",
}
_PHASES = {"preemptive": "before it runs", "post_hoc": "after it ran"}
_WIDEST = 100
_MOST_PROOFS = 20


def say(*parts: str | tuple[str, str]) -> None:
    """One line on stderr, from plain strings and (string, style) pairs."""
    safe = [printable(p) if isinstance(p, str) else (printable(p[0]), p[1]) for p in parts]
    Console(stderr=True, soft_wrap=True).print(Text.assemble(*safe))


def warn(message: str) -> None:
    say(("warning: ", "yellow"), message)


def announce(
    services: "Services",
    settings: Mapping[str, Any],
    language: str | None,
    quiet: bool = False,
    *,
    is_project: bool = False,
) -> None:
    """Name the models, endpoint and sandbox, and warn before any call if nothing can run."""
    from indict.schema.result import Role
    from indict.schema.settings import make_plan

    plan = make_plan(settings, {})
    if is_project or services.workspaces.source:
        language, (name, problem) = None, asyncio.run(services.sandbox.name())
    else:
        abilities = asyncio.run(services.sandbox.abilities(language or "python"))
        name, problem = abilities.sandbox, abilities.problem
    # In this thread, so that Ctrl-C can stop a download.
    endpoints = [services.models.find(plan.model_for(role), role) for role in get_args(Role)]
    asyncio.run(services.models.require_prices(plan))
    models = ", ".join(dict.fromkeys(endpoint.model for endpoint in endpoints))
    places = ", ".join(dict.fromkeys(endpoint.place for endpoint in endpoints))
    sandbox = "none" if language == TEXT else name
    if not quiet:
        say((f"model {models} | endpoint {places} | sandbox {sandbox}", "dim"))
    for notice in dict.fromkeys(endpoint.notice for endpoint in endpoints if endpoint.notice):
        warn(notice)
    if problem and language != TEXT:
        warn(f"Nothing can be run, so nothing can be verified. {problem}")


class Narrator:
    """Prints the graph's custom stream."""

    def __init__(self) -> None:
        self._heading: tuple[int, str] | None = None

    def show(self, event: Mapping[str, Any]) -> None:
        match event["event"]:
            case "draft":
                say("\n", (f"Actor: draft {event['draft']}", "bold"), f", {event['text']}")
            case "evidence":
                style = "red" if event["failed"] else "cyan"
                is_code = event["tool"] in ("list", "grep", "read") and not event["failed"]
                text = event["source"].removeprefix("grep ") if is_code else event["text"]
                say((f"  [{event['id']}] {event['tool']} ", style), one_line(text, 160))
            case "turn":
                self._turn(event)
            case "execution":
                say("\n", (f"Executor: draft {event['draft']}", "bold"))
                _indented(event["text"])
            case "notice":
                say("\n" if self._heading else "", event["text"])

    def _turn(self, turn: Mapping[str, Any]) -> None:
        if turn["speaker"] != "summarizer" and self._heading != (turn["draft"], turn["phase"]):
            self._heading = (turn["draft"], turn["phase"])
            say("\n", (f"Review of draft {turn['draft']}, {_PHASES[turn['phase']]}", "bold"))
        verdict = turn["verdict"] or ""
        name = f"  {title_of(turn['speaker'])}{': ' if verdict else ''}"
        say((name, "bold"), (verdict, _COLOURS.get(verdict, "")))
        _indented(turn["text"])


def conclude(result: "Result") -> None:
    status, usage = result["status"], result["usage"]
    draft = "" if result["chosen_draft"] is None else f" (draft {result['chosen_draft']})"
    say("\n", (status, f"bold {_COLOURS[status]}"), draft)
    for reason in result["reasons"]:
        _indented(reason, first="  - ")
    for proof in result["proofs"][:_MOST_PROOFS]:
        passes = f"fails on draft {proof['failed_on']}, passes on draft {proof['passed_on']}"
        say(("  proof: ", "green"), f"{proof['check']} {passes}")
    if (more := len(result["proofs"]) - _MOST_PROOFS) > 0:
        say(("  proof: ", "green"), f"and {more:,} more")
    calls = counted(usage["model_calls"], "model call")
    tokens = counted(usage["input_tokens"] + usage["output_tokens"], "token")
    cost = "" if (amount := usage.get("cost_usd")) is None else f", {dollars(amount)}"
    say((f"  {calls}, {tokens}{cost}, {usage['seconds']:.1f} s", "dim"))


def show_what_was_set_aside(result: "Result") -> None:
    """A quiet run still says where `verified` rests on a critic's word."""
    from indict.nodes.rules.status import set_aside

    if (index := result["chosen_draft"]) is not None:
        for line in set_aside(result["drafts"][index], result["checks"]):
            warn(line)
    for caveat in result["caveats"]:
        warn(f"Caveat: {caveat}")


def _indented(text: str, first: str = "    ") -> None:
    console = Console(stderr=True)
    # A log keeps its lines whole, so that it can be searched.
    width = max(40, min(console.width, _WIDEST)) if console.is_terminal else 10_000
    for line in filter(str.strip, text.split("\n")):
        say(textwrap.fill(printable(line), width, initial_indent=first, subsequent_indent="    "))
        first = "    "
