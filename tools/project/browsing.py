"""`list`, `grep` and `read`: how a model looks through a project. None of them runs its code."""

import posixpath
import re
import time
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

import regex

from indict.schema.evidence import Passage
from indict.schema.languages import language_of_path
from indict.schema.text import counted, printable
from indict.tools.knowledge import LookupFailed
from indict.tools.project.encoding import text_or_none
from indict.tools.project.outline import describe_outline, outline
from indict.tools.project.secret_files import HEAD_BYTES, holds_secrets
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import LARGEST_EDITED
from indict.tools.runners import is_test_file

LONGEST_READ = 10_000

_LONGEST_LISTING = 2000
_LONGEST_GREP = 2500
_LONGEST_LINE = 160
_HITS_IN_A_FILE = 12
_MOST_FILES_NAMED = 15
_LONGEST_IMPORTS = 700
_GREP_SECONDS = 20
_IMPORT = re.compile(
    r"^(?:(?:import|from|use|using|#include) [^(\n]*|\w+ .* = require\(.*|\t\"[\w./-]+\")$",
    re.MULTILINE,
)
_PART = re.compile(r"(.+?)(?::L?(\d{1,9})(?:\s*[-:,]\s*L?(\d{0,9}))?|:+([A-Za-z_$][\w.$]*))")


def visible_text(tree: Tree, path: str) -> str | None:
    """A file's text, unless it is binary, huge or a store of secrets, which no model may see."""
    data = tree.read(path, LARGEST_EDITED + 1)
    if data is None or len(data) > LARGEST_EDITED or b"\0\0\0\0" in data[:2000]:
        return None
    if language_of_path(path) is None and holds_secrets(path, data[:HEAD_BYTES]):
        return None
    return text_or_none(data)


def source_first(paths: Iterable[str]) -> list[str]:
    """Shipped source, then tests, then the rest."""
    return sorted(
        paths, key=lambda path: (language_of_path(path) is None, is_test_file(path), path)
    )


def list_folder(tree: Tree, name: str) -> Passage:
    folder = _normal(name)
    start = f"{folder}/" if folder else ""
    inside = [path.removeprefix(start) for path in tree.paths if path.startswith(start)]
    if not inside:
        raise LookupFailed(f"The project has no folder {name}." if folder else "It is empty.")
    folders = Counter(path.partition("/")[0] for path in inside if "/" in path)
    entries = [f"{name}/ ({counted(count, 'file')})" for name, count in folders.items()]
    entries += [path for path in inside if "/" not in path]
    return Passage(source=start or "./", text=_fitted(entries, _LONGEST_LISTING))


def grep(tree: Tree, pattern: str, within: str = "") -> Passage:
    """The lines that match a regular expression, in the folder, file or glob `within`."""
    try:
        compiled = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError):
        compiled = regex.compile(regex.escape(pattern))
    place = _normal(within)
    paths = [path for path in tree.paths if _is_within(path, place)]
    if not paths:
        raise LookupFailed(f"The project has no file in {within or '.'}.")
    deadline, size = time.monotonic() + _GREP_SECONDS, 0
    lines: list[str] = []
    # The files with matches for which there is no more room.
    rest: list[str] = []
    for path in source_first(paths):
        try:
            if len(rest) == _MOST_FILES_NAMED or (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            most = _HITS_IN_A_FILE * (3 if len(paths) == 1 else 1)
            hits = _hits(compiled, visible_text(tree, path) or "", left, most)
        except TimeoutError:
            lines.append(f"The search stopped at {path}. Narrow it to see the rest.")
            break
        if hits and size > _LONGEST_GREP:
            rest.append(path)
        elif hits:
            lines += [path, *hits]
            size += len(path) + sum(map(len, hits))
    lines += [f"These files match too: {', '.join(rest)}"] if rest else []
    return Passage(source=f"grep {pattern}", text=printable("\n".join(lines)) or "No line matches.")


def _is_within(path: str, place: str) -> bool:
    return not place or f"{path}/".startswith(f"{place}/") or fnmatchcase(path, place)


def _hits(pattern: "regex.Pattern[str]", text: str, seconds: float, most: int) -> list[str]:
    hits: list[str] = []
    position = 0
    while position <= len(text) and (
        found := pattern.search(text, position, timeout=seconds, concurrent=True)
    ):
        if len(hits) == most:
            return [*hits, "  and more in this file"]
        start = text.rfind("\n", 0, found.start()) + 1
        end = text.find("\n", found.start())
        end = len(text) if end < 0 else end
        shown = text[max(start, found.start() - _LONGEST_LINE // 2) : end].strip()[:_LONGEST_LINE]
        number = text.count("\n", 0, start) + 1
        hits.append(f"  {number}: {shown}")
        position = end + 1
    return hits if text else []


def read_part(tree: Tree, wanted: str, limit: int = LONGEST_READ) -> list[Passage]:
    """`path`, `path:FIRST-LAST` or `path:name`, exactly as the file has it."""
    part = None if _normal(wanted) in tree else _PART.fullmatch(wanted)
    path = _normal(part[1] if part else wanted)
    if path not in tree:
        name = posixpath.basename(path)
        alike = [other for other in tree.paths if posixpath.basename(other) == name][:3]
        hint = f" Do you mean {' or '.join(alike)}?" if alike else ""
        if "node_modules/" in path or "site-packages/" in path:
            hint = " Dependencies cannot be read, but a test can call them."
        raise LookupFailed(f"The project has no file {path}.{hint}")
    if (text := visible_text(tree, path)) is None:
        raise LookupFailed(f"{path} is binary, very large or holds secrets, so it is not shown.")
    total = text.removesuffix("\n").count("\n") + 1
    if part and part[4]:
        name = part[4].rpartition(".")[2]
        found = [one for one in outline(path, text) if one.name.rpartition(".")[2] == name]
        if not found:
            known = describe_outline(outline(path, text), 200)
            raise LookupFailed(f"{path} does not define {name}. It has: {known or 'nothing'}.")
        spans = [one.lines for one in found[:6]]
        parts = [excerpt(path, text, lines, limit // len(spans)) for lines in spans]
        # Whoever edits a function must know what the file has at hand.
        imports = "\n".join(_IMPORT.findall(text))[:_LONGEST_IMPORTS]
        return parts + ([Passage(source=f"the imports of {path}", text=imports)] if imports else [])
    if part:
        first = max(1, int(part[2]))
        if first > total:
            raise LookupFailed(f"{path} has only {counted(total, 'line')}.")
        last = int(part[3]) if part[3] else first + 60
        return [excerpt(path, text, range(first, max(first, last) + 1))]
    if len(text) > LONGEST_READ and (definitions := outline(path, text)):
        index = (
            f"Too long to show whole. It defines, by line: {describe_outline(definitions, 3000)}"
        )
        return [excerpt(path, text, range(1, 41), 1500), Passage(source=path, text=index)]
    return [excerpt(path, text, range(1, total + 1))]


def excerpt(path: str, text: str, wanted: range, limit: int = LONGEST_READ) -> Passage:
    """As many of the wanted lines as fit. Its source says which those are."""
    lines = text.removesuffix("\n").split("\n")
    shown = "\n".join(lines[wanted.start - 1 : wanted.stop - 1])
    if len(shown) > limit:
        shown = shown[:limit].rpartition("\n")[0] or shown[:limit]
    last = wanted.start + shown.count("\n")
    end = min(wanted.stop - 1, len(lines))
    cut = f" (cut short: read on to line {end})" if last < end else ""
    source = f"{printable(path)}:{wanted.start}-{last} of {len(lines)}{cut}"
    return Passage(source=source, text=shown)


def _normal(name: str) -> str:
    path = posixpath.normpath(name.strip("`'\" ").replace("\\", "/") or ".")
    return "" if path in (".", "/") else path


def _fitted(entries: list[str], limit: int) -> str:
    text = printable("\n".join(entries))
    if len(text) <= limit:
        return text
    kept = text[:limit].split("\n")[:-1]
    return "\n".join([*kept, f"and {len(entries) - len(kept):,} more"])
