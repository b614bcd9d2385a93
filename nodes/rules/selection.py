"""Never worse: choosing the draft to return, and the proofs that it is better."""

from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import passed, works
from indict.schema.result import Proof
from indict.schema.settings import Keep


def choose(assessments: list[Assessment], keep: Keep) -> Assessment:
    if keep == "last":
        return next((one for one in reversed(assessments) if one.is_usable), assessments[-1])
    baseline = set(passed(assessments[0].results, "user"))
    eligible = [one for one in assessments if baseline <= set(passed(one.results, "user"))]
    # Of equals, max keeps the first: ties go to the earlier draft.
    return max(eligible, key=lambda one: one.rank)


def proofs(chosen: Assessment, assessments: list[Assessment]) -> list[Proof]:
    """Each check that fails on an earlier draft and passes on the chosen one."""
    found: dict[tuple[str, str], Proof] = {}
    for index in range(chosen.index):
        earlier = assessments[index].results
        for result in earlier:
            name, kind = result["name"], result["kind"]
            # A critic's check that never began, or met a draft that does nothing, showed no flaw.
            shows_flaw = kind == "user" or (
                result["started"] and (kind == "functional" or works(earlier))
            )
            if (
                result["outcome"] == "failed"
                and shows_flaw
                and name in passed(chosen.results, kind)
            ):
                proof = Proof(check=name, failed_on=index, passed_on=chosen.index)
                found.setdefault((kind, name), proof)
    return list(found.values())
