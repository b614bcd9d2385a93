"""Finds the file of the project that another scanner's address stands for."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from indict.tools.project.tree import Tree
from indict.tools.scan.sarif_log import ArtifactLocation, Run

_FILE_SCHEME = re.compile(r"file:(//[^/]*(?=/)|//)?", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|file:", re.IGNORECASE)
_REMOTE = re.compile(r"[A-Za-z][\w+.-]+://")
_DEPENDENCIES = frozenset({"site-packages", "dist-packages", "node_modules"})
_LONGEST = 4096
_MOST_BASES = 20


class Address(NamedTuple):
    uri: str
    # The folder that the log says the scan started from, if it says so.
    start: str = ""


def address_of(location: ArtifactLocation, run: Run) -> Address | None:
    """A location with its artifact looked up, and its bases put before it."""
    if not location.uri and 0 <= location.index < len(run.artifacts):
        location = run.artifacts[location.index].location or location
    uri, base_id, start = location.uri, location.uri_base_id, ""
    if not uri:
        return None
    for _ in range(_MOST_BASES):
        base = run.original_uri_base_ids.get(base_id)
        if base is None or _ABSOLUTE.match(uri) or len(uri) > _LONGEST:
            break
        start = posixpath.join(base.uri, start)
        uri, base_id = posixpath.join(base.uri, uri), base.uri_base_id
    return Address(uri, start)


def place_all(addresses: Iterable[Address], tree: Tree, prefix: str) -> dict[Address, str]:
    """The project's file for each of one run's addresses that has one.

    A run saw the project in one folder, which is taken to be the one that explains most of its
    addresses. Matching each by its ending alone would put `other/app.py` on `app.py`.
    """
    readings = {address: dict(_readings(address, tree, prefix)) for address in set(addresses)}
    placed: dict[Address, str] = {}
    for is_absolute in (True, False):
        group = {
            a: one for a, one in readings.items() if bool(_ABSOLUTE.match(a.uri)) == is_absolute
        }
        votes = Counter(folder for one in group.values() for folder in one)
        if votes:
            best = min(votes, key=lambda f: (-votes[f], not f.endswith(prefix), len(f), f))
            placed |= {address: one[best] for address, one in group.items() if best in one}
    return placed


def _readings(address: Address, tree: Tree, prefix: str) -> Iterator[tuple[str, str]]:
    """Each way to split an address into the project's folder and one of its files."""
    uri, start = (_FILE_SCHEME.sub("", x, 1) if _FILE_SCHEME.match(x) else x for x in address)
    if len(uri) > _LONGEST or _REMOTE.match(uri):
        return
    root = f"{tree.root.as_posix()}/" if tree.root else f"/{prefix}"
    decoded = unquote(uri, errors="surrogateescape")
    # Not every scanner encodes its paths, or turns Windows' separators. The last reading wins.
    for spelling in dict.fromkeys([decoded.replace("\\", "/"), uri, decoded]):
        path = posixpath.normpath(spelling)
        if tree.root and path.startswith("../"):
            if (path := posixpath.normpath(root + path)).startswith(root):
                yield from [("", inner)] if (inner := path.removeprefix(root)) in tree else []
            continue
        for cut in [0, *(slash.end() for slash in re.finditer("/", path))]:
            folder = path[:cut]
            if path[cut:] not in tree:
                continue
            if not _ABSOLUTE.match(path):
                fits = root.endswith(f"/{folder}") or f"/{prefix}".endswith(f"/{folder}")
            elif tree.root and path.startswith(root.removesuffix(prefix)):
                fits = folder == root
            elif start:
                fits = f"{unquote(start).replace(chr(92), '/')}{prefix}".startswith(folder)
            else:
                fits = _DEPENDENCIES.isdisjoint(folder.split("/"))
            if fits:
                yield folder, path[cut:]
