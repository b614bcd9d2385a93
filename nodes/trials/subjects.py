"""The files of a project that a draft's checks must reach."""

import posixpath
import re
from collections.abc import Collection

from indict.nodes.drafting.files import test_command
from indict.nodes.trials.protocol import SourceFile, Subject
from indict.schema.languages import language_of_path
from indict.schema.result import Draft
from indict.schema.state import State
from indict.tools.project.encoding import text_or_none
from indict.tools.project.overview import shipped_source
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace
from indict.tools.runners import is_runnable_test, is_test_file

_MOST_TEST_FILES = 20


def project_subject(state: State, workspace: Workspace, judged: Tree, draft: Draft) -> Subject:
    """What the draft changes, or for the untouched project what was reviewed."""
    background, base = state["background"], workspace.base
    if draft["edits"]:
        changed = (path for path in draft["files"] if judged.read(path) != workspace.original(path))
        paths = [p for p in changed if not is_test_file(p, judged if p in judged else base)]
    else:
        whole = shipped_source(judged) if background["shown"] == "all" else []
        paths = [background["path"]] if background["path"] else whole
    files = [
        source_file(path, workspace.original(workspace.renamed.get(path, path)), judged.read(path))
        for path in paths
        if path not in workspace.renamed.values()
    ]
    return Subject(files, background["language_is_guess"], _tests_to_pass(state, base))


def source_file(path: str, old: bytes | None, new: bytes | None) -> SourceFile:
    """Traced text is written as UTF-8, so a file in another encoding cannot be traced."""
    before, after = (
        None if data is None else data.decode(errors="surrogateescape") for data in (old, new)
    )
    is_text = not re.search("[\0\udc80-\udcff]", (before or "") + (after or ""))
    return SourceFile(path, language_of_path(path) if is_text else None, before, after, f"{path}:")


def _tests_to_pass(state: State, base: Tree) -> str:
    """The text of the user's tests that fail on the base, which a draft could special-case."""
    project = state["background"]["project"]
    failing = [r["name"] for r in state["drafts"][0]["checks"] if r["outcome"] == "failed"]
    words = {word for name in failing for word in re.findall(r"\w{4,}", name)[-1:]}
    required = project["required"] if project else []
    paths = [path for path in base.paths if is_test_file(path, base)] if words else []
    texts = (text_or_none(base.read(path)) or "" for path in dict.fromkeys([*required, *paths]))
    found = [text for text in texts if not words or any(word in text for word in words)]
    return "\n".join([state["request"]["tests"] or "", *found[:_MOST_TEST_FILES]]).strip()


def parted_by(tests: Collection[str], tree: Tree, state: State) -> tuple[list[str], list[str]]:
    """The project's test files that seem to hold none of `tests`, and the rest. A run will tell."""
    command, names = test_command(state), "\n".join(tests)
    words = {word for name in tests for word in re.findall(r"[Tt]est\w{4,}", name)[-1:]}

    def holds_one(path: str) -> bool:
        stem = posixpath.splitext(posixpath.basename(path))[0]
        if path in names or re.search(rf"\.{re.escape(stem)}\b", names):
            return True
        # Go names a test by its package, and not by its file.
        return path.endswith(".go") and any(w.encode() in (tree.read(path) or b"") for w in words)

    held = {path: holds_one(path) for path in tree.paths if is_runnable_test(tree, command, path)}
    return [path for path in held if not held[path]], [path for path in held if held[path]]
