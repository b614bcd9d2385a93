"""`build_graph`: the graph with your own model, tools or services."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, tool
from langgraph.types import Checkpointer

from indict.graph.wiring import Graph, compile_graph
from indict.nodes.runtime.services import Services, make_services
from indict.nodes.runtime.workspaces import ProjectSource
from indict.nodes.toolbox.registry import BUILT_IN_TOOLS
from indict.schema.environment import read_environment, snapshot
from indict.schema.errors import InputError
from indict.schema.result import Role


def build_graph(
    *,
    model: BaseChatModel | Mapping[Role, BaseChatModel] | None = None,
    checkpointer: Checkpointer = None,
    tools: Sequence[BaseTool | Callable[..., Any]] = (),
    base_url: str | None = None,
    api_key: str | None = None,
    local_model: str | None = None,
    price: str | None = None,
    sandbox: str | None = None,
    python: str | None = None,
    image: str | None = None,
    e2b_template: str | None = None,
    search: str | None = None,
    project: str | os.PathLike[str] | None = None,
) -> Graph:
    """Compile the graph. What is omitted comes from the environment when a run starts.

    Args:
        model: A chat model for every role, or one for each role that is named.
        checkpointer: Keeps threads, for follow-ups, pauses and resuming.
        tools: More tools for the critics. Each takes the query's text, and its snippet too if it
            has a parameter called `code`. The docstring tells the critics what it is for.
        project: A folder to work on. The result has the diff; the folder is never written.

    The other arguments are the command's options of the same names.
    """
    given = {
        "base_url": base_url,
        "api_key": api_key,
        "local_model": local_model,
        "price": price,
        "sandbox": sandbox,
        "python": python,
        "image": image,
        "e2b_template": e2b_template,
        "search": search,
    }
    source = None if project is None else ProjectSource(Path(project).resolve())
    services = services_from_environment(
        given, models=models_by_role(model), tools=_by_name(tools), project=source
    )
    return compile_graph(services, checkpointer)


def services_from_environment(given: Mapping[str, Any], **parts: Any) -> Callable[[], Services]:
    """Services that are made on first use, and again only when the environment changes."""

    @lru_cache(maxsize=1)
    def services(_environment: object) -> Services:
        return make_services(read_environment(given, os.environ), **parts)

    return lambda: services(snapshot(os.environ))


def models_by_role(model: Any) -> dict[Role, BaseChatModel]:
    roles = get_args(Role)
    if model is None:
        return {}
    models: dict[Role, Any] = (
        dict(model) if isinstance(model, Mapping) else dict.fromkeys(roles, model)
    )
    if unknown := [role for role in models if role not in roles]:
        raise InputError(f"Unknown role {unknown[0]!r}. Use one of: {', '.join(roles)}.")
    if not all(hasattr(one, "ainvoke") for one in models.values()):
        raise InputError('`model` must be a chat model. Give a name as context={"model": ...}.')
    return models


def _by_name(tools: Sequence[BaseTool | Callable[..., Any]]) -> dict[str, BaseTool]:
    named: dict[str, BaseTool] = {}
    for given in tools:
        one = given if isinstance(given, BaseTool) else tool(given)
        name = one.name.lower()
        # `list`, `grep` and `read` were free names before projects, so a user's tool takes them.
        if name in named or any(name == t.name and not t.browses for t in BUILT_IN_TOOLS):
            raise InputError(f"There is already a tool called {name!r}. Rename yours.")
        named[name] = one
    return named
