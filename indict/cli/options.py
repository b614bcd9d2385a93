"""The options that every command that calls a model shares."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from indict.schema.languages import parse_language

if TYPE_CHECKING:
    from indict.nodes.runtime.services import Services
    from indict.nodes.runtime.workspaces import ProjectSource
    from indict.tools.sandbox import Project
    from indict.tools.sandbox.backend import SandboxConfig


@dataclass(frozen=True)
class ModelOptions:
    """An option left at None takes INDICT_<NAME>, and then its default."""

    model: Annotated[str | None, Option(help="The model for every role.")] = None
    actor_model: Annotated[str | None, Option(help="The model that writes the code.")] = None
    safety_model: Annotated[str | None, Option(help="The safety critic's model.")] = None
    helpfulness_model: Annotated[str | None, Option(help="The other critic's model.")] = None
    summarizer_model: Annotated[str | None, Option(help="The summarizer's model.")] = None
    base_url: Annotated[str | None, Option(help="An OpenAI-compatible endpoint.")] = None
    local_model: Annotated[
        str | None, Option(help="A GGUF file or Hugging Face repository to run here.")
    ] = None
    temperature: Annotated[float | None, Option(help="Not sent unless given.")] = None
    seed: Annotated[int | None, Option(help="Not sent unless given.")] = None
    max_tokens: Annotated[int | None, Option(help="Most tokens in one reply.")] = None
    request_timeout: Annotated[float | None, Option(help="Seconds for a request (180).")] = None
    price: Annotated[
        str | None, Option(help="Dollars for a million tokens, as INPUT/OUTPUT/CACHED.")
    ] = None

    language: Annotated[
        str | None, Option(help="Inferred when omitted; text for prose.", envvar="INDICT_LANGUAGE")
    ] = None
    system: Annotated[
        str | None, Option(help="A system prompt for the actor.", envvar="INDICT_SYSTEM")
    ] = None

    preset: Annotated[str | None, Option(help="guarded (default), lean or paper.")] = None
    rounds: Annotated[int | None, Option(help="Most review rounds (3; paper 5).")] = None
    dialogue_rounds: Annotated[int | None, Option(help="Most exchanges a phase (2).")] = None
    token_budget: Annotated[int | None, Option(help="Tokens for a whole run (500,000).")] = None
    max_cost: Annotated[
        float | None, Option(help="US dollars for a whole run; in a batch, for each task.")
    ] = None
    time_budget: Annotated[float | None, Option(help="Seconds for a whole run (3,600).")] = None
    tool_budget: Annotated[int | None, Option(help="Queries for a run (12; project 60).")] = None

    sandbox: Annotated[str | None, Option(help="auto, landlock, container, e2b or none.")] = None
    timeout: Annotated[float | None, Option(help="Seconds that code may run (10).")] = None
    test_timeout: Annotated[
        float | None, Option(help="Seconds for one run of a project's tests (600).")
    ] = None
    fuzz_seconds: Annotated[float | None, Option(help="Seconds to fuzz a probe (5).")] = None
    python: Annotated[str | None, Option(help="The Python whose packages are lent.")] = None
    image: Annotated[str | None, Option(help="The container sandbox's image.")] = None
    e2b_template: Annotated[str | None, Option(help="The E2B sandbox's template.")] = None
    search: Annotated[str | None, Option(help="auto, tavily, wikipedia or none.")] = None

    critics: Annotated[str | None, Option(help="Ablation: both, safety or helpfulness.")] = None
    phases: Annotated[str | None, Option(help="Ablation: both, preemptive or post_hoc.")] = None
    tools: Annotated[bool | None, Option(help="Ablation: queries and the scanner.")] = None
    summarizer: Annotated[bool | None, Option(help="Ablation: the summarizer.")] = None
    critics_talk: Annotated[bool | None, Option(help="Ablation: critics hear each other.")] = None

    json: Annotated[bool, Option("--json", help="Print JSON.", envvar="INDICT_JSON")] = False
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Show no progress.", envvar="INDICT_QUIET")
    ] = False

    def settings(self) -> dict[str, Any]:
        """The settings that flags and variables choose, validated: the graph's context."""
        from indict.schema.settings import Settings, chosen_settings

        if self.language:
            parse_language(self.language)
        given = {k: v for k, v in asdict(self).items() if k in Settings.model_fields}
        return chosen_settings(given, os.environ)

    def services(self, project: "Project | ProjectSource | None" = None) -> "Services":
        from indict.nodes.runtime.services import make_services
        from indict.schema.environment import Environment, read_environment

        given = {k: v for k, v in asdict(self).items() if k in Environment.model_fields}
        return make_services(read_environment(given, os.environ), project=project)


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` a flag for each field of ModelOptions, gathered into its `options`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
    shared = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type
        )
        for field in fields(ModelOptions)
    ]

    @functools.wraps(command)
    def gathering(**arguments: Any) -> None:
        options = ModelOptions(**{p.name: arguments.pop(p.name) for p in shared})
        command(options=options, **arguments)

    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in own] + shared
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathering


def sandbox_config(
    sandbox: str | None, python: str | None, image: str | None, e2b_template: str | None
) -> "SandboxConfig":
    from indict.schema.environment import read_environment
    from indict.tools.sandbox.backend import SandboxConfig

    given = {"sandbox": sandbox, "python": python, "image": image, "e2b_template": e2b_template}
    return SandboxConfig(**read_environment(given, os.environ).sandbox_fields)
