"""Versions of a project's files that do nothing, on which a check that tests something fails."""

from collections.abc import Iterable

from indict.schema.languages import language_of_path
from indict.tools.project.diffs import changed_lines
from indict.tools.project.encoding import text_or_none
from indict.tools.project.outline import outline
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace
from indict.tools.sandbox import syntax
from indict.tools.sandbox.languages import TOOLCHAINS
from indict.tools.sandbox.languages.typescript import unchecked


def stubbed(tree: Tree, paths: Iterable[str], since: Workspace | None = None) -> dict[str, bytes]:
    """Each source file of `paths` with its functions emptied: all, or those changed `since`.

    Emptying fewer keeps a large module working, so that a check gets as far as its assertions.
    """
    stubs = {}
    for path in paths:
        language, text = language_of_path(path), text_or_none(tree.read(path))
        if language and text:
            old = text_or_none(since.original(path)) if since else None
            stub = emptied(language, text, _changed_functions(path, old, text))
            # A runner that checks types would refuse a function that returns nothing.
            stubs[path] = (unchecked(stub) if language == "typescript" else stub).encode()
    return stubs


def _changed_functions(path: str, old: str | None, new: str) -> set[int]:
    """The lines of the functions that differ from `old`."""
    changed = {line for lines in changed_lines(old, new) for line in lines} if old else set()
    functions = (one.lines for one in outline(path, new) if one.is_function)
    return {line for lines in functions if changed.intersection(lines) for line in lines}


def emptied(language: str, text: str, lines: set[int]) -> str:
    """`text` with the functions on `lines` emptied, or with no lines all of them."""
    if language == "python" and lines:
        functions = syntax.outermost(syntax.parse(language, text), syntax.FUNCTIONS)
        bodies = (f.field("body") for f in functions if f.range().start.line + 1 in lines)
        return syntax.edit(text, [(body, "pass") for body in bodies if body])
    whole = TOOLCHAINS[language].stub(text)
    real, empty = text.split("\n"), whole.split("\n")
    if not lines or len(empty) < len(real):
        return whole
    # The other languages' stubs keep each line's number, and put what they add at the end.
    mixed = [empty[at] if at + 1 in lines else line for at, line in enumerate(real)]
    return "\n".join(mixed + empty[len(real) :])
