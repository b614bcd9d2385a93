"""Services: what the nodes work with. They come from the operator, never from a remote caller."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from indict.models.source import ModelConfig, ModelSource
from indict.nodes.runtime.shared_runs import SharedRuns
from indict.nodes.runtime.start import Start
from indict.nodes.runtime.workspaces import ProjectSource, Workspaces
from indict.schema.environment import Environment
from indict.schema.limits import Limits
from indict.schema.result import Role
from indict.schema.state import SandboxInfo
from indict.tools.knowledge import SearchConfig
from indict.tools.project.workspace import Workspace
from indict.tools.sandbox import Project, Sandbox
from indict.tools.sandbox.backend import SandboxConfig

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool


@dataclass(frozen=True)
class Services:
    models: ModelSource
    sandbox: Sandbox
    search: SearchConfig
    # They apply to runs on a server.
    limits: Limits
    tools: Mapping[str, BaseTool] = field(default_factory=dict)
    # Every key that we know of, so that none is ever repeated.
    keys: tuple[str, ...] = field(default=(), repr=False)
    is_served: bool = False
    # The path of the file that `fix FILE` repairs by itself, outside any project.
    fixed_file: str | None = None
    workspaces: Workspaces = field(default_factory=Workspaces)
    # The base of the run in hand, if it works on a project.
    workspace: Workspace | None = None
    # Set where many runs share one opening, as the parts of a review do. Intake then takes it.
    start: Start | None = None
    # Set where a project's runs may begin before they are known to be needed.
    shared_runs: SharedRuns | None = None

    async def sandbox_info(self, language: str) -> tuple[str, SandboxInfo]:
        """The sandbox's name and what it offers. A run asks once, to keep its prompts stable."""
        found = await self.sandbox.abilities(language)
        return found.sandbox, SandboxInfo(
            problem=found.problem,
            toolchain=found.toolchain,
            packages=list(found.packages),
            check_guide=found.check_guide,
        )


def make_services(
    environment: Environment,
    *,
    models: Mapping[Role, BaseChatModel] | None = None,
    tools: Mapping[str, BaseTool] | None = None,
    project: Project | ProjectSource | None = None,
    is_served: bool = False,
) -> Services:
    """`project` is the files around a single draft, or else a whole project."""
    around = project if isinstance(project, Project) else None
    model_config = environment.model_dump(include=set(ModelConfig.__dataclass_fields__))
    return Services(
        models=ModelSource(ModelConfig(**model_config), models),
        sandbox=Sandbox(SandboxConfig(**environment.sandbox_fields), around),
        search=SearchConfig(
            environment.search,
            environment.tavily_api_key,
            environment.tavily_url,
            environment.wikipedia_url,
            environment.search_timeout,
            environment.wikipedia_contact,
        ),
        limits=Limits(
            environment.ceilings,
            frozenset(environment.allowed_models.replace(",", " ").split()),
            environment.allow_ungated,
            environment.max_files_bytes,
        ),
        tools=tools or {},
        keys=tuple(key for name, key in environment if name.endswith("_key") and key),
        is_served=is_served,
        fixed_file=around.draft_path if around else None,
        workspaces=Workspaces(project if isinstance(project, ProjectSource) else None),
    )
