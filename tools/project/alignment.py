"""Lining up two versions of a file's lines."""

from collections.abc import Sequence
from difflib import SequenceMatcher

_MOST_PAIRS = 250_000


def changed_blocks(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """Each run of places in `old` that differs, with the places in `new` that stand for it."""
    blocks, last_old, last_new = [], -1, -1
    for at_new, at_old in [*same_lines(old, new).items(), (len(new), len(old))]:
        if (at_old, at_new) != (last_old + 1, last_new + 1):
            blocks.append((range(last_old + 1, at_old), range(last_new + 1, at_new)))
        last_old, last_new = at_old, at_new
    return blocks


def same_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each place in `new` whose line is kept from `old`, in order, its place there.

    To be quick, difflib passes over common lines, such as a lone brace. A second look at each
    changed block finds those too.
    """
    pairs: dict[int, int] = {}
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            pairs.update(zip(range(new_start, new_end), range(start, end), strict=True))
        elif kind == "replace" and (end - start) * (new_end - new_start) <= _MOST_PAIRS:
            inner = SequenceMatcher(None, old[start:end], new[new_start:new_end], autojunk=False)
            for at, new_at, size in inner.get_matching_blocks():
                pairs.update((new_start + new_at + n, start + at + n) for n in range(size))
    return pairs
