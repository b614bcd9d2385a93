"""Works out what a box must hold to run a project: its files, its draft and its dependencies."""

import os
import re
import stat
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from indict.tools.project.tree import Tree
from indict.tools.sandbox.backends.lent_python import Interpreter
from indict.tools.sandbox.layout import WORK, Layout, ProjectFiles
from indict.tools.sandbox.lending.caches import OFFLINE, lend_caches
from indict.tools.sandbox.lending.named import lend_named
from indict.tools.sandbox.lending.node import find_node_modules, lend_node_modules
from indict.tools.sandbox.lending.offer import Offer
from indict.tools.sandbox.lending.python import PythonLoans


def furnish(
    tree: Tree,
    lender: Interpreter | None,
    foreign: Interpreter | None,
    loans: PythonLoans,
    *,
    can_borrow: bool,
) -> Offer:
    """`lender` has the Python packages, and `foreign` is an image's Python. This blocks."""
    root = tree.root and Path(os.path.realpath(tree.root))
    tree = replace(tree, root=root)
    # The folder keeps its name, by which a root that is a package is imported.
    name = re.sub(r"[^\w.-]", "_", root.name if root else "", flags=re.ASCII) or "project"
    place = f"{WORK}/project/{name}"
    named = lend_named(tree)
    paths = {*tree.on_disk, *tree.changes}
    folders = {"", *named.node_folders}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    node_modules = find_node_modules(root, _outside_node_modules(folders)) if root else {}

    python = loans.offer(tree, place, lender, foreign)
    offer = Offer(OFFLINE | _files(tree, named.paths, place)) | python
    if can_borrow:
        node = lend_node_modules(node_modules, root, place)
        caches = lend_caches(tree, {path.rpartition("/")[2] for path in paths})
        return (
            offer
            | replace(node, layout=_less_deleted(node.layout, tree, place))
            | caches
            | named.offer
        )
    warning = (
        "E2B cannot borrow a virtualenv, node_modules or a package cache from this machine; put "
        "the dependencies in the --e2b-template, or use --sandbox landlock or container."
    )
    return offer | named.offer | Offer(warnings=[warning])


def _outside_node_modules(folders: set[str]) -> list[str]:
    return [folder for folder in folders if "node_modules" not in folder.split("/")]


def _files(tree: Tree, named: list[str], place: str) -> Layout:
    changes = {_direct(tree.root, path): data for path, data in tree.changes.items()}
    files = {f"{place}/{path}": data for path, data in changes.items() if data is not None}
    layout = Layout(project=place, folders=[place], files=files)
    # A file that is not on disk has no mode, so a script is known by its first line.
    modes = {path: 0o755 for path in files if files[path][:2] == b"#!"}
    if tree.root is None:
        return replace(layout, modes=modes)
    for path in changes:
        with suppress(OSError):
            if stat.S_ISREG(mode := os.stat(tree.root / path).st_mode):
                modes[f"{place}/{path}"] = mode & 0o777
    kept = [path for path in {*tree.on_disk, *named} if path not in changes]
    return replace(layout, modes=modes, copied=ProjectFiles(str(tree.root), place, kept))


def _direct(root: Path | None, path: str) -> str:
    """The same file, reached through no link to a folder."""
    if root is None or ".." in path.split("/") or path.startswith("/"):
        return path
    folder, name = os.path.split(path)
    return os.path.relpath(os.path.join(os.path.realpath(root / folder), name), root)


def _less_deleted(layout: Layout, tree: Tree, place: str) -> Layout:
    """A project may track files in a node_modules, and a draft may delete them."""
    deleted = [f"{place}/{path}" for path, data in tree.changes.items() if data is None]
    loans = []
    for loan in layout.loans:
        inner = [
            path.removeprefix(f"{loan.place}/")
            for path in deleted
            if path.startswith(f"{loan.place}/")
        ]
        loans.append(replace(loan, hidden=[*loan.hidden, *inner]))
    return replace(layout, loans=loans)
