"""Filling the page's template."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from indict.report import anchors
from indict.report.grid import execution_cell, grid, kind_of
from indict.report.listing import Line, difference, listing, patch_listing
from indict.report.overview import content_of, date_of, overview, subject_of
from indict.report.probes import DIFFERENCES_MEANING, probe_outcome
from indict.report.saved import Draft, SavedResult, Turn
from indict.schema.languages import LANGUAGES
from indict.schema.money import dollars
from indict.schema.text import counted, one_line, printable, title_of
from indict.tools.knowledge import CWE_NOTICE


@dataclass(frozen=True)
class Chapter:
    """One draft, and what was said about it."""

    index: int
    # None after a refusal, which keeps the critic's words and no draft.
    draft: Draft | None
    # The code, or the prose; None when the reply was no draft.
    content: str | None
    # The last earlier draft with content, and the diff from it.
    compared_with: int | None
    changes: list[Line]
    # Each with its place in the dialogue.
    turns: list[tuple[int, Turn]]


def render_page(result: SavedResult) -> str:
    chapters, language = _chapters(result), LANGUAGES.get(result.language)
    return fill_template(
        "page.jinja",
        result=result,
        lead=overview(result),
        identity=_identity(result),
        subject=subject_of(result),
        date=date_of(result.setup.started if result.setup else None),
        language_title=language.title if language else result.language,
        chosen=next((c for c in chapters if c.index == result.chosen_draft), None),
        chapters=chapters,
        grid=grid(result),
        execution_cell=execution_cell,
        kind_of=kind_of,
        cwe_notice=cwe_notice(result.dialogue),
    )


def fill_template(name: str, /, **values: object) -> str:
    """A page from one of this package's templates, with every value shown as text."""
    return _environment().get_template(name).render(values)


@cache
def _environment() -> Environment:
    style = (files(__package__) / "page.css").read_text(encoding="utf-8")
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=counted,
        one_line=one_line,
        words=title_of,
        listing=listing,
        patch=patch_listing,
        quotations=_quotations,
        citations=_citations,
        dollars=dollars,
        probe_outcome=probe_outcome,
    )
    environment.globals.update(
        anchors=anchors,
        differences_meaning=DIFFERENCES_MEANING,
        style=Markup(style),
        style_hash=Markup(base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()),
    )
    return environment


def cwe_notice(turns: Iterable[Turn]) -> str:
    """MITRE's notice, if the turns quote its catalogue."""
    evidence = [item for turn in turns for item in turn.evidence]
    is_quoted = any(item.tool == "cwe" or "cwe.mitre.org" in item.source for item in evidence)
    return CWE_NOTICE if is_quoted else ""


def _as_text(value: object) -> object:
    """Every value passes here on its way to being escaped, so no field can be forgotten."""
    if isinstance(value, Markup):
        return value
    return "" if value is None else printable(str(value).replace("\r\n", "\n"))


def _chapters(result: SavedResult) -> list[Chapter]:
    drafts = dict(enumerate(result.drafts))
    chapters: list[Chapter] = []
    earlier: tuple[int, str] | None = None
    for index in sorted({*drafts, *(turn.draft for turn in result.dialogue)}):
        draft = drafts.get(index)
        content = content_of(draft, result.language) if draft else None
        compared_with, changes = None, []
        if content is not None:
            if earlier:
                compared_with = earlier[0]
                changes = difference(earlier[1], content, result.language)
            earlier = (index, content)
        turns = [(at, turn) for at, turn in enumerate(result.dialogue) if turn.draft == index]
        chapters.append(Chapter(index, draft, content, compared_with, changes, turns))
    return chapters


def _identity(result: SavedResult) -> str:
    """A batch's id, or else a digest of the drafts and the dialogue, which tells runs apart."""
    if result.id is not None:
        return f"task {result.id}"
    said = [result.request.task, result.setup and result.setup.started]
    said += [draft.text for draft in result.drafts] + [turn.text for turn in result.dialogue]
    return f"run {hashlib.sha256(json.dumps(said).encode()).hexdigest()[:8]}"


def _citations(turn: Turn) -> list[tuple[int | None, str]]:
    """The turn's text in pieces. One that cites evidence has that evidence's place in the turn."""
    places = {item.id: position for position, item in enumerate(turn.evidence)}
    return [(places.get(piece), piece) for piece in re.split(r"\b(E\d+)\b", turn.text) if piece]


def _quotations(text: str) -> list[tuple[bool, str]]:
    """`text` in pieces, each with whether it stood between backticks."""
    pieces = re.split(r"(?<!`)`([^`\n]+)`(?!`)", text)
    return [(index % 2 == 1, piece) for index, piece in enumerate(pieces)]
