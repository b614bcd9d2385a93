"""A file with marks in its functions, or with one function made wrong."""

from collections.abc import Mapping

from indict.tools.instrument.dialect import Site
from indict.tools.instrument.edits import Edits
from indict.tools.instrument.languages import DIALECTS
from indict.tools.instrument.shapes import NoValue
from indict.tools.instrument.sites import find_sites, parse


def traced(grammar: str, text: str, marks: Mapping[str, int]) -> str:
    """`text`, in which each function in `marks` records that it was entered and that it succeeded.

    A name that is no traceable function is passed over. No two files of a run may share a mark.
    """
    if (dialect := DIALECTS.get(grammar)) is None:
        return text
    root, edits = parse(grammar, text), Edits(text)
    sites = [site for site in find_sites(dialect, root) if site.name in marks]
    if marked := [(site, marks[site.name]) for site in sites if dialect.is_traceable(site)]:
        dialect.trace(edits, root, marked)
    return edits.applied()


def hollowed(grammar: str, text: str, name: str, shape: str) -> str | None:
    """`text`, in which one function only returns a wrong constant of the right type.

    None if the function returns nothing, or if no plausible value can be made.
    """
    if (site := _site(grammar, text, name)) is None:
        return None
    edits = Edits(text)
    try:
        DIALECTS[grammar].hollow(edits, site, shape)
    except (NoValue, RecursionError):
        return None
    return edits.applied()


def tripped(grammar: str, text: str, name: str) -> str:
    """`text`, in which one function throws, panics or aborts as soon as it is entered."""
    if (site := _site(grammar, text, name)) is None:
        raise KeyError(name)
    edits = Edits(text)
    DIALECTS[grammar].trip(edits, site)
    return edits.applied()


def _site(grammar: str, text: str, name: str) -> Site | None:
    sites = find_sites(DIALECTS[grammar], parse(grammar, text)) if grammar in DIALECTS else []
    return next((site for site in sites if site.name == name), None)
