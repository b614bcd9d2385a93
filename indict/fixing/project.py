"""What `--with` brings into the sandbox: files that are copied, and node_modules that are lent."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from indict.schema.errors import InputError
from indict.tools.files import read_bytes
from indict.tools.project.secret_files import HEAD_BYTES, holds_secrets
from indict.tools.sandbox import Project
from indict.tools.sandbox.lending.node import NAME as NODE_MODULES
from indict.tools.sandbox.lending.node import find_node_modules

_MOST_BYTES = 50_000_000
_MOST_FILES = 5000
_BUILT = frozenset({"__pycache__", "target"})
_ROOT_MARKERS = ("go.mod", "Cargo.toml", "package.json", "pom.xml", ".git")


def gather_project(
    file: Path, included: Sequence[Path], tests: Path | None = None, tests_text: str = ""
) -> Project:
    """The files around `file`, whose place each draft takes."""
    included = _existing(included)
    file, tests = _absolute(file), tests and _absolute(tests)
    root = _root([file, *included], tests_text) if included else file.parent
    tests_path = tests.relative_to(root) if included and tests and root in tests.parents else None
    return replace(
        _gather(root, included, named={file, tests, *included}),
        draft_path=file.relative_to(root).as_posix(),
        tests_path=tests_path.as_posix() if tests_path else None,
    )


def lend_only(included: Sequence[Path]) -> Project:
    """The files around a new draft, which lies at their root under its language's usual name."""
    included = _existing(included)
    packages = [path for path in included if path.name == NODE_MODULES]
    others = [path for path in included if path.name != NODE_MODULES]
    root = _root(others, "") if others else Path.cwd()
    # `--with data` must stay data/, as it is from where the user stands.
    if root.is_relative_to(Path.cwd()) and not _is_marked(root):
        root = Path.cwd()
    inside = [path for path in included if path.is_relative_to(root)]
    project = _gather(root, inside, named={*included})
    if not packages or NODE_MODULES in project.node_modules:
        return project
    # Wherever it comes from, the draft must find it.
    return replace(
        project, node_modules={**project.node_modules, NODE_MODULES: packages[0].resolve()}
    )


def _gather(root: Path, included: Sequence[Path], named: set[Path | None]) -> Project:
    paths: dict[Path, None] = {}
    node_folders, size = set(), 0
    for path in (found for top in included for found in _walk(top)):
        if path.name == NODE_MODULES and path.is_dir():
            node_folders.add(os.path.dirname(path.relative_to(root).as_posix()))
        elif path not in paths:
            paths[path] = None
            size += path.stat().st_size
            if size > _MOST_BYTES or len(paths) > _MOST_FILES:
                raise InputError(
                    f"--with covers more than {_MOST_BYTES // 10**6} MB or {_MOST_FILES:,} files. "
                    "Name only the folders that the tests need."
                )
    files = {path.relative_to(root).as_posix(): read_bytes(path, _MOST_BYTES) for path in paths}
    secrets = [
        path
        for path in files
        if root / path not in named and holds_secrets(path, files[path][:HEAD_BYTES])
    ]
    left_out = sorted({*secrets} - _tracked(root) if secrets else ())
    return Project(
        draft_path=None,
        files={path: data for path, data in files.items() if path not in left_out},
        root=root,
        node_modules=find_node_modules(root, node_folders),
        left_out=tuple(left_out),
    )


def _existing(included: Sequence[Path]) -> list[Path]:
    for path in included:
        if not path.exists():
            raise InputError(f"--with names {path}, which does not exist.")
    return [_absolute(path) for path in included]


def _absolute(path: Path) -> Path:
    """A link to a file or to node_modules keeps its own name and place, by which others find it."""
    is_folder = path.is_dir() and path.name != NODE_MODULES
    return path.resolve() if is_folder else path.parent.resolve() / path.name


def _root(paths: Sequence[Path], tests_text: str) -> Path:
    """The folder that imports start from: `--with .` names it, and `--with app` a part of it."""
    folders = [
        path if path.is_dir() and path.name != NODE_MODULES else path.parent for path in paths
    ]
    root = Path(os.path.commonpath(folders))

    def is_imported(folder: Path) -> bool:
        if _is_marked(folder):
            # A Python package cannot be imported from inside, whatever else it holds.
            return paths[0].suffix == ".py" and (folder / "__init__.py").exists()
        name = re.escape(folder.name)
        by_name = re.search(rf"\b(?:from|import) {name}\b|['\"./]{name}/", tests_text)
        has_namesake = (folder / folder.name).is_dir() or any(folder.glob(f"{folder.name}.*"))
        return (folder / "__init__.py").exists() or bool(by_name and not has_namesake)

    while root != root.parent and is_imported(root):
        root = root.parent
    return root


def _is_marked(folder: Path) -> bool:
    return any((folder / name).exists() for name in _ROOT_MARKERS)


def _walk(top: Path) -> Iterator[Path]:
    """Files and node_modules folders.

    Hidden files hold secrets (.env, .git), and a link may lead anywhere: both are left out.
    """
    if top.is_file() or top.name == NODE_MODULES:
        yield top
        return
    for folder, subfolders, names in os.walk(top):
        if NODE_MODULES in subfolders:
            subfolders.remove(NODE_MODULES)
            yield Path(folder, NODE_MODULES)
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".")
            and name not in _BUILT
            and not Path(folder, name, "pyvenv.cfg").exists()
        )
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _tracked(root: Path) -> set[str]:
    """A key that is committed is a test's fixture, and as public as the code beside it."""
    # A repository's own settings can name a program to run as its file monitor.
    argv = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z"]
    try:
        listing = subprocess.run(argv, cwd=root, capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return set()
    return set(os.fsdecode(listing.stdout).split("\0"))
