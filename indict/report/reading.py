"""Finding one result in a saved file: a run's, a review, a verification or a batch's lines."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from indict.report.saved import SavedResult
from indict.schema.change import CHANGE_SCHEMA_VERSION, Review, Verification
from indict.schema.errors import InputError
from indict.schema.result import SCHEMA_VERSION
from indict.schema.text import decode, one_line

MAX_RESULT_BYTES = 500_000_000

_REMEDY = "Save one with `indict run --json`."
_IDS_LISTED = 5
_Shape = TypeVar("_Shape")


@dataclass(frozen=True)
class Batch:
    # Each task's last line, by its id.
    records: dict[str, dict[str, Any]]
    # How many lines hold no task's result.
    unreadable: int


def read_result(data: bytes, name: str, task_id: str | None = None) -> SavedResult:
    """`name` is for errors. `task_id` picks a line of a batch."""
    return as_result(_pick(_records(decode(data, name).text, name), name, task_id), name)


def read_saved(data: bytes, name: str, task_id: str | None = None) -> dict[str, Any] | Batch:
    """The saved object, of whatever kind, or a whole batch if no task of it is named."""
    text = decode(data, name).text
    records = _records(text, name)
    is_lone_error = "id" in records[0] and records[0].get("status") == "error"
    if task_id is None and (len(records) > 1 or is_lone_error):
        lines = sum(bool(line.strip()) for line in text.split("\n"))
        unreadable = lines - len(records) if len(records) > 1 else 0
        return Batch({str(record["id"]): record for record in records}, unreadable)
    return _pick(records, name, task_id)


def as_review(record: dict[str, Any], name: str) -> Review:
    remedy = "Save one with `indict review --json`."
    return _validated(record, Review, CHANGE_SCHEMA_VERSION, name, "a review", remedy)


def as_verification(record: dict[str, Any], name: str) -> Verification:
    remedy = "Save one with `indict verify --json`."
    record = {"probe_runs": []} | record
    return _validated(record, Verification, CHANGE_SCHEMA_VERSION, name, "a verification", remedy)


def as_result(record: dict[str, Any], name: str) -> SavedResult:
    if record.get("status") == "error":
        reasons = record.get("reasons")
        why = one_line(str(reasons[0]), 200) if isinstance(reasons, list) and reasons else ""
        raise InputError(f"That task in {name} ended in an error, so it has no result. {why}")
    return _validated(record, SavedResult, SCHEMA_VERSION, name, "a result", _REMEDY)


def _validated(
    record: dict[str, Any], shape: type[_Shape], newest: int, name: str, kind: str, remedy: str
) -> _Shape:
    version = record.get("schema_version")
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is not {kind}: it has no valid schema_version. {remedy}")
    if version > newest:
        raise InputError(
            f"{name} has schema_version {version}, and this indict reads up to {newest}. "
            "Upgrade indict to open it."
        )
    try:
        return TypeAdapter(shape).validate_python(record)
    except ValidationError as error:
        first = error.errors()[0]
        field = one_line(".".join(map(str, first["loc"])), 80)
        fault = "is missing" if first["type"] == "missing" else "has the wrong type"
        raise InputError(f"{name} is not {kind}: `{field}` {fault}. {remedy}") from None


def _records(text: str, name: str) -> list[dict[str, Any]]:
    if not text.strip():
        raise InputError(f"{name} is empty. {_REMEDY}")
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if lines := _batch_lines(text):
            return lines
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{name} is not a result: invalid JSON{where}. {_REMEDY}") from None
    if not isinstance(whole, dict):
        raise InputError(f"{name} is not a result: it is not a JSON object. {_REMEDY}")
    return [whole]


def _batch_lines(text: str) -> list[dict[str, Any]]:
    records = []
    for line in text.split("\n"):
        # A batch that is running, or was killed, may end in half a line.
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
            if isinstance(record, dict) and "id" in record and "status" in record:
                records.append(record)
    return records


def _pick(records: list[dict[str, Any]], name: str, task_id: str | None) -> dict[str, Any]:
    if task_id is None and len(records) == 1:
        return records[0]
    # A task that was tried again has its last word further down.
    by_id = {str(record["id"]): record for record in records if "id" in record}
    if task_id in by_id:
        return by_id[task_id]
    if not by_id:
        raise InputError(f"{name} is not a batch's output. Leave out --id.")
    ids = ", ".join(one_line(known, 40) for known in list(by_id)[:_IDS_LISTED])
    ids += f" and {len(by_id) - _IDS_LISTED:,} more" if len(by_id) > _IDS_LISTED else ""
    problem = "holds a batch" if task_id is None else f"has no task {one_line(task_id, 40)!r}"
    raise InputError(f"{name} {problem}. Choose one with --id: {ids}.")
