"""The files that a trace can name, and which of them are the test's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from indict.tools.sandbox.toolchain import Source

_HELPER = re.compile(r"(^|/)tests?/|_test\.go$")


class Files:
    def __init__(self, paths: Iterable[str], read_test: Callable[[str], str | None]) -> None:
        self._read_test = read_test
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[posixpath.basename(path)].append(path)

    @classmethod
    def around(cls, source: Source, tests: Mapping[str, str]) -> "Files":
        """A single draft's files. Beside `tests`, those in a folder of tests are the test's."""

        def read_test(path: str) -> str | None:
            if path not in tests and path in source.others and _HELPER.search(path):
                return source.others[path].decode(errors="replace")
            return tests.get(path)

        return cls({str(source.path), *source.others, *tests}, read_test)

    def __contains__(self, path: str) -> bool:
        path = posixpath.normpath(path)
        return path in self._by_name.get(posixpath.basename(path), ())

    def test(self, path: str) -> str | None:
        """The text of a test or of its helper. None for any other file."""
        return self._read_test(posixpath.normpath(path)) if path in self else None

    def nearest(self, hint: str) -> str:
        """The path that ends most like `hint`, for traces that give only a package and a name."""

        def likeness(path: str) -> tuple[int, int]:
            parts = path.split("/")[::-1]
            pairs = enumerate(zip(parts, hint.split("/")[::-1], strict=False))
            return next((i for i, (a, b) in pairs if a != b), len(parts)), -len(parts)

        return max(self._by_name.get(posixpath.basename(hint), ()), key=likeness, default=hint)
