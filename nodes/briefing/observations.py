"""What running a draft showed, as the models and the user's progress lines are told it."""

from collections.abc import Callable, Iterator, Mapping

from indict.nodes.briefing.limits import PromptLimits
from indict.nodes.briefing.views import Entry
from indict.nodes.briefing.wording import without_remedies
from indict.nodes.rules.assessment import Assessment, check_title
from indict.nodes.rules.checks import as_given, has_run
from indict.nodes.rules.probes import difference_line, live_runs, probe_summary
from indict.nodes.rules.reading import assess_all
from indict.nodes.rules.regressions import GONE
from indict.nodes.rules.selection import turnarounds
from indict.nodes.trials.suite import NO_TESTS
from indict.schema.result import CheckResult, Role
from indict.schema.state import State, plan_of
from indict.schema.text import one_line, shorten, some_of

_MOST_NAMED = 12
_MOST_FAILING = 3
_MOST_PASSING = 4


def executor_entries(state: State, listener: Role, limits: PromptLimits) -> Iterator[Entry]:
    assessments = assess_all(state)
    latest, mended = assessments[-1], turnarounds(assessments[-1], assessments)
    failed_on = {after["name"]: earlier.index for earlier, _, after in mended}
    yield Entry("What running it showed", observations(latest, failed_on, without_remedies))
    if not has_run(latest.draft):
        return
    if differences := latest.draft.get("differences"):
        rows = "\n".join(map(difference_line, differences))
        yield Entry(f"Where it behaves otherwise than {_base(latest)}", rows)
    # A name does not tell whether a check is wrong, nor what a passing one covers.
    is_shared = listener == "summarizer" or plan_of(state).critics_talk
    others = {"safety_critic", "helpfulness_critic"} - {listener}
    shown = [c for c in latest.checks if c["code"] and (is_shared or c["origin"] not in others)]
    failing = [check for check in latest.failing_checks if check in shown]
    for check in failing[:_MOST_FAILING]:
        yield Entry("A failing check", f"{check['name']}\n{shorten(as_given(check), 1000)}")
    passes = {result["check_id"] for result in latest.results if result["outcome"] == "passed"}
    passing = [check for check in shown if check["id"] in passes and check["origin"] != "actor"]
    for check in passing[-_MOST_PASSING:] if limits.checks and not failing else ():
        yield Entry("A passing check", f"{check['name']}\n{shorten(as_given(check), 700)}")
    for probe, run in live_runs(latest.draft, latest.probes, latest.checks):
        is_own = probe["origin"] == listener or (
            probe["origin"] == "probe" and listener != "summarizer"
        )
        if run["outcome"] == "clean" and is_own and limits.checks and not failing:
            yield Entry(
                "A probe that found nothing", f"{probe['name']}\n{shorten(probe['code'], 1000)}"
            )


def title_for_a_model(text: str) -> str:
    return text.replace("Your test", "The user's test").replace("Your probe", "The user's probe")


def observations(
    assessment: Assessment, failed_on: Mapping[str, int] = {}, note: Callable[[str], str] = str
) -> str:
    """What the executor saw, with the failures first.

    `failed_on` gives the earlier draft on which a passing check failed. `note` rewords our notes.
    """
    execution = assessment.draft["execution"]
    if execution is None:
        return "The draft did not run."
    lines = [f"Run: {execution['outcome']}. {note(execution['note'])}".strip()]
    if execution["note"] == NO_TESTS["note"]:
        lines = [execution["note"]]
    lines += [
        f"{stream}: {shorten(text.strip(), 600)}"
        for stream, text in (("stdout", execution["stdout"]), ("stderr", execution["stderr"]))
        if text.strip()
    ]
    lines += [*_failures(assessment, note), *_passes(assessment, failed_on)]
    lines += [
        f"Check `{check['name']}` does not count. {shorten(note(check['reason']), 300)}"
        for check in assessment.checks
        if check["standing"] != "withdrawn" and check["reason"]
    ]
    runs = live_runs(assessment.draft, assessment.probes, assessment.checks)
    lines += [note(probe_summary(run)) for _, run in runs if run["outcome"] != "failed"]
    return "\n".join(lines)


def _title(result: CheckResult) -> str:
    return title_for_a_model(check_title(result))


def _failures(assessment: Assessment, note: Callable[[str], str]) -> Iterator[str]:
    details: set[str] = set()
    unpassed = [r for r in assessment.results if r["outcome"] != "passed" and r["detail"] != GONE]
    if is_project := assessment.terms.is_project:
        unpassed.sort(key=lambda result: result["origin"] == "user")
    sound = {r["check_id"] for r in assessment.base_results if r["outcome"] == "passed"} - {None}
    for result in unpassed[: _MOST_NAMED if is_project else None]:
        detail = note(result["detail"]) if result["outcome"] == "unavailable" else result["detail"]
        detail = "" if result["detail"] in details else shorten(detail, 700)
        before = f", and passes on {_base(assessment)}" if result["check_id"] in sound else ""
        yield f"{_title(result)}: {result['outcome']}{before}. {detail}".strip()
        details.add(result["detail"])
    if gone := [result["name"] for result in assessment.results if result["detail"] == GONE]:
        yield f"Tests that passed before no longer run: {some_of(gone)}."
    old = [r for r in assessment.draft["checks"] if "excused" in r and r["outcome"] == "failed"]
    if old:
        yield f"Failing on the untouched project too: {some_of([r['name'] for r in old])}."
        yield from [one_line(old[0]["detail"], 200)] if assessment.index == 0 else []


def _passes(assessment: Assessment, failed_on: Mapping[str, int]) -> Iterator[str]:
    """What passes only now comes first. The line on the run has counted a project's own tests."""
    on_base = {r["name"]: 0 for r in assessment.base_results if r["outcome"] == "failed"}
    failed_on = {**on_base, **failed_on}
    passes = [result for result in assessment.results if result["outcome"] == "passed"]
    for result in [one for one in passes if one["name"] in failed_on][:_MOST_NAMED]:
        index = failed_on[result["name"]]
        where = f"draft {index}" if index else _base(assessment)
        yield f"{_title(result)}: passed, and fails on {where}."
    rest = [one for one in passes if one["name"] not in failed_on]
    names = [r["name"] for r in rest if not (assessment.terms.is_project and r["origin"] == "user")]
    if names:
        yield f"Passed: {some_of(names, _MOST_NAMED)}."


def _base(assessment: Assessment) -> str:
    return "the untouched project" if assessment.terms.is_project else "draft 0"
