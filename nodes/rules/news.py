"""Whether running a draft showed anything that its critics have not seen."""

from indict.nodes.rules.assessment import Assessment


def has_news(one: Assessment) -> bool:
    """Under `lean`, a draft without news keeps the verdicts that it got before it ran."""
    run = one.draft["execution"]
    return bool(
        run is None
        or one.faults
        or one.gaps
        or one.draft.get("differences")
        or any(result["outcome"] != "passed" for result in one.results)
        or (run["stdout"] + run["stderr"]).strip()
        or any(one.verdict(critic) != "approve" for critic in one.terms.critics)
    )
