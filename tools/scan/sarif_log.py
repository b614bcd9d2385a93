"""The parts of a SARIF 2.1.0 log that are read, and their types. The rest is let be."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from indict.schema.errors import InputError
from indict.schema.text import one_line, printable

LARGEST_LOG = 100_000_000

Level = Literal["error", "warning", "note", "none"]

_REMEDY = "Have the scanner write SARIF 2.1.0 to a file, as `semgrep --sarif -o FILE` does."


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, alias_generator=to_camel, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        """Many scanners write null for what they mean to leave out."""
        if isinstance(data, dict) and None in data.values():
            return {key: value for key, value in data.items() if value is not None}
        return data


class Message(_Part):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: list[str] = []


class ArtifactLocation(_Part):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Artifact(_Part):
    location: ArtifactLocation | None = None


class Region(_Part):
    start_line: int = 0
    char_offset: int = -1
    byte_offset: int = -1


class PhysicalLocation(_Part):
    artifact_location: ArtifactLocation | None = None
    region: Region | None = None


class Location(_Part):
    physical_location: PhysicalLocation | None = None


class ComponentReference(_Part):
    name: str = ""
    guid: str = ""
    index: int = -1


class Reference(_Part):
    """Names a rule, or an entry of a taxonomy such as CWE."""

    id: str = ""
    index: int = -1
    tool_component: ComponentReference | None = None


class Relationship(_Part):
    target: Reference
    kinds: list[str] = []


class Configuration(_Part):
    level: Level | None = None


class Rule(_Part):
    id: str = ""
    short_description: Message | None = None
    message_strings: dict[str, Message] = {}
    default_configuration: Configuration | None = None
    relationships: list[Relationship] = []
    properties: dict[str, Any] = {}


class Component(_Part):
    name: str = ""
    guid: str = ""
    rules: list[Rule] = []
    global_message_strings: dict[str, Message] = {}


class Tool(_Part):
    driver: Component
    extensions: list[Component] = []


class Suppression(_Part):
    status: Literal["accepted", "underReview", "rejected"] = "accepted"


class Result(_Part):
    rule_id: str = ""
    rule_index: int = -1
    rule: Reference | None = None
    kind: Literal["fail", "open", "review", "informational", "pass", "notApplicable"] = "fail"
    level: Level | None = None
    baseline_state: Literal["new", "unchanged", "updated", "absent"] = "new"
    message: Message | None = None
    locations: list[Location] = []
    analysis_target: ArtifactLocation | None = None
    suppressions: list[Suppression] = []
    taxa: list[Reference] = []
    properties: dict[str, Any] = {}


class Notification(_Part):
    level: Level = "warning"
    message: Message | None = None


class Invocation(_Part):
    execution_successful: bool = True
    tool_execution_notifications: list[Notification] = []
    tool_configuration_notifications: list[Notification] = []


class Run(_Part):
    tool: Tool
    # An empty list says that nothing was found. No list says that the scan gave no answer.
    results: list[Result] | None = None
    invocations: list[Invocation] = []
    artifacts: list[Artifact] = []
    original_uri_base_ids: dict[str, ArtifactLocation] = {}


class Log(_Part):
    runs: list[Run] = []


def read_log(path: Path) -> Log:
    name = printable(one_line(str(path), 300))
    data = _json_in(path, name)
    if not isinstance(data, dict) or "runs" not in data:
        raise InputError(f"{name} is JSON, but not SARIF: it has no `runs`. {_REMEDY}")
    if not str(version := data.get("version", "2.1.0")).startswith("2.1"):
        shown = printable(one_line(str(version), 20))
        raise InputError(f"{name} gives its SARIF version as `{shown}`. {_REMEDY}")
    try:
        return Log.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = printable(one_line(".".join(map(str, first["loc"])), 200))
        what = "input should be an object" if first["type"] == "model_type" else first["msg"]
        what = what[0].lower() + what[1:]
        raise InputError(f"{name} is not valid SARIF at {where}: {what}. {_REMEDY}") from None


def _json_in(path: Path, name: str) -> object:
    if path.is_dir():
        raise InputError(f"{name} is a folder. Name the SARIF file in it.")
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_LOG + 1)
    except OSError as error:
        raise InputError(f"{name} cannot be read ({error.strerror}). Name a SARIF file.") from None
    if len(data) > LARGEST_LOG:
        raise InputError(
            f"{name} is over {LARGEST_LOG // 10**6} MB, which is the limit. "
            "Scan fewer files, or with fewer rules."
        )
    if not data.strip():
        raise InputError(f"{name} is empty, so the scan may have failed. {_REMEDY}")
    try:
        # A stray byte in a quoted line of code should not cost the whole report.
        return json.loads(data.decode(json.detect_encoding(data), errors="replace"))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not JSON at line {error.lineno}. {_REMEDY}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} has a number or a nesting beyond reason. {_REMEDY}") from None
