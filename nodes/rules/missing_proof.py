"""Every piece of proof that `verified` needs and a draft lacks."""

from typing import get_args

from indict.nodes.rules.assessment import Assessment, check_title
from indict.nodes.rules.checks import (
    has_run,
    is_undecided,
    passed,
    unrun_checks,
    works,
)
from indict.nodes.rules.news import has_news
from indict.nodes.rules.probes import leaves_a_risk, live_runs, probe_summary, unrun_probes
from indict.nodes.rules.reach import sentences
from indict.nodes.rules.risks import finding_title
from indict.schema.result import Critic
from indict.schema.text import one_line, some_of, title_of


def missing_proof(one: Assessment) -> list[str]:
    if not one.is_usable:
        return []
    missing = (
        _execution(one) + _reach(one) + _answers(one) + _probes(one) + _approval(one) + _judge(one)
    )
    if one.terms.is_sampled and one.index == 0:
        missing.append("Nothing was changed, and the critics read only parts of the code.")
    if one.draft["scan"] == "failed":
        missing.append("The scanner failed on it, so it may have findings.")
    if one.terms.was_cut_short:
        missing.append("The review was cut short.")
    return missing


def _execution(one: Assessment) -> list[str]:
    draft, results = one.draft, one.results
    if one.terms.is_prose:
        return ["Prose cannot be proved by running it."]
    if (execution := draft["execution"]) is None:
        if problem := one.terms.sandbox_problem:
            return [f"Nothing ran. {problem}"]
        why = "" if draft["cleared"] else ", because the safety critic did not clear it"
        return [f"It never ran{why}."]
    lacks = [r["detail"] for r in results if r["outcome"] == "unavailable" and not is_undecided(r)]
    # A passed check has run the code, even if it cannot be started as a program here.
    if execution["outcome"] == "unavailable" and not works(results):
        lacks.insert(0, execution["note"])
    missing = [f"Something could not run. {one_line(why, 400)}" for why in dict.fromkeys(lacks)]
    missing += [f"{check_title(r)} was skipped." for r in results if r["outcome"] == "skipped"]
    if unrun := [check["name"] for check in unrun_checks(draft, one.checks)]:
        missing.append(f"These checks never ran on it: {some_of(unrun)}.")
    if not works(results) and has_run(draft) and not one.faults:
        missing.append("No test or functional check shows that it works. Add yours with --tests.")
    return missing


def _reach(one: Assessment) -> list[str]:
    if not works(one.results) or one.faults:
        return []
    if (reach := one.draft["reach"]) is None:
        return ["Which of its functions the checks run was not measured."]
    missing = sentences(one.gaps, reach)
    if reach["unmeasured"] and not one.is_needed:
        missing.append(
            f"Reach cannot be measured for {some_of(reach['unmeasured'])}, "
            "and no test or check fails without the change."
        )
    return missing


def _answers(one: Assessment) -> list[str]:
    """The risks that were raised, and that nothing has settled."""
    missing = [
        f"The finding {finding_title(finding)} is open: it is not fixed, dismissed or checked."
        for finding in one.unanswered_findings
    ]
    errors = {
        result["check_id"]: result["detail"] for result in one.results if is_undecided(result)
    }
    for check in one.checks if not one.faults else []:
        why = check["reason"] if check.get("trouble") == "broken" else errors.get(check["id"])
        is_given_up = check["standing"] == "withdrawn" or check["origin"] in check.get(
            "withdrawals", {}
        )
        if why and check["kind"] == "security" and not is_given_up:
            missing.append(
                f"Security check `{check['name']}` is broken, so its risk is open. "
                f"{one_line(why, 400)}"
            )
    return missing


def _probes(one: Assessment) -> list[str]:
    """A probe that did not run has not found nothing."""
    if one.faults or one.draft["execution"] is None:
        return []
    missing = [
        f"The probe `{probe['name']}` never ran on it."
        for probe in unrun_probes(one.draft, one.probes, one.checks)
    ]
    runs = live_runs(one.draft, one.probes, one.checks)
    return missing + [
        probe_summary(run) for probe, run in runs if leaves_a_risk(probe, run, one.terms.is_project)
    ]


def _judge(one: Assessment) -> list[str]:
    """Where a project's tests cannot speak for the draft."""
    if (suite := one.draft["suite"]) is None or one.faults:
        return []
    missing = []
    if suite["changed_configuration"]:
        missing.append(
            "It changes how the tests are set up, which they cannot judge: "
            f"{some_of(suite['changed_configuration'])}."
        )
    tests = [result for result in one.draft["checks"] if result["origin"] == "user"]
    if tests and not passed(one.results, "user"):
        missing.append("None of the project's tests passes, so they cannot show what broke.")
    reach = one.draft["reach"]
    if reach and not (reach["goals"] or suite["is_itemized"] or one.is_needed):
        missing.append("Nothing shows that the test command runs any of the project's code.")
    return missing


def _approval(one: Assessment) -> list[str]:
    awaits_post_hoc = one.terms.has_post_hoc and has_run(one.draft) and not one.faults
    awaits_post_hoc = awaits_post_hoc and (one.terms.reviews_clean_runs or has_news(one))
    missing = []
    for critic in get_args(Critic) if one.terms.needs_approval else ():
        turn, verdict = one.last_turn(critic), one.verdict(critic)
        if turn is None:
            missing.append(f"The {title_of(critic)} did not review it.")
        elif verdict is None:
            missing.append(f"The {title_of(critic)}'s reply could not be read.")
        elif verdict == "approve" and awaits_post_hoc and turn["phase"] != "post_hoc":
            missing.append(f"The {title_of(critic)} did not review it after it ran.")
    return missing
