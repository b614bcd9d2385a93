"""What a critic may do in its next reply."""

import ast
import re

from indict.models.endpoint import Endpoint
from indict.nodes.rules.allegations import findings_on_trial
from indict.nodes.rules.assessment import has_code
from indict.nodes.rules.checks import has_run
from indict.nodes.rules.probes import live_probes
from indict.nodes.rules.reading import current
from indict.nodes.rules.requests import Request
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.authoring import takes_attacks, takes_calls
from indict.nodes.toolbox.lookups import queries_left
from indict.nodes.toolbox.registry import offered_tools
from indict.schema.critique import Forms, Options
from indict.schema.python_source import parse_python
from indict.schema.result import Critic, Verdict
from indict.schema.state import (
    State,
    is_building,
    is_reviewing,
    plan_of,
    program,
    writes_checks,
)
from indict.tools.probes import probe_guide
from indict.tools.sandbox import defined_names

# A small model attacks whatever it may, so it may only where an attack could show something.
_ATTACKABLE = re.compile(
    r"subprocess|\b(os|shutil|pathlib|eval|exec|open|\w*Path)\b|\.execute|file\b"
)
_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)


def forms_for(state: State, endpoint: Endpoint) -> Forms:
    """An embedded model seldom writes a test file that runs, so it gives calls wherever it can."""
    if not writes_checks(state) or endpoint.too_small:
        return Forms()
    language, in_project = state["request"]["language"], state["background"]["project"] is not None
    is_embedded, calls = endpoint.kind == "embedded", takes_calls(language, in_project)
    may_probe = plan_of(state).fuzz_seconds and not is_embedded
    return Forms(
        files=in_project or not (is_embedded and calls),
        calls=calls,
        attacks=calls and takes_attacks(language),
        probe_guide=probe_guide(language, in_project) if may_probe else "",
    )


def options_for(
    state: State, services: Services, role: Critic, endpoint: Endpoint, asked: list[Request]
) -> Options:
    """What the critic may do in this reply.

    A model that is too small would refuse, ask and write checks at random, so it may not.
    """
    plan, progress, assessment = plan_of(state), state["progress"], current(state)
    is_safety, too_small, forms = (
        role == "safety_critic",
        endpoint.too_small,
        forms_for(state, endpoint),
    )
    tools, project = tuple(offered_tools(state, services)), state["background"]["project"]
    may_query = bool(queries_left(state, services)) and (plan.always_query or not too_small)
    # Beside a failure, a small model only copies the failing check, and gets it wrong.
    is_spared = not forms.files and has_run(assessment.draft) and assessment.faults and not asked
    may_check = writes_checks(state) and has_code(assessment.draft) and not (too_small or is_spared)
    own = {
        check["id"]
        for check in state["checks"]
        if check["origin"] == role and check["standing"] in ("untried", "real")
    }
    # Without a functional check nothing can be verified, but not every draft has a risk to check.
    is_due = not has_run(assessment.draft) if is_safety else not state["request"]["tests"]
    if project:
        # A project's old tests guard what it did, but cannot show that something new works.
        is_tested = project["required"] or (project["command"] and not is_building(state))
        is_due = progress["phase"] == "preemptive" if is_safety else not is_tested
    language, code = state["request"]["language"], ""
    if forms.calls and not forms.files:
        code = program(state["request"], assessment.draft["code"] or "")
    is_mending = not forms.files and any(request.kind == "broken" for request in asked)
    must_check = may_check and ((is_due and not own and not is_reviewing(state)) or is_mending)
    has_probe = any(p["origin"] == role for p in live_probes(assessment.probes, state["checks"]))
    refusal: tuple[Verdict, ...] = ("refuse",) if is_safety and not too_small else ()
    return Options(
        verdicts=("approve", "revise", *refusal),
        tools=tools if may_query else (),
        must_query=may_query and bool(tools) and plan.always_query and not progress["times_asked"],
        may_check=may_check,
        must_check=must_check,
        may_withdraw=any(
            check["id"] in own or (is_safety and check["origin"] == "attack")
            for check in assessment.failing_checks
        )
        or any(request.check or request.probe for request in asked),
        may_dismiss=is_safety
        and any("dismissed" not in finding for finding in findings_on_trial(assessment.draft)),
        places_checks=project is not None,
        reports_flaws=is_reviewing(state),
        forms=forms,
        callees=tuple(sorted(filter(_NAME.fullmatch, defined_names(language, code)))),
        parameters=_parameters(code) if language == "python" else (),
        may_attack=is_safety and forms.attacks and (forms.files or bool(_ATTACKABLE.search(code))),
        asks_for_probe=progress["phase"] == plan.first_phase
        and (is_safety or must_check)
        and not has_probe,
        may_dispute=not is_safety
        and plan.critics_talk
        and assessment.verdict("safety_critic") == "revise",
    )


def _parameters(code: str) -> tuple[str, ...]:
    try:
        names = (node.arg for node in ast.walk(parse_python(code)) if isinstance(node, ast.arg))
        return tuple(sorted(set(names) - {"self", "cls"}))
    except (SyntaxError, ValueError, RecursionError):
        return ()
