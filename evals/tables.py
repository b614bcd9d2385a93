"""A summary as tables and notes, which the terminal and the page both show."""

from dataclasses import dataclass

from indict.evals.glossary import CHANGES_MEANING, COUNTS_MEANING
from indict.evals.summary import Summary
from indict.schema.text import counted


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    meaning: str = ""


def metric_names(summary: Summary) -> list[str]:
    return [metric for scorer in summary["scorers"] for metric in scorer["metrics"]]


def share(figures: Summary, metric: str) -> str:
    if metric not in figures["metrics"]:
        return "-"
    if figures["metrics"][metric] is None:
        return "not scored"
    low, high = figures["intervals"][metric]
    return f"{figures['metrics'][metric]:.1%} ({low * 100:.0f}-{high * 100:.0f})"


def tables(summary: Summary) -> list[Table]:
    arms, metrics = summary["arms"], metric_names(summary)
    groups, grouped_by = next(iter(arms.values()))["groups"], summary["grouped_by"]
    counts = ("errors", "refused", "no_code", "unscored")
    found = [
        Table(
            "Overall, with 95% intervals",
            ["arm", "n", *metrics],
            [
                [name, str(arm["n"]), *(share(arm, m) for m in metrics)]
                for name, arm in arms.items()
            ],
        ),
        Table(
            "Tasks changed against direct",
            ["arm", "metric", "fixed", "broken", "p"],
            [
                [name, metric, str(c["fixed"]), str(c["broken"]), f"{c['p_value']:.2g}"]
                for name, arm in arms.items()
                for metric, c in arm["against_direct"].items()
                if arm["metrics"][metric] is not None
            ],
            CHANGES_MEANING,
        ),
        Table(
            "Counts and cost",
            ["arm", *(name.replace("_", " ") for name in counts), "calls", "tokens"],
            [
                [
                    name,
                    *(str(arm["counts"][count]) for count in counts),
                    f"{arm['usage']['model_calls']:,}",
                    f"{arm['usage']['input_tokens'] + arm['usage']['output_tokens']:,}",
                ]
                for name, arm in arms.items()
            ],
            COUNTS_MEANING,
        ),
        Table(
            f"{metrics[0]} by {grouped_by}",
            [grouped_by, "n", *arms],
            [
                [
                    group,
                    str(own["n"]),
                    *(share(a["groups"][group], metrics[0]) for a in arms.values()),
                ]
                for group, own in groups.items()
                if list(groups) != ["all"]
            ],
        ),
    ]
    return [table for table in found if table.rows]


def warnings(summary: Summary) -> list[str]:
    """What a reader must know before trusting the figures."""
    found = [
        f"{name}: {errors:,} of {counted(arm['n'], 'task')} ended in an error and earn nothing, "
        "so its shares may be too low. Run the same command again before you compare arms. "
        + " ".join(f"({n:,} of them: {cause})" for cause, n in arm["errors_because"].items())
        for name, arm in summary["arms"].items()
        if (errors := arm["counts"]["errors"])
    ]
    if not summary["complete"]:
        found.append(
            f"Partial run: these figures cover the {summary['compared']} of {summary['planned']} "
            "tasks that every arm has reached."
        )
    for name, arm in summary["arms"].items():
        if outages := arm["counts"]["outages"]:
            found.append(f"{name}: an outage cut {outages} short. Run again to finish them.")
        found += [
            f"{name}: {n} unscored by {cause}" for cause, n in arm["unscored_because"].items()
        ]
    return found


def unfinished(arm: Summary) -> int:
    return int(arm["counts"]["errors"] + arm["counts"]["outages"])


def notes(summary: Summary) -> list[str]:
    return [f"{', '.join(s['metrics'])}: {s['label']}" for s in summary["scorers"]]
