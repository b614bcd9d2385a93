"""Splitting what is to be reviewed into parts that fit a prompt, the riskiest first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from indict.schema.change import NotReviewed
from indict.schema.evidence import Finding
from indict.schema.languages import language_of_path
from indict.schema.review import Assignment, Span
from indict.tools.project.browsing import visible_text
from indict.tools.project.diffs import numbered_rows
from indict.tools.project.outline import enclosing_lines, outline
from indict.tools.project.overview import shipped_source
from indict.tools.project.workspace import Workspace
from indict.tools.runners import is_test_file
from indict.tools.scan import ScanError, scan_code

_LONGEST_PART = 16_000
# A critic writes up to four checks in a reply.
_MOST_CLAIMS = 4
_AROUND_A_CLAIM = 10
_LONGEST_LINE = 3000
# The scanner helps to order the parts of this many bytes of source. The rest is ordered by words.
_MOST_SCANNED = 3_000_000
_GENERATED = re.compile(r"(^|/)go\.sum$|[.-]lock(\.json|\.yaml|b)?$|\.min\.(js|css)$|\.map$")
_VENDORED = re.compile(r"(^|/)(_?vendor|third_party|node_modules|dist)/")
_RISKY = re.compile(
    r"(?i)\b(?:exec|eval|system|popen|spawn|shell|subprocess|query|execute|sql|open|path|url|redirect"
    r"|pickle|yaml|deserial|parse|decode|escape|html|templat|auth|token|passw|secret|crypt|random"
    r"|sign|verif|cookie|session|request|upload|unsafe|mem(?:cpy|move)|str(?:cpy|cat)|sprintf|alloc)"
)
_WEIGHTS = {"high": 100, "medium": 30, "low": 3}
_UNREADABLE = "It is binary or very large, or holds secrets, so no model is shown it."


@dataclass
class Part:
    assignment: Assignment = field(default_factory=lambda: Assignment(spans=[], claims=[]))
    size: int = 0
    lines: int = 0

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(span["path"] for span in self.assignment["spans"]))


@dataclass(frozen=True)
class _Piece:
    span: Span
    size: int
    lines: int
    risk: float
    claims: Sequence[Finding] = ()


def plan_parts(
    workspace: Workspace, claims: list[Finding], *, whole: bool
) -> tuple[list[Part], list[NotReviewed]]:
    """The parts to review, and the files that cannot be. `whole` takes all the project's source."""
    tree = workspace.base.changed(workspace.proposed)
    paths = shipped_source(tree) if whole else sorted(workspace.proposed)
    pieces: list[_Piece] = []
    left_out, scanned = [], 0
    for path in (path for path in paths if path not in workspace.renamed.values()):
        was = workspace.renamed.get(path, path)
        old = visible_text(workspace.base, was) if was in workspace.base else ""
        new = visible_text(tree, path) if path in tree else ""
        if why := _why_not(path, old, new, whole):
            left_out.append(NotReviewed(path=path, reason=why))
        elif old != new or whole:
            scanned += len(new or "")
            findings = _findings(path, new or "") if scanned <= _MOST_SCANNED else []
            is_code = language_of_path(path) is not None and not is_test_file(path, tree)
            pieces += _pieces(path, old or "", new or "", findings, 1 if is_code else 0.01)
    for claim in claims:
        if (text := visible_text(tree, claim["path"])) is None:
            left_out.append(NotReviewed(path=claim["path"], reason=_UNREADABLE))
        else:
            _add_claim(pieces, claim, text)
    return _packed(pieces), left_out


def _why_not(path: str, old: str | None, new: str | None, whole: bool) -> str | None:
    if old is None or new is None:
        return _UNREADABLE
    if _GENERATED.search(path) or max(map(len, new.split("\n"))) > _LONGEST_LINE:
        return "It is a lock file, or is generated or minified."
    return "It is another project's code." if whole and _VENDORED.search(path) else None


def _findings(path: str, text: str) -> list[Finding]:
    try:
        return scan_code(text, language) if (language := language_of_path(path)) else []
    except ScanError:
        return []  # The part's own scan will fail too, and say so.


def _pieces(
    path: str, old: str, new: str, findings: list[Finding], weight: float
) -> Iterator[_Piece]:
    """A file's rows in pieces, each cut where a function begins, if one does near its end."""
    rows = numbered_rows(path, old, new)
    starts = {one.lines.start for one in outline(path, new)}
    piece: list[tuple[int, str]] = []

    def finished() -> _Piece:
        first, last, text = piece[0][0], piece[-1][0], "\n".join(row for _, row in piece)
        risk = sum(_WEIGHTS[f["severity"]] for f in findings if first <= f["line"] <= last)
        words = len(_RISKY.findall(text)) * 2000 / (len(text) + 2000)
        span = Span(path=path, first=first, last=last)
        return _Piece(span, len(text), len(piece), weight * (1 + risk + words))

    size = 0
    for line, row in rows:
        limit = _LONGEST_PART * (0.7 if line in starts else 1)
        if piece and line != piece[-1][0] and size + len(row) > limit:
            yield finished()
            piece, size = [], 0
        piece.append((line, row))
        size += len(row) + 1
    if piece:
        yield finished()


def _add_claim(pieces: list[_Piece], claim: Finding, text: str) -> None:
    """A claim joins the piece that holds its line, or else has one cut around it."""
    path, line, risk = claim["path"], claim["line"], _WEIGHTS[claim["severity"]]
    for at, piece in enumerate(pieces):
        span = piece.span
        holds = span["path"] == path and span["first"] <= line <= span["last"]
        if holds and len(piece.claims) < _MOST_CLAIMS:
            pieces[at] = _Piece(
                span, piece.size, piece.lines, piece.risk + risk, [*piece.claims, claim]
            )
            return
    around = enclosing_lines(outline(path, text), line)
    first = max(1, min(around.start, line - _AROUND_A_CLAIM))
    lines = text.split("\n")[first - 1 : max(around.stop - 1, line + _AROUND_A_CLAIM)]
    span = Span(path=path, first=first, last=first + max(len(lines), 1) - 1)
    pieces.append(_Piece(span, sum(map(len, lines)), len(lines), risk, [claim]))


def _packed(pieces: list[_Piece]) -> list[Part]:
    parts: list[Part] = []
    for piece in sorted(pieces, key=lambda piece: -piece.risk):
        fitting = (
            part
            for part in parts[-2:]
            if part.size + piece.size <= _LONGEST_PART
            and len(part.assignment["claims"]) + len(piece.claims) <= _MOST_CLAIMS
        )
        if (part := next(fitting, None)) is None:
            parts.append(part := Part())
        part.assignment["spans"].append(piece.span)
        part.assignment["claims"] += piece.claims
        part.size, part.lines = part.size + piece.size, part.lines + piece.lines
    return parts
