"""Opening a change: its base, whose tests run first, and the change itself as draft 1."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from indict.fixing.whole_project import project_source
from indict.nodes.drafting.project import draft_of
from indict.nodes.intake import Meanwhile, start_project
from indict.nodes.request import Order
from indict.nodes.request.probes import read_probes
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.start import Start
from indict.nodes.runtime.workspaces import ProjectSource, Workspaces
from indict.schema.errors import InputError
from indict.schema.project import Edit
from indict.schema.result import Draft, Request
from indict.schema.secrets import holds_key
from indict.schema.settings import Plan
from indict.schema.text import counted
from indict.tools.files import read_probe_files
from indict.tools.project.change import Change
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import text_or_none
from indict.tools.project.workspace import LARGEST_EDITED, Workspace


@dataclass(frozen=True)
class Target:
    """What the user named."""

    root: Path
    base: str | None = None
    test_command: str | None = None
    lent: tuple[Path, ...] = ()
    # The user's probes, each by its path in the project or else by its name.
    probes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        root: Path,
        base: str | None,
        command: str | None,
        lent: list[Path],
        probes: Sequence[Path] = (),
    ) -> "Target":
        source, _ = project_source(root, is_fixing=False, lent=lent)
        command = command if command and command.strip() else None
        return cls(source.root, base, command, source.lent, read_probe_files(probes, source.root))


@dataclass(frozen=True)
class Opened:
    start: Start
    # They hold the base, from which every run of the graph on this change starts.
    services: Services
    workspace: Workspace


def with_change(change: Change) -> Workspace:
    return replace(change.base, proposed=change.files, renamed=change.renamed, _originals={})


async def open_run(
    workspace: Workspace,
    target: Target,
    task: str,
    plan: Plan,
    services: Services,
    meanwhile: Meanwhile | None = None,
) -> Opened:
    """Run the base's tests. If the workspace has no change, its base is what is worked on."""
    if target.test_command and holds_key(target.test_command, services.keys):
        raise InputError("The test command holds one of your API keys. Take it out first.")
    source = ProjectSource(target.root, target.lent, is_fixing=not workspace.proposed)
    services = replace(services, workspaces=Workspaces(source, workspace), workspace=workspace)
    request = Request(task=task, language="python", tests=None, system=None, code_before=None)
    order = Order(
        request,
        None,
        False,
        None,
        is_project=True,
        test_command=target.test_command,
        probes=read_probes(dict(target.probes), services.keys),
    )
    start = await start_project(order, plan, services, meanwhile)
    if workspace.proposed:
        start.background["language_is_guess"] = False
        change = await asyncio.to_thread(_as_draft, workspace)
        start = replace(start, drafts=[*start.drafts, change])
    return Opened(start, services, workspace)


def announce_change(change: Change) -> None:
    emit("notice", f"{counted(len(change.files), 'file')} changed since {change.label}.")


def _as_draft(workspace: Workspace) -> Draft:
    def text(data: bytes) -> str:
        return (text_or_none(data) if len(data) <= LARGEST_EDITED else None) or ""

    edits = [
        Edit(path=path, old=None, line=1, new=None if data is None else text(data))
        for path, data in workspace.proposed.items()
    ]
    return draft_of(Editor.of(workspace, edits), "")
