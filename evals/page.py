"""A summary as one self-contained page."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from indict.evals import tables
from indict.evals.glossary import ARM_MEANINGS, METRIC_MEANINGS
from indict.evals.summary import Summary
from indict.schema.text import printable


def render_page(summary: Summary) -> str:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
    )
    setups = [arm["setup"] for arm in summary["arms"].values() if arm["setup"]]
    source = files("indict.evals").joinpath("page.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(source).render(
        summary=summary,
        metrics=tables.metric_names(summary),
        tables=tables.tables(summary),
        warnings=tables.warnings(summary),
        notes=tables.notes(summary),
        share=tables.share,
        unfinished=tables.unfinished,
        has_unfinished=any(map(tables.unfinished, summary["arms"].values())),
        arm_meanings=ARM_MEANINGS,
        metric_meanings=METRIC_MEANINGS,
        date=max((setup.get("started", "")[:10] for setup in setups), default=""),
    )
