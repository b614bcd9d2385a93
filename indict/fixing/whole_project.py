"""Naming a whole project to work on, from the paths that a user gives."""

from collections.abc import Sequence
from pathlib import Path

from indict.nodes.runtime.workspaces import ProjectSource
from indict.schema.errors import InputError
from indict.tools.files import read_text

_ROOT_MARKS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "package.json", "go.mod", "Cargo.toml"),
    *("pom.xml", "*.sln", "*.slnx", ".git"),
)


def project_source(
    root: Path | None,
    *,
    is_fixing: bool,
    file: Path | None = None,
    lent: Sequence[Path] = (),
    tests: Path | None = None,
) -> tuple[ProjectSource, str | None]:
    """The project, and the text of `tests` if that is a file outside it.

    Without `root`, the project is the nearest one around `file`.
    """
    for path in (root, file, tests, *lent):
        if path is not None and not path.exists():
            raise InputError(f"{path} does not exist.")
    if root is not None and not root.is_dir():
        raise InputError(f"The project {root} is a file; name a folder.")
    root = root.resolve() if root else _root_around((file or Path()).resolve())
    if file and not file.resolve().is_relative_to(root):
        raise InputError(f"{file} is outside the project {root}.")
    text, tests = None, tests and tests.resolve()
    if tests and tests.is_file() and not tests.is_relative_to(root):
        text = read_text(tests).text
        if not text.strip():
            raise InputError(f"{tests} is empty.")
    source = ProjectSource(
        root,
        # A link keeps its own name, by which the project finds it.
        lent=tuple(p.parent.resolve() / p.name if p.is_symlink() else p.resolve() for p in lent),
        is_fixing=is_fixing,
        focus=file.resolve().relative_to(root).as_posix() if file else None,
        tests=None if text else tests,
    )
    return source, text


def _root_around(file: Path) -> Path:
    """The nearest folder above `file` that has a manifest, or that the user is in."""
    here = Path.cwd().resolve()
    for folder in file.parents:
        if folder == Path.home():
            break
        if any(any(folder.glob(mark)) for mark in _ROOT_MARKS) or folder == here:
            return folder
    return file.parent
