"""Tells which new files are old ones under another name."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

# git's own threshold.
_LEAST_SHARE = 0.5
# A line that more files hold says little about any of them, and would make the work quadratic.
_MOST_HOLDERS = 20
_MOST_CANDIDATES = 5


def find_renames(gone: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """Each new path with its old one. An empty file is like any other, so it is never paired."""
    renamed: dict[str, str] = {}
    twins: dict[bytes, list[str]] = defaultdict(list)
    for path, data in gone.items():
        twins[data].append(path)
    for keeps_name in (True, False):
        for path, data in added.items():
            if data and path not in renamed:
                fitting = (
                    old for old in twins.get(data, ()) if not keeps_name or _same_name(old, path)
                )
                if twin := next(fitting, None):
                    renamed[path] = twin
                    twins[data].remove(twin)
    taken = set(renamed.values())
    pairs = _similar(
        {path: _lines(data) for path, data in gone.items() if path not in taken},
        {path: data for path, data in added.items() if path not in renamed},
    )
    for _, _, new, old in sorted(pairs):
        if new not in renamed and old not in taken:
            renamed[new] = old
            taken.add(old)
    return dict(sorted(renamed.items()))


def _similar(
    gone: Mapping[str, set[bytes]], added: Mapping[str, bytes]
) -> Iterator[tuple[float, bool, str, str]]:
    """Pairs of a new and an old path, each behind a rank that is lowest for the best."""
    holders: dict[bytes, list[str]] = defaultdict(list)
    for path, lines in gone.items():
        for line in lines:
            holders[line].append(path)
    for new, data in added.items() if holders else ():
        lines, votes = _lines(data), Counter[str]()
        for line in sorted(lines & holders.keys()):
            if len(holders[line]) <= _MOST_HOLDERS:
                votes.update(holders[line])
        for old, _ in votes.most_common(_MOST_CANDIDATES):
            share = _weight(lines & gone[old]) / max(_weight(lines), _weight(gone[old]))
            if share >= _LEAST_SHARE:
                yield -share, not _same_name(old, new), new, old


def _lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data.splitlines()} - {b""}


def _weight(lines: set[bytes]) -> int:
    return sum(map(len, lines))


def _same_name(one: str, other: str) -> bool:
    return posixpath.basename(one) == posixpath.basename(other)
