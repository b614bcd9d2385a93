"""Running drafts and checks in the sandbox: a file by our harness, a project by its own runner."""

from indict.nodes.runtime.services import Services
from indict.nodes.trials.project import ProjectTrials
from indict.nodes.trials.protocol import Trials
from indict.nodes.trials.single_file import FileTrials
from indict.schema.state import State

__all__ = ["Trials", "trials_for"]


def trials_for(state: State, services: Services) -> Trials:
    if services.workspace:
        return ProjectTrials(state, services, services.workspace)
    return FileTrials(state, services)
