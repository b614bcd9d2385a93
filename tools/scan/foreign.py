"""Reads another scanner's findings from SARIF 2.1.0."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypedDict

from indict.schema.evidence import Severity
from indict.schema.text import counted, one_line, printable
from indict.tools.project.tree import Tree
from indict.tools.scan.sarif_log import Component, Message, Region, Result, Rule, Run, read_log
from indict.tools.scan.sarif_places import Address, address_of, place_all

LONGEST_MESSAGE = 500

_LONGEST_NAME = 200
_BY_WORD: dict[str, Severity] = {
    "critical": "high",
    "high": "high",
    "error": "high",
    "medium": "medium",
    "warning": "medium",
    "low": "low",
    "note": "low",
    "none": "low",
}
_GRAVEST_FIRST = ("high", "medium", "low")
_CWE = re.compile(r"\bcwe[-_: ]?0*([1-9][0-9]{0,4})\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([0-9]{1,3})\}")
# CodeQL links words to the result's other locations by number: "[a user's value](1)".
_LINK = re.compile(r"\[((?:\\.|[^\\\[\]]){1,200})\]\([0-9]+\)")


class ForeignFinding(TypedDict):
    tool: str
    rule: str
    # A file of the project, from its root.
    path: str
    line: int
    # "CWE-89", or "" if the scanner names none.
    cwe: str
    severity: Severity
    message: str


def read_sarif(path: Path, tree: Tree, prefix: str = "") -> tuple[list[ForeignFinding], list[str]]:
    """The findings in a log, and a sentence for each that has no place and each run that failed.

    `prefix` leads from the repository's top to the project's root. What the log itself says is no
    finding is left out: a result that is suppressed, passed, does not apply or is gone.
    """
    runs = read_log(path).runs
    prefix = f"{prefix.strip('/')}/".lstrip("/")
    notes = [] if runs else [f"{_bounded(path.name)} holds no run, so nothing was scanned."]
    found: dict[tuple[object, ...], ForeignFinding] = {}
    last_line = cache(lambda file: len((tree.read(file) or b"").splitlines()) + 1)
    for run in runs:
        reader = _Reader(run)
        notes += reader.failures()
        for one in reader.findings(tree, prefix, last_line):
            if isinstance(one, str):
                notes.append(one)
                continue
            key = (one["tool"], one["rule"], one["path"], one["line"], one["message"])
            found[key] = min(found.get(key, one), one, key=_gravity)
    return list(found.values()), list(dict.fromkeys(notes))


class _Reader:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._tool = _bounded(run.tool.driver.name) or "The scanner"
        self._components = [run.tool.driver, *run.tool.extensions]

    def failures(self) -> Iterator[str]:
        for invocation in self._run.invocations:
            errors = [
                _bounded(note.message.text if note.message else "")
                for note in invocation.tool_execution_notifications
                + invocation.tool_configuration_notifications
                if note.level == "error"
            ]
            cause = f": {errors[0].rstrip('.')}." if errors and errors[0] else "."
            if not invocation.execution_successful:
                yield f"{self._tool} says that its run failed, so findings may be missing{cause}"
            elif errors:
                count = counted(len(errors), "error")
                yield f"{self._tool} met {count}, so findings may be missing{cause}"
        if self._run.results is None and all(i.execution_successful for i in self._run.invocations):
            yield f"{self._tool} gave no list of results, so its run may have failed."

    def findings(
        self, tree: Tree, prefix: str, last_line: Callable[[str], int]
    ) -> Iterator[ForeignFinding | str]:
        """Each result as a finding, or as a sentence that says why it has no place."""
        results = [(one, list(self._places(one))) for one in self._run.results or ()]
        files = place_all((at for _, places in results for at, _ in places), tree, prefix)
        for number, (result, places) in enumerate(results, 1):
            if not _stands(result):
                continue
            component, rule = self._rule_of(result)
            name = _bounded(_rule_id(result) or rule.id) or "unnamed"
            what = f"{self._tool}'s finding `{name}`"
            if not places:
                yield f"{what} (result {number}) names no file."
                continue
            address, region = next((one for one in places if one[0] in files), places[0])
            if address not in files:
                at = _bounded(address.uri) + (f":{region.start_line}" if region.start_line else "")
                yield f"{what} is at {at}, which is not a file of the project."
                continue
            file = files[address]
            line = _line(region, tree, file)
            if line > last_line(file):
                yield f"{what} is at {_bounded(f'{file}:{line}')}, past the file's end. Scan again."
                continue
            yield ForeignFinding(
                tool=self._tool,
                rule=name,
                path=file,
                line=line,
                cwe=_cwe(result, rule),
                severity=_severity(result, rule, is_ours=self._tool == "indict"),
                message=_message(result, rule, component) or name,
            )

    def _places(self, result: Result) -> Iterator[tuple[Address, Region]]:
        physical = [one.physical_location for one in result.locations if one.physical_location]
        named = [(one.artifact_location, one.region) for one in physical]
        for location, region in named or [(result.analysis_target, None)]:
            if location and (address := address_of(location, self._run)):
                yield address, region or Region()

    def _rule_of(self, result: Result) -> tuple[Component, Rule]:
        component, name = self._component_of(result), _rule_id(result)
        index = max(result.rule_index, result.rule.index if result.rule else -1)
        if 0 <= index < len(component.rules):
            rule = component.rules[index]
            # Merging logs can leave an index that points at another rule.
            if not name or f"{name}/".startswith(f"{rule.id}/"):
                return component, rule
        known = self._rules.get(name) or self._rules.get(name.rpartition("/")[0])
        return known or (component, Rule())

    def _component_of(self, result: Result) -> Component:
        tool = self._run.tool
        if not (named := result.rule and result.rule.tool_component):
            return tool.driver
        if 0 <= named.index < len(tool.extensions):
            return tool.extensions[named.index]
        for one in self._components:
            if (named.guid and one.guid == named.guid) or (named.name and one.name == named.name):
                return one
        return tool.driver

    @cached_property
    def _rules(self) -> dict[str, tuple[Component, Rule]]:
        owners = reversed(self._components)
        return {rule.id: (owner, rule) for owner in owners for rule in owner.rules if rule.id}


def _stands(result: Result) -> bool:
    is_suppressed = {one.status for one in result.suppressions} == {"accepted"}
    is_fine = result.kind in ("pass", "notApplicable") or result.baseline_state == "absent"
    return not (is_suppressed or is_fine)


def _rule_id(result: Result) -> str:
    return result.rule_id or (result.rule.id if result.rule else "")


def _line(region: Region, tree: Tree, file: str) -> int:
    """A result for a whole file is put on its first line."""
    if region.start_line > 0 or max(region.char_offset, region.byte_offset) <= 0:
        return max(region.start_line, 1)
    data = tree.read(file) or b""
    if region.char_offset > 0:
        return data.decode(errors="replace")[: region.char_offset].count("\n") + 1
    return data[: region.byte_offset].count(b"\n") + 1


def _cwe(result: Result, rule: Rule) -> str:
    related = [one.target for one in rule.relationships if "disjoint" not in one.kinds]
    labels = [*_labels(result.properties), *_labels(rule.properties)]
    for taxon in [*result.taxa, *related]:
        labels.append(f"{taxon.tool_component.name if taxon.tool_component else ''}-{taxon.id}")
    return next((f"CWE-{found[1]}" for label in labels if (found := _CWE.search(label))), "")


def _labels(properties: dict[str, Any]) -> Iterator[str]:
    for key, lead in (("cwe", "CWE-"), ("tags", "")):
        value = properties.get(key)
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, str | int):
                yield f"{lead}{one}"


def _severity(result: Result, rule: Rule, *, is_ours: bool) -> Severity:
    # In our own logs, a rule's score is that of its gravest finding, and the level is exact.
    for properties in (result.properties, {} if is_ours else rule.properties):
        score = str(properties.get("security-severity", "")).strip().lower()
        if score in _BY_WORD:
            return _BY_WORD[score]
        # GitHub's bands, in which 0 means that there is no score.
        if re.fullmatch(r"[0-9]+(\.[0-9]*)?", score) and (number := float(score)):
            return "high" if number >= 7 else "medium" if number >= 4 else "low"
    default = rule.default_configuration.level if rule.default_configuration else None
    return _BY_WORD[result.level or (default or "warning" if result.kind == "fail" else "none")]


def _gravity(finding: ForeignFinding) -> int:
    return _GRAVEST_FIRST.index(finding["severity"])


def _message(result: Result, rule: Rule, component: Component) -> str:
    own = result.message or Message()
    named = rule.message_strings.get(own.id) or component.global_message_strings.get(own.id)
    sources = filter(None, (own, named, rule.short_description))
    text = next(filter(None, (one.text or one.markdown for one in sources)), "")

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        index = int(found[1])
        return own.arguments[index][:LONGEST_MESSAGE] if index < len(own.arguments) else found[0]

    text = _PLACEHOLDER.sub(filled, one_line(text, 4 * LONGEST_MESSAGE))
    return _bounded(_LINK.sub(r"\1", text), LONGEST_MESSAGE)


def _bounded(text: str, limit: int = _LONGEST_NAME) -> str:
    return one_line(printable(one_line(text, limit)), limit)
