"""What the run asks of a critic: to mend a check, cover a function, or answer a finding."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from indict.nodes.rules.allegations import unalleged
from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import has_run, is_undecided, showed_harm, works
from indict.nodes.rules.probes import live_runs
from indict.nodes.rules.reach import sentences
from indict.nodes.rules.risks import finding_title
from indict.schema.evidence import Finding
from indict.schema.probe import Probe
from indict.schema.result import Check, Critic, Trouble
from indict.schema.review import Allegation


@dataclass(frozen=True)
class Request:
    critic: Critic
    kind: Literal[Trouble, "withdrawal", "reach", "findings", "probe"]
    # What makes it the same request as an earlier one.
    key: str
    detail: str
    check: Check | None = None
    probe: Probe | None = None


def open_requests(
    one: Assessment,
    requested: Collection[str],
    *,
    writes_checks: bool,
    has_run_yet: bool,
    allegations: list[Allegation] | None,
) -> list[Request]:
    """The requests about this draft and the checks that have not been put to a critic yet.

    `allegations` is None unless the run is a review, in which reach is not asked for.
    """
    findings = one.unanswered_findings if allegations is None else unalleged(one, allegations)
    found = [*_withdrawals(one), *_findings(findings, f"findings {one.index} {has_run_yet}")]
    if writes_checks:
        found += [*_mendings(one), *_probes(one), *(_reach(one) if allegations is None else ())]
    return [r for r in found if r.key not in requested and r.critic in one.terms.critics]


def recalled_critic(requests: list[Request], is_revised: bool) -> Critic | None:
    """The critic whose answer could still change how the draft's dialogue ends."""
    worth_a_call = (r for r in requests if r.kind == "withdrawal" or not is_revised)
    return next((request.critic for request in worth_a_call), None)


def mending_key(check: Check | Probe) -> str:
    return f"mend {check['id']}"


def _first_voice(check: Check) -> str:
    """Whose wish to withdraw the check is put to the other critic."""
    return "safety_critic" if check["origin"] == "attack" else check["origin"]


def _withdrawals(one: Assessment) -> Iterator[Request]:
    for check in one.checks:
        reasons = check.get("withdrawals", {})
        if check["standing"] != "withdrawn" and (reason := reasons.get(_first_voice(check))):
            for critic in set(one.terms.critics) - set(reasons):
                yield Request(critic, "withdrawal", f"withdraw {check['id']}", reason, check)


def _findings(findings: list[Finding], key: str) -> Iterator[Request]:
    if titles := "\n".join(map(finding_title, findings[:8])):
        yield Request("safety_critic", "findings", key, titles)


def _mendings(one: Assessment) -> Iterator[Request]:
    errors = {
        result["check_id"]: result["detail"] for result in one.results if is_undecided(result)
    }
    shown_on = {check.get("draft") for check in one.checks if showed_harm(check)}
    for check in one.checks:
        author = check["origin"]
        if (
            author not in ("safety_critic", "helpfulness_critic")
            or check["standing"] == "withdrawn"
        ):
            continue
        trouble, detail = check.get("trouble"), check["reason"]
        if check["id"] in errors and (works(one.results) or not one.faults):
            trouble, detail = "broken", errors[check["id"]]
        # Where another check has shown the flaw, this one only guards against a further risk.
        if trouble and not (trouble == "missed" and check.get("draft") in shown_on):
            yield Request(author, trouble, mending_key(check), detail, check)


def _probes(one: Assessment) -> Iterator[Request]:
    """Where the draft itself is at fault, a probe may be sound although it did not run."""
    for probe, run in live_runs(one.draft, one.probes, one.checks):
        if run["outcome"] == "broken" and probe["origin"] != "probe" and not one.faults:
            yield Request(probe["origin"], "probe", mending_key(probe), run["detail"], probe=probe)


def _reach(one: Assessment) -> Iterator[Request]:
    reach = one.draft["reach"]
    gaps = [gap for gap in one.gaps if gap.lack != "untraced"]
    if reach and gaps and has_run(one.draft) and not one.faults:
        detail = "\n".join(sentences(gaps, reach)).replace("your tests", "the user's tests")
        yield Request("helpfulness_critic", "reach", f"reach {one.index} {detail}", detail)
