"""Lends the files and folders that the user names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from indict.tools.project.secret_files import file_holds_secrets
from indict.tools.project.tree import Tree
from indict.tools.sandbox.layout import Layout
from indict.tools.sandbox.lending.node import NAME as NODE_MODULES
from indict.tools.sandbox.lending.offer import Offer, with_names


@dataclass
class Named:
    offer: Offer = field(default_factory=Offer)
    # Files beneath the root. They go into the box as the project's own do, and not as links,
    # since code such as Composer's finds the project from its own real path.
    paths: list[str] = field(default_factory=list)
    # Folders beneath the root that hold a node_modules.
    node_folders: list[str] = field(default_factory=list)


def lend_named(tree: Tree) -> Named:
    named = Named()
    for given in tree.lent:
        path = Path(os.path.realpath(given.parent), given.name)
        real = Path(os.path.realpath(given))
        if not (tree.root and path.is_relative_to(tree.root)):
            named.offer |= Offer(Layout(readable=[str(real)]), [str(path)])
            continue
        inner = path.relative_to(tree.root).as_posix()
        if path.is_symlink() and not real.is_relative_to(tree.root):
            named.offer |= Offer(Layout(readable=[str(real)]))
        left_out: list[str] = []
        if path.name == NODE_MODULES:
            named.node_folders.append(os.path.dirname(inner))
            continue
        if path.is_symlink() or not path.is_dir():
            named.paths.append(inner)
        else:
            for found in _walk(tree.root, path, named.node_folders):
                if found not in tree.on_disk:
                    secret = file_holds_secrets(tree.root / found)
                    (left_out if secret else named.paths).append(found)
        phrase = with_names(f"{inner}, less its secrets", left_out) if left_out else inner
        named.offer |= Offer(phrases=[phrase])
    return named


def _walk(root: Path, top: Path, node_folders: list[str]) -> Iterator[str]:
    for entry in sorted(os.scandir(top), key=lambda entry: entry.name):
        path = entry.path[len(str(root)) + 1 :]
        if entry.name == NODE_MODULES:
            node_folders.append(os.path.dirname(path))
        elif entry.name == ".git" or os.path.exists(f"{entry.path}/pyvenv.cfg"):
            continue
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(root, Path(entry.path), node_folders)
        else:
            yield path
