"""Publishing the tools on stdio. While it serves, the SDK points stray output at stderr."""

import functools
import inspect
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from indict.mcp_server.changes import ChangeTools
from indict.mcp_server.interruption import interruptible_stdin
from indict.mcp_server.tools import Tools
from indict.schema.errors import InputError, ServiceError
from indict.schema.text import printable

_INSTRUCTIONS = """\
indict writes, repairs, scans and reviews code. generate, fix and verify return a status:
- verified: it ran in a sandbox, the checks passed and any critics approve. Flaws may remain.
- unverified: nothing stands against it, but proof is missing.
- needs_review: a check fails, or a finding or an objection stands.
- refused: the request is harmful, and there is no code.
Tell the user the status and its reasons, and call only verified code tested."""

_Tool = Callable[..., Awaitable[Any]]


def serve(tools: Tools) -> None:
    # The SDK would otherwise turn on every library's log, with each request's URL in it.
    server = MCPServer(
        "indict", instructions=_INSTRUCTIONS, version=version("indict"), log_level=None
    )
    changes = ChangeTools(tools.services, tools.settings)
    published: list[tuple[_Tool, str, bool]] = [
        (tools.generate, "Write reviewed and tested code", True),
        (tools.fix, "Review and repair code", True),
        (tools.scan, "Scan code for weaknesses", False),
        (changes.verify, "Prove a change by its tests", False),
        (changes.review, "Review a change", True),
    ]
    for tool, title, calls_out in published:
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=calls_out)
        server.add_tool(
            _explaining(tool), title=title, description=inspect.getdoc(tool), annotations=hints
        )
    with interruptible_stdin():
        server.run()


def _explaining(tool: _Tool) -> _Tool:
    """The SDK hides the message of any exception but a ToolError."""

    @functools.wraps(tool)
    async def explained(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except (InputError, ServiceError) as error:
            raise ToolError(printable(" ".join(str(error).split()))) from None

    return explained
