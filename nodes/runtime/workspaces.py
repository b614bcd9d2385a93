"""Where a run's project comes from, and finding it again at each step."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from indict.schema.errors import InputError
from indict.schema.state import State
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace, open_folder

_MOST_KEPT = 4
_MOST_TEST_BYTES = 20_000_000


@dataclass(frozen=True)
class ProjectSource:
    """A project in a folder. Only the operator can name one."""

    root: Path
    lent: tuple[Path, ...] = ()
    # Whether the project is reviewed as it is, before the actor changes anything.
    is_fixing: bool = False
    # The file under repair, from the root.
    focus: str | None = None
    # The user's tests: a file in the project, or a folder anywhere.
    tests: Path | None = None


class Workspaces:
    """Opens the operator's project, and keeps the last few versions that runs began with."""

    def __init__(self, source: ProjectSource | None = None, fixed: Workspace | None = None) -> None:
        """`fixed` stands in for the folder as it is, such as the folder at an earlier commit."""
        self.source, self._fixed = source, fixed
        self.latest: Workspace | None = None
        self._by_digest: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def open(self) -> Workspace:
        """The operator's project as it is now."""
        if (source := self.source) is None:
            raise InputError("This thread works on a folder. Resume it with build_graph(project=).")
        with self._lock:
            opened = self._fixed or open_folder(source.root, source.lent, self.latest)
            opened = opened.with_files(_outside_tests(source, opened.base))
            kept = self._by_digest.pop(opened.digest, opened)
            self._by_digest = dict([*self._by_digest.items(), (kept.digest, kept)][-_MOST_KEPT:])
            self.latest = kept
            return kept

    def tests_place(self, base: Tree) -> tuple[str | None, bool]:
        """Where the user's tests are in the project, and whether they were brought from outside."""
        if self.source is None or (tests := self.source.tests) is None or base.root is None:
            return None, False
        return _place(tests, base.root, base.on_disk)

    def of_run(self, state: State, may_be_resumed: bool) -> Workspace | None:
        """The base that the run began with. A run that may have been paused looks at it afresh."""
        if (project := state["background"]["project"]) is None:
            return None
        if (files := state.get("sent_files")) is not None:
            workspace = workspace_of_texts(files)
        elif not may_be_resumed and (kept := self._by_digest.get(project["digest"])):
            workspace = kept
        else:
            workspace = self.open()
            if workspace.digest != project["digest"]:
                raise InputError(
                    "The project's files have changed since this run began. "
                    "Restore them to resume it, or start the task again."
                )
        tests = state["request"]["tests"]
        return workspace.with_files({project["required"][-1]: tests.encode()} if tests else {})


def workspace_of_texts(files: Mapping[str, str]) -> Workspace:
    return Workspace(Tree(changes={path: text.encode() for path, text in files.items()}))


def _place(tests: Path, root: Path, paths: frozenset[str]) -> tuple[str, bool]:
    def is_taken(name: str) -> bool:
        return name == "." or name in paths or any(path.startswith(f"{name}/") for path in paths)

    if tests.is_relative_to(root):
        name = tests.relative_to(root).as_posix()
        return name, not is_taken(name)
    return (f"{tests.name}_of_user" if is_taken(tests.name) else tests.name), True


def _outside_tests(source: ProjectSource, base: Tree) -> dict[str, bytes]:
    """The user's tests, where they are not among the project's own files."""
    if source.tests is None or base.root is None:
        return {}
    place, is_outside = _place(source.tests, base.root, base.on_disk)
    if not is_outside:
        return {}
    if source.tests.is_file():
        return {place: source.tests.read_bytes()}
    folder = open_folder(source.tests)
    if sum(stamp.size for stamp in folder.stamps.values()) > _MOST_TEST_BYTES:
        raise InputError(
            f"{source.tests} holds over {_MOST_TEST_BYTES // 10**6} MB. Move it into the project."
        )
    return {os.path.join(place, path): folder.base.read(path) or b"" for path in folder.base.paths}
