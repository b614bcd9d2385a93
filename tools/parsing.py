"""Parsing source with ast-grep, which is loaded only when it is needed."""

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def parse(language: str, code: str) -> "SgNode":
    from ast_grep_py import SgRoot

    code = code.encode(errors="replace").decode()
    is_tsx = language == "typescript" and has_elements(code)
    return SgRoot(code, "tsx" if is_tsx else language).root()


@lru_cache(maxsize=32)
def has_elements(typescript: str) -> bool:
    """Whether it is TSX. `<T>x` is a cast in one grammar, and opens an element in the other."""
    from ast_grep_py import SgRoot

    def unread(grammar: str) -> int:
        root = SgRoot(typescript.encode(errors="replace").decode(), grammar).root()
        return sum(len(error.text()) for error in root.find_all(kind="ERROR"))

    return ("</" in typescript or "/>" in typescript) and unread("tsx") < unread("typescript")
