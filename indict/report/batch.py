"""A batch's results as one page, with the tasks that need attention first."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from indict.report.overview import Overview, date_of, overview, reasons_of
from indict.report.page import fill_template
from indict.report.reading import Batch, as_result
from indict.report.saved import SavedResult
from indict.schema.errors import InputError

# Beyond these, a task has its line and no fold, which keeps the page one that a browser can open.
_MOST_FOLDS = 300
# Each group's title and tone, the most pressing first. A status that we do not know is `other`.
_GROUPS = {
    "error": ("No result", "bad"),
    "needs_review": ("Needs review", "bad"),
    "other": ("Unknown status", "warn"),
    "unverified": ("Unverified", "warn"),
    "refused": ("Refused", "bad"),
    "verified": ("Verified", "good"),
}


@dataclass(frozen=True)
class Task:
    id: str
    group: str
    # The first reason, or the error.
    why: str
    result: SavedResult | None = None


@dataclass(frozen=True)
class Group:
    key: str
    title: str
    tone: str
    tasks: list[tuple[Task, Overview | None]]


def render_batch(batch: Batch, name: str) -> str:
    tasks = [_task(key, record) for key, record in batch.records.items()]
    groups, folds = [], _MOST_FOLDS
    for key, (title, tone) in _GROUPS.items():
        shown: list[tuple[Task, Overview | None]] = []
        for task in (task for task in tasks if task.group == key):
            lead = overview(task.result) if task.result and folds else None
            shown.append((task, lead))
            folds -= lead is not None
        if shown:
            groups.append(Group(key, title, tone, shown))
    results = [task.result for task in tasks if task.result]
    usages = [result.usage for result in results if result.usage]
    costs = [usage.cost_usd for usage in usages if usage.model_calls]
    stamps = [result.setup.started for result in results if result.setup]
    return fill_template(
        "batch.jinja",
        name=name,
        date=date_of(max(filter(None, stamps), default=None)),
        groups=groups,
        total=len(tasks),
        verified=Counter(task.group for task in tasks)["verified"],
        unreadable=batch.unreadable,
        outages=sum(result.stopped == "outage" for result in results),
        tokens=sum(usage.input_tokens + usage.output_tokens for usage in usages),
        # A part of the cost would pass for the whole.
        cost=sum(filter(None, costs)) if costs and None not in costs else None,
        most_folds=_MOST_FOLDS if len(results) > _MOST_FOLDS else None,
    )


def _task(key: str, record: dict[str, Any]) -> Task:
    if record["status"] == "error":
        reasons = record.get("reasons")
        return Task(key, "error", str(reasons[0]) if isinstance(reasons, list) and reasons else "")
    try:
        result = as_result(record, "Its line")
    except InputError as error:
        return Task(key, "error", str(error))
    group = result.status if result.status in _GROUPS else "other"
    return Task(key, group, next(iter(reasons_of(result)), ""), result)
