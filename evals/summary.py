"""An evaluation's figures. Every share is of all rows: what has no score earns nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from indict.evals.arms import BASELINE
from indict.evals.benchmarks import BENCHMARKS
from indict.evals.datasets import Case, Dataset
from indict.evals.experiment import Experiment, applies
from indict.evals.scorers.scorer import Output, Scorer
from indict.evals.statistics import mcnemar_p, wilson_interval
from indict.schema.result import SCHEMA_VERSION
from indict.schema.text import one_line

Summary = dict[str, Any]
_SPEND = ("model_calls", "input_tokens", "output_tokens")


@dataclass(frozen=True)
class Row:
    """One arm on one case."""

    id: str | int
    group: str
    status: str
    # What stood in the way of a score: errors, refused, no_code, outages.
    lapses: tuple[str, ...]
    # None where the scorer failed.
    values: dict[str, float | None]
    failures: tuple[str, ...]
    spend: Counter[str]
    # Why it has no result, if it has none.
    error: str = ""

    @property
    def is_unfinished(self) -> bool:
        """Whether an error or an outage decided it, which says nothing of the arm."""
        return "errors" in self.lapses or "outages" in self.lapses


def summarize(
    name: str, dataset: Dataset, experiment: Experiment, scorers: Sequence[Scorer]
) -> Summary:
    benchmark, cases = BENCHMARKS[name], experiment.compared()
    rows = {
        arm: [_row(experiment, arm, case, scorers, benchmark.wants_code) for case in cases]
        for arm in experiment.arms
    }
    paired = [m for scorer in scorers for m in scorer.metrics if m not in scorer.unpaired]
    arms = {}
    for arm, own in rows.items():
        setups = (experiment.line(arm, case).get("setup") for case in cases)
        baseline = rows.get(BASELINE) if arm != BASELINE else None
        arms[arm] = summarize_arm(own, baseline, paired) | {
            "setup": next(filter(None, setups), None)
        }
    return {
        "schema_version": SCHEMA_VERSION,
        "benchmark": name,
        "dataset": {"name": dataset.name, "sha256": dataset.sha256, "rows": len(dataset.cases)},
        "planned": len(experiment.cases),
        "compared": len(cases),
        "complete": len(cases) == len(experiment.cases),
        "grouped_by": benchmark.grouped_by,
        "scorers": [
            {
                "name": scorer.name,
                "metrics": list(scorer.metrics),
                "label": scorer.label,
                "comparable_with_paper": scorer.comparable_with_paper,
            }
            for scorer in scorers
        ],
        "arms": arms,
    }


def summarize_arm(rows: list[Row], baseline: list[Row] | None, paired: Sequence[str]) -> Summary:
    lapses = Counter(lapse for row in rows for lapse in row.lapses)
    return {
        **_figures(rows),
        "counts": {name: lapses[name] for name in ("errors", "refused", "no_code", "outages")}
        | {"unscored": sum(bool(row.failures) for row in rows)},
        "unscored_because": dict(Counter(c for row in rows for c in row.failures).most_common(5)),
        "errors_because": dict(Counter(row.error for row in rows if row.error).most_common(3)),
        # How much higher each share could be, had the unfinished tasks finished.
        "undecided": {
            metric: sum(1 - (row.values[metric] or 0) for row in rows if row.is_unfinished)
            / len(rows)
            for metric in rows[0].values
        },
        "statuses": dict(sorted(Counter(row.status for row in rows).items())),
        "against_direct": {m: _changes(rows, baseline, m) for m in paired} if baseline else {},
        "usage": {name: sum(row.spend[name] for row in rows) for name in _SPEND},
        "groups": {
            group: _figures([row for row in rows if row.group == group])
            for group in sorted({row.group for row in rows})
        },
    }


def _figures(rows: list[Row]) -> Summary:
    metrics: dict[str, float | None] = {}
    intervals: dict[str, tuple[float, float] | None] = {}
    for metric in rows[0].values:
        values = [row.values[metric] for row in rows]
        # A scorer that never gave a verdict has measured nothing, which is not the same as 0.
        judged = [row for row in rows if row.values[metric] is not None and not row.lapses]
        if None in values and not judged and not any(values):
            metrics[metric] = intervals[metric] = None
        else:
            total = sum(filter(None, values))
            metrics[metric], intervals[metric] = (
                total / len(rows),
                wilson_interval(total, len(rows)),
            )
    return {"n": len(rows), "metrics": metrics, "intervals": intervals}


def _changes(rows: list[Row], baseline: list[Row], metric: str) -> Summary:
    moves = [
        (row.id, (before.values[metric], row.values[metric]))
        for before, row in zip(baseline, rows, strict=True)
        if not (before.is_unfinished or row.is_unfinished)
    ]
    fixed = [key for key, move in moves if move == (0, 1)]
    broken = [key for key, move in moves if move == (1, 0)]
    return {
        "fixed": len(fixed),
        "broken": len(broken),
        "left_out": len(rows) - len(moves),
        "p_value": mcnemar_p(len(fixed), len(broken)),
        "fixed_ids": fixed,
        "broken_ids": broken,
    }


def _row(
    experiment: Experiment, arm: str, case: Case, scorers: Sequence[Scorer], wants_code: bool
) -> Row:
    line = experiment.line(arm, case)
    output = Output.of(line)
    lapses = {
        "errors": output.state == "error",
        "refused": output.state == "refused",
        "no_code": wants_code and output.state == "answered" and not output.code,
        "outages": line.get("stopped") == "outage",
    }
    values: dict[str, float | None] = {}
    failures = []
    for scorer in scorers:
        if applies(scorer, arm) and (score := experiment.saved_score(arm, case, scorer)):
            is_scored = score["status"] == "scored"
            values |= {
                m: score["values"].get(m, 0.0) if is_scored else None for m in scorer.metrics
            }
            failures += [] if is_scored else [f"{scorer.name}: {score['detail']}"]
    # A shared draft is paid for in every arm that uses it, as it would be if run alone.
    usages = [line.get("usage", {}), line.get("shared_draft", {}).get("usage", {})]
    spend = Counter({name: sum(usage.get(name, 0) for usage in usages) for name in _SPEND})
    found = tuple(name for name, holds in lapses.items() if holds)
    error = one_line(line.get("error", ""), 200)
    return Row(
        case.task.id, case.group, line["status"], found, values, tuple(failures), spend, error
    )
