"""Small bounded reads of a project's tree, which stay quick however many files it has."""

import json
import os
import posixpath
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from itertools import count
from typing import Any

from indict.tools.project.tree import Tree

_LIMIT = 1_000_000


def text_of(tree: Tree, path: str, limit: int = _LIMIT) -> str:
    """A file's text, or nothing if the project has no such file."""
    return (tree.read(path, limit) or b"").decode("utf-8-sig", errors="replace")


def json_of(tree: Tree, path: str) -> dict[str, Any]:
    try:
        return table(json.loads(text_of(tree, path)))
    except (ValueError, RecursionError):
        return {}


def toml_of(tree: Tree, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(tree, path))
    except (ValueError, RecursionError):
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping at `keys` in a manifest, or an empty one if something else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def joined(folder: str, path: str) -> str:
    """`path` as seen from the root, when it is written in `folder`. The root itself is empty."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def beneath(tree: Tree, folder: str) -> Iterator[str]:
    prefix, paths = f"{folder}/" if folder else "", tree.paths
    for index in range(bisect_left(paths, prefix), len(paths)):
        if not paths[index].startswith(prefix):
            return
        yield paths[index]


def is_folder(tree: Tree, path: str) -> bool:
    return next(beneath(tree, path), None) is not None


def nearest_folder(tree: Tree, path: str, manifest: str) -> str | None:
    """The closest folder above `path` that holds `manifest`."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        if joined(path, manifest) in tree:
            return path
    return None


def unused_path(tree: Tree, head: str, tail: str) -> str:
    """`head` and `tail` joined, with a number between them if the project has that path."""
    paths = (f"{head}{'' if number == 1 else f'_{number}'}{tail}" for number in count(1))
    return next(path for path in paths if path not in tree and not is_folder(tree, path))


def ignored_note(tree: Tree, *paths: str) -> str | None:
    """The remedy, if one of `paths` is in the project's folder but ignored, and so in no box."""
    for path in paths:
        is_outside = path.startswith(("/", "..")) or "node_modules/" in path
        if (
            tree.root
            and not is_outside
            and path not in tree.on_disk
            and os.path.isfile(tree.root / path)
        ):
            return f"{path} is ignored by git, so the sandbox lacks it. Lend it with --with {path}."
    return None
