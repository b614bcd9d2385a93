"""An outline as one self-contained HTML page."""

from indict.changes.formats.outline import Outline
from indict.report.overview import date_of
from indict.report.page import cwe_notice, fill_template
from indict.report.saved import Turn
from indict.schema.languages import language_of_path


def as_page(outline: Outline) -> str:
    conversations = [
        (conversation["paths"], [Turn.model_validate(turn) for turn in conversation["turns"]])
        for conversation in outline.conversations
        if conversation["turns"]
    ]
    return fill_template(
        "change.jinja",
        outline=outline,
        date=date_of(outline.created),
        conversations=conversations,
        language_of=language_of_path,
        cwe_notice=cwe_notice(turn for _, turns in conversations for turn in turns),
    )
