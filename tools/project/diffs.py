"""Diffs: the exact one that `git apply` takes, and a wider one for a reviewer."""

import base64
import difflib
import hashlib
import io
import os
import zlib
from collections.abc import Iterable, Iterator

from indict.tools.project.outline import enclosing_lines, outline
from indict.tools.project.tree import Changes
from indict.tools.project.workspace import Workspace

_CONTEXT = 3
_BYTES_A_LINE = 52
_LONGEST_ROW = 4000


def file_diff(name: str, old: bytes | None, new: bytes | None) -> bytes:
    """A unified diff of the bytes themselves, since that is what `git apply` matches."""
    # A tab ends a name that has spaces in it.
    label = os.fsencode(name) + (b"\t" if " " in name else b"")
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        io.BytesIO(old or b"").readlines(),
        io.BytesIO(new or b"").readlines(),
        b"/dev/null" if old is None else b"a/" + label,
        b"/dev/null" if new is None else b"b/" + label,
    )
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def patch(workspace: Workspace, changes: Changes) -> str:
    """The changes as text that `git apply` takes at the project's root.

    A unified diff cannot hold an empty file, nor text in another encoding than UTF-8, so those get
    git's own form. It comes last, or git would read the next file's lines as part of its header.
    """
    plain, extended = [], []
    for path, new in changes.items():
        old = workspace.original(path)
        try:
            text = file_diff(path, old, new).decode()
        except UnicodeDecodeError:
            text = ""
        if text and "\0" not in text:
            plain.append(text)
        else:
            extended.append(_git_form(workspace.prefix + path, old, new))
    return "".join(plain + extended)


def _git_form(path: str, old: bytes | None, new: bytes | None) -> str:
    lines = [f"diff --git a/{path} b/{path}"]
    if old is None or new is None:
        lines.append(f"{'new' if old is None else 'deleted'} file mode 100644")
    lines.append(f"index {_object_name(old)}..{_object_name(new)}")
    if old or new:
        packed = zlib.compress(new or b"")
        lines += ["GIT binary patch", f"literal {len(new or b'')}"]
        for start in range(0, len(packed), _BYTES_A_LINE):
            chunk = packed[start : start + _BYTES_A_LINE]
            size = chr(len(chunk) + (ord("A") - 1 if len(chunk) <= 26 else ord("a") - 27))
            lines.append(size + base64.b85encode(chunk, pad=True).decode())
        lines.append("")
    return "\n".join(lines) + "\n"


def _object_name(data: bytes | None) -> str:
    if data is None:
        return "0" * 40
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def changed_lines(old: str, new: str) -> list[range]:
    """The lines of `new`, from 1, that differ from `old`. A removal marks the line before it."""
    return [
        range(start + 1, end + 1) if end > start else range(max(start, 1), max(start, 1) + 1)
        for kind, _, _, start, end in _opcodes(old, new)
        if kind != "equal"
    ]


def lines_under_review(path: str, old: str, new: str) -> set[int]:
    """The lines of `new` that changed, with the functions that hold them."""
    definitions = outline(path, new)
    changed = {line for lines in changed_lines(old, new) for line in lines}
    return {line for at in changed for line in enclosing_lines(definitions, at)}


def review_diff(path: str, old: str, new: str, *, with_functions: bool = True) -> str:
    """A diff whose hunks take in the whole of each changed function."""
    shown = lines_under_review(path, old, new) if with_functions else set()
    for lines in changed_lines(old, new):
        shown.update(range(lines.start - _CONTEXT, lines.stop + _CONTEXT))
    return "\n".join(_hunks(old, new, shown))


def numbered_rows(path: str, old: str, new: str, also: Iterable[int] = ()) -> list[tuple[int, str]]:
    """A diff with the whole of each changed function, in which each row starts with its line.

    A row comes with the line of `new` that it lies at. If nothing differs, it is all of the file.
    The lines `also` are shown too, with their functions.
    """
    before, after = _lines(old), _lines(new)
    shown = lines_under_review(path, old, new) if old != new else set(range(len(after) + 1))
    for lines in changed_lines(old, new):
        shown.update(range(lines.start - _CONTEXT, lines.stop + _CONTEXT))
    for line in also:
        shown.update(
            enclosing_lines(outline(path, new), line), range(line - _CONTEXT, line + _CONTEXT)
        )
    rows: list[tuple[int, str]] = []
    for kind, old_start, old_end, start, end in _opcodes(old, new):
        if kind != "equal":
            at = max(1, min(start + 1, len(after)))
            rows += [(at, f"{'':>4} -{line}") for line in before[old_start:old_end]]
        for number in range(start + 1, end + 1):
            if kind != "equal" or number in shown:
                mark = " " if kind == "equal" else "+"
                rows.append((number, f"{number:>4} {mark}{after[number - 1]}"))
            elif number - 1 in shown:
                rows.append((number, " ..."))
    return [(line, row[:_LONGEST_ROW].rstrip()) for line, row in rows]


def _hunks(old: str, new: str, shown: set[int]) -> Iterator[str]:
    before, after = _lines(old), _lines(new)
    is_open = False
    for kind, old_start, old_end, start, end in _opcodes(old, new):
        rows = [(start + 1, f"-{line}") for line in before[old_start:old_end] if kind != "equal"]
        mark = " " if kind == "equal" else "+"
        rows += [(number, mark + line) for number, line in enumerate(after[start:end], start + 1)]
        for number, row in rows:
            if kind == "equal" and number not in shown:
                is_open = False
                continue
            if not is_open:
                is_open = True
                yield f"@@ line {number} @@"
            yield row


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _opcodes(old: str, new: str) -> list[tuple[str, int, int, int, int]]:
    return [*difflib.SequenceMatcher(None, _lines(old), _lines(new)).get_opcodes()]
