"""Trying each part on this machine. A part is `ok` only if it was seen to work."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.messages import HumanMessage

from indict.models.embedded import describe_embedded
from indict.models.source import Ask
from indict.nodes.runtime.services import Services
from indict.schema.errors import ServiceError
from indict.schema.languages import LANGUAGES
from indict.schema.settings import make_plan
from indict.tools.knowledge import cwe_entry
from indict.tools.probes.availability import engine_choices
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.sandbox.backends import image_build_command, probe_backends
from indict.tools.scan import ScanError, scan_code

_KNOWN_FLAW = "import os\ndef show(name):\n    os.system('cat ' + name)\n"


@dataclass(frozen=True)
class Row:
    part: str
    state: Literal["ok", "missing", "untried", "off"]
    detail: str


async def diagnose(
    services: Services, config: SandboxConfig, settings: Mapping[str, Any], ask: bool
) -> list[Row]:
    model = make_plan(settings, {}).model_for("actor")
    return [
        await _model(services, model, ask),
        *await _sandboxes(config),
        *await _languages(services),
        *await _fuzzers(services),
        _scanner(),
        Row("catalogue", "ok" if cwe_entry("CWE-78") else "missing", "MITRE's CWE, offline"),
        _search(services),
    ]


async def _model(services: Services, model: str | None, ask: bool) -> Row:
    config = services.models.config
    if config.is_embedded and not ask:
        return Row("model", "untried", f"{describe_embedded(config.local_model)} (--ask tries it)")
    try:
        endpoint = services.models.find(model)
        detail = f"{endpoint.model} at {endpoint.place}"
        if not ask:
            return Row("model", "untried", f"{detail} (--ask sends it one short request)")
        await services.models.ask([HumanMessage("Say yes.")], Ask(model=model, max_tokens=16))
    except ServiceError as error:
        return Row("model", "missing", str(error))
    return Row("model", "ok", f"{detail}. {endpoint.notice or ''}".strip())


async def _sandboxes(config: SandboxConfig) -> list[Row]:
    rows = []
    for name, problem in (await probe_backends(config)).items():
        part, command = f"sandbox {name}", image_build_command(config)
        if problem is None and name == "e2b" and config.backend != "e2b":
            rows.append(Row(part, "untried", "The key is set; --sandbox e2b tries it."))
        elif problem is None:
            rows.append(Row(part, "ok", "It ran a test program."))
        elif name == "container" and command not in problem:
            rows.append(Row(part, "missing", f"{problem} This builds the image: {command}"))
        else:
            rows.append(Row(part, "missing", problem))
    return rows


async def _languages(services: Services) -> list[Row]:
    found = await asyncio.gather(*map(services.sandbox.abilities, LANGUAGES))
    if all(abilities.sandbox == "none" for abilities in found):
        return [Row("languages", "missing", f"None can run. {found[0].problem}")]
    return [
        Row(
            name, "missing" if abilities.problem else "ok", abilities.problem or abilities.toolchain
        )
        for name, abilities in zip(LANGUAGES, found, strict=True)
    ]


async def _fuzzers(services: Services) -> list[Row]:
    rows = []
    for language, choice in (await engine_choices(services.sandbox)).items():
        part = f"fuzzer {language}"
        if choice.fallback:
            rows.append(Row(part, "missing", f"{choice.fallback} In its place: {choice.engine}."))
        elif choice.was_tried:
            rows.append(Row(part, "ok", choice.engine))
        else:
            rows.append(Row(part, "untried", f"{choice.engine}, which comes with the toolchain"))
    return rows


def _scanner() -> Row:
    try:
        if scan_code(_KNOWN_FLAW, "python"):
            return Row("scanner", "ok", "It found a known flaw.")
    except ScanError as error:
        return Row("scanner", "missing", str(error))
    return Row("scanner", "missing", "It missed a known flaw. Install indict again.")


def _search(services: Services) -> Row:
    if provider := services.search.active:
        return Row("web search", "untried", f"{provider.title()} is set up.")
    return Row("web search", "off", "Set TAVILY_API_KEY, or use --search wikipedia.")
