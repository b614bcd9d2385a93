"""Lends node_modules folders, each in its own place."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from indict.tools.sandbox.layout import BOX, Layout, Loan
from indict.tools.sandbox.lending.offer import Offer, with_names

NAME = "node_modules"
# Tools write these anew. The user's own were built from the original, and from their variables.
_LEFT_OUT = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".npmrc")
_MOST_COPIED_BYTES = 50_000_000
_MOST_COPIED_FILES = 5000


def find_node_modules(root: Path, folders: Iterable[str]) -> dict[str, Path]:
    """Those that lie directly in the given folders of a project, by their paths from its root."""
    found = {}
    for folder in sorted(folders):
        if os.path.isdir(path := os.path.join(root, folder, NAME)):
            real = Path(os.path.realpath(path))
            # A link of that name could lead to any of the user's folders.
            if real.name == NAME:
                found[f"{folder}/{NAME}".lstrip("/")] = real
    return found


def lend_node_modules(found: Mapping[str, Path], root: Path | None, place: str) -> Offer:
    """`place` is where `root` lies in the box. Links into the project lead to the draft there."""
    if not found:
        return Offer()
    loans, links, shared = [], {}, []
    for path, source in found.items():
        if root and source != root / path:
            # It lies elsewhere, and is shown as a link.
            inside = source.is_relative_to(root) and source.relative_to(root).as_posix() in found
            links[f"{place}/{path}"] = _in_box(source, root, place) if inside else str(source)
            shared.append(str(source))
            continue
        opened = [name for name in os.listdir(source) if name == ".bin" or name.startswith("@")]
        hidden = [name for name in _LEFT_OUT if os.path.lexists(source / name)]
        loans.append(Loan(str(source), f"{place}/{path}", hidden, opened))
        for name in _entries(source, opened):
            if root and (source / name).is_symlink() and os.path.isabs(os.readlink(source / name)):
                target = Path(os.path.realpath(source / name))
                if target.is_relative_to(root):
                    links[f"{place}/{path}/{name}"] = _in_box(target, root, place)
    bins = [f"{BOX}/{place}/{NAME}/.bin"] if NAME in found else []
    layout = Layout(loans=loans, links=links, readable=shared, path=bins)
    title = f"{NAME} in {len(found)} places" if len(found) > 1 else next(iter(found))
    return Offer(layout, [with_names(title, package_names(found))])


def copy_node_modules(found: Mapping[str, Path], place: str) -> Layout | None:
    """For a box on another machine, which can borrow nothing. None if they are too large."""
    files: dict[str, bytes] = {}
    room = _MOST_COPIED_BYTES
    for path, source in found.items():
        for folder, subfolders, names in os.walk(source):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            for file in (Path(folder, name) for name in names if not name.startswith(".")):
                if file.is_file() and not file.is_symlink():
                    room -= file.stat().st_size
                    if room < 0 or len(files) >= _MOST_COPIED_FILES:
                        return None
                    files[f"{place}/{path}/{file.relative_to(source).as_posix()}"] = (
                        file.read_bytes()
                    )
    return Layout(files=files)


def package_names(found: Mapping[str, Path]) -> list[str]:
    """Those that a package.json asks for come first."""
    installed, declared = set(), set()
    for source in found.values():
        scopes = [name for name in os.listdir(source) if name.startswith("@")]
        installed |= {name for name in _entries(source, scopes) if not name.startswith(".")}
        with suppress(OSError, ValueError, TypeError, AttributeError):
            if (path := source.parent / "package.json").is_file():
                manifest = json.loads(path.read_bytes())
                declared |= {
                    *manifest.get("dependencies", ()),
                    *manifest.get("devDependencies", ()),
                }
    return sorted(installed, key=lambda name: (name not in declared, name))


def _entries(source: Path, opened: list[str]) -> Iterator[str]:
    for name in os.listdir(source):
        if name in opened and (source / name).is_dir():
            yield from (f"{name}/{inner}" for inner in os.listdir(source / name))
        else:
            yield name


def _in_box(path: Path, root: Path, place: str) -> str:
    return f"{BOX}/{place}/{path.relative_to(root).as_posix()}"
