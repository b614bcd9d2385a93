"""Which probes are in force, which have yet to run, and what a critic may do with its own."""

from collections.abc import Collection, Sequence

from indict.nodes.rules.checks import counted_results, unused_name
from indict.schema.critique import MAX_PROBES, NewProbe
from indict.schema.probe import Difference, Probe, ProbeRun
from indict.schema.result import Check, Critic, Draft
from indict.schema.text import counted, one_line

NEVER_REACHES = "It never reaches the code under review."
_MOST_WRITTEN = 6
_LONGEST = 20_000


def live_probes(probes: Sequence[Probe], checks: list[Check]) -> list[Probe]:
    """A probe goes with the check that it found, since both assert the same."""
    gone = {check.get("probe") for check in checks if check["standing"] == "withdrawn"}
    return [probe for probe in probes if "is_retired" not in probe and probe["id"] not in gone]


def unrun_probes(draft: Draft, probes: Sequence[Probe], checks: list[Check]) -> list[Probe]:
    """The probes that the draft has yet to face. One that is shown to be harmful is spared them."""
    if not probes or (draft["execution"] and draft["execution"]["outcome"] == "build_error"):
        return []
    telling = {check["id"] for check in checks if check["kind"] == "security" or "probe" in check}
    if any(
        r["outcome"] == "failed" and r["check_id"] in telling
        for r in counted_results(draft, checks)
    ):
        return []
    done = {run["probe_id"] for run in draft.get("probe_runs", [])}
    return [probe for probe in live_probes(probes, checks) if probe["id"] not in done]


def live_runs(
    draft: Draft, probes: Sequence[Probe], checks: list[Check]
) -> list[tuple[Probe, ProbeRun]]:
    live = {probe["id"]: probe for probe in live_probes(probes, checks)}
    runs = draft.get("probe_runs", [])
    return [(live[run["probe_id"]], run) for run in runs if run["probe_id"] in live]


def leaves_a_risk(probe: Probe, run: ProbeRun, is_project: bool) -> bool:
    """Whether the run keeps a draft from `verified`, although no check fails on it."""
    if run["outcome"] in ("clean", "failed"):
        return run["outcome"] == "failed"
    # A project's probe may well be about code that this change leaves alone.
    is_beside = is_project and run["detail"] == NEVER_REACHES
    return probe["origin"] != "helpfulness_critic" and not is_beside


def probe_summary(run: ProbeRun) -> str:
    name, detail = f"The probe `{run['name']}`", one_line(run["detail"], 400)
    if run["outcome"] == "clean":
        tried = f"{counted(run['inputs'], 'input')} ({run['engine']})"
        return f"{name} found no failure in {tried}. {detail}".strip()
    if run["outcome"] == "failed":
        return f"{name} found a failure ({run['engine']}). {detail}"
    return f"{name} checked nothing. {detail}"


def difference_line(one: Difference) -> str:
    given, before, after = (one_line(one[key], 200) for key in ("input", "before", "after"))
    return f'`{one["probe"]}` on "{given}": before, {before}; after, {after}'


def numbered_probes(probes: list[Probe]) -> list[Probe]:
    return [{**probe, "id": f"P{number}"} for number, probe in enumerate(probes, 1)]


def move_probes(
    probes: list[Probe],
    checks: list[Check],
    critic: Critic,
    new: list[NewProbe],
    withdrawn: Collection[str],
    sent_back: Collection[str],
) -> list[Probe]:
    """Add the critic's new probes, and retire those that they replace or that it withdraws.

    `withdrawn` holds names, and `sent_back` ids. A probe that has found a failure stays.
    """
    own = [probe for probe in probes if probe["origin"] == critic]
    known = [(probe["code"], probe["seeds"]) for probe in own]
    fresh = [one for one in new if (one.code, one.seeds) not in known and len(one.code) <= _LONGEST]
    fresh = fresh[: max(_MOST_WRITTEN - len(own), 0)]
    names = {name.strip("`").lower() for name in (*withdrawn, *(one.name for one in fresh))}
    proven = {check.get("probe") for check in checks}
    retired = {
        probe["id"]
        for probe in own
        if probe["name"].lower() in names or (fresh and probe["id"] in sent_back)
    } - proven
    probes = [
        {**probe, "is_retired": True} if probe["id"] in retired else probe for probe in probes
    ]
    for name, code, seeds, path in fresh:
        live = live_probes(probes, checks)
        if sum(probe["origin"] == critic for probe in live) < MAX_PROBES:
            name = unused_name(live, name)
            probes = [
                *probes,
                Probe(id="", name=name, origin=critic, code=code, seeds=seeds, path=path),
            ]
    return numbered_probes(probes)
