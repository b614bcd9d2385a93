"""Code and diffs as lines of plain text, which the template alone turns into markup."""

import difflib
import re
from dataclasses import dataclass
from typing import Literal

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype

from indict.schema.languages import LANGUAGES

# A CSS class, which may be empty, and the text that it colours.
Span = tuple[str, str]

_STYLES = (
    (Comment.Preproc, "keyword"),
    (Comment, "comment"),
    (Keyword, "keyword"),
    (String, "string"),
    (Number, "number"),
    (Name.Function, "name"),
    (Name.Class, "name"),
)
# Lexers are regular expressions, and some take quadratic time on odd input.
_LONGEST_HIGHLIGHTED = 60_000
_LONGEST_LINE = 1000
_CONTEXT = 3
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


@dataclass(frozen=True)
class Line:
    spans: list[Span]
    number: int | None = None
    change: Literal["same", "added", "removed", "gap", "file"] = "same"


def listing(code: str, language: str) -> list[Line]:
    return [Line(spans, number) for number, spans in enumerate(_highlight(code, language), 1)]


def difference(old: str | None, new: str | None, language: str) -> list[Line]:
    """The changed lines in their context, numbered as in `new`. None is a file that is absent."""
    before, after = _highlight(old or "", language), _highlight(new or "", language)
    old_lines, new_lines = ([] if code is None else _lines(code) for code in (old, new))
    matcher = difflib.SequenceMatcher(None, old_lines, new_lines)
    lines: list[Line] = []
    for hunk in matcher.get_grouped_opcodes(_CONTEXT):
        if lines:
            lines.append(Line([], change="gap"))
        for tag, old_start, old_end, start, end in hunk:
            if tag == "equal":
                lines += [Line(after[i], i + 1) for i in range(start, end)]
            else:
                lines += [Line(spans, change="removed") for spans in before[old_start:old_end]]
                lines += [Line(after[i], i + 1, "added") for i in range(start, end)]
    return lines


def patch_listing(diff: str, *, keeps_headers: bool = False) -> list[Line]:
    """A unified diff, numbered as in the new files. A file's header becomes just its path."""
    lines: list[Line] = []
    number = old_left = new_left = 0
    header: int | None = None
    for text in _lines(diff):
        mark, spans = text[:1], [("", text[1:])]
        if mark == "-" and old_left:
            lines.append(Line(spans, change="removed"))
            old_left -= 1
        elif mark in ("+", " ") and new_left:
            lines.append(Line(spans, number, "added" if mark == "+" else "same"))
            number, old_left, new_left = number + 1, old_left - (mark == " "), new_left - 1
        elif hunk := _HUNK.match(text):
            if lines and lines[-1].change != "file":
                lines.append(Line([], change="gap"))
            old_left, number, new_left = int(hunk[1] or 1), int(hunk[2]), int(hunk[3] or 1)
        elif keeps_headers:
            lines.append(Line([("name", text)]))
        elif text.startswith("diff --git "):
            header = len(lines)
            lines.append(Line([("", text.removeprefix("diff --git "))], change="file"))
        elif text.startswith(("--- ", "+++ ")):
            if header is None:
                header = len(lines)
                lines.append(Line([]))
            path = re.sub(r'^("?)[ab]/', r"\1", text[4:].rstrip("\t"))
            if path != "/dev/null":
                lines[header] = Line([("", path)], change="file")
            header = header if mark == "-" else None
        elif not text.startswith("index "):
            lines.append(Line([("comment", text)]))
    return lines


def _lines(code: str) -> list[str]:
    return code.replace("\r\n", "\n").rstrip("\n").split("\n")


def _highlight(code: str, language: str) -> list[list[Span]]:
    lines = _lines(code)
    plain = [[("", line)] for line in lines]
    is_odd = len(code) > _LONGEST_HIGHLIGHTED or max(map(len, lines)) > _LONGEST_LINE
    if language not in LANGUAGES or is_odd:
        return plain
    lexer = get_lexer_by_name(language, stripnl=False, startinline="<?" not in code)
    coloured: list[list[Span]] = [[]]
    for token, text in lexer.get_tokens("\n".join(lines)):
        style = next((name for family, name in _STYLES if is_token_subtype(token, family)), "")
        for index, part in enumerate(text.split("\n")):
            if index:
                coloured.append([])
            spans = coloured[-1]
            if spans and spans[-1][0] == style:
                spans[-1] = (style, spans[-1][1] + part)
            elif part:
                spans.append((style, part))
    coloured = coloured[: len(lines)]
    # A lexer may drop or rewrite characters, and the page must show the code that ran.
    is_faithful = ["".join(text for _, text in spans) for spans in coloured] == lines
    return coloured if is_faithful else plain
