"""A review or a verification as text, JSON, SARIF, Markdown or HTML."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args

from indict.changes.formats.markdown import as_markdown
from indict.changes.formats.outline import Outline, outline_review, outline_verification
from indict.changes.formats.page import as_page
from indict.changes.formats.sarif import review_sarif, verification_sarif
from indict.changes.formats.text import as_text
from indict.schema.change import Review, Verification

__all__ = ["FORMATS", "format_of_path", "format_review", "format_verification"]

Form = Literal["text", "json", "sarif", "markdown", "html"]
FORMATS: tuple[str, ...] = get_args(Form)

_SUFFIXES: dict[str, Form] = {
    ".txt": "text",
    ".json": "json",
    ".sarif": "sarif",
    ".md": "markdown",
    ".html": "html",
}
_FOR_PEOPLE: dict[Form, Callable[[Outline], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "html": as_page,
}


def format_review(review: Review, form: Form) -> str:
    if form in _FOR_PEOPLE:
        return _FOR_PEOPLE[form](outline_review(review))
    return _as_json(review_sarif(review) if form == "sarif" else review)


def format_verification(verification: Verification, form: Form) -> str:
    if form in _FOR_PEOPLE:
        return _FOR_PEOPLE[form](outline_verification(verification))
    return _as_json(verification_sarif(verification) if form == "sarif" else verification)


def format_of_path(path: Path) -> Form | None:
    """The format that a file's suffix stands for, if any."""
    return _SUFFIXES.get(path.suffix.lower())


def _as_json(value: object) -> str:
    return f"{json.dumps(value, indent=2)}\n"
