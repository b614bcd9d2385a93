"""What one kind of dependency adds to a box, and the words for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from indict.tools.sandbox.layout import Layout

_NAMED = 8


@dataclass(frozen=True)
class Offer:
    layout: Layout = field(default_factory=Layout)
    # Such as "Go's module cache".
    phrases: Sequence[str] = ()
    # What cannot work, with the remedy. It is told when a command fails.
    warnings: Sequence[str] = ()

    def __or__(self, other: "Offer") -> "Offer":
        return Offer(
            self.layout | other.layout,
            [*self.phrases, *other.phrases],
            [*self.warnings, *other.warnings],
        )


def with_names(title: str, names: Iterable[str]) -> str:
    """Such as "node_modules (mocha, supertest, and 212 more)"."""
    unique = list(dict.fromkeys(names))
    if len(unique) > _NAMED + 1:
        unique[_NAMED:] = [f"and {len(unique) - _NAMED:,} more"]
    return f"{title} ({', '.join(unique)})" if unique else title
