"""Reading the actor's reply as a draft."""

from indict.models.replies import fenced_blocks
from indict.models.source import Reply
from indict.nodes.drafting.blank import new_draft
from indict.nodes.drafting.project import read_project_draft
from indict.nodes.drafting.single_file import read_file_draft
from indict.nodes.rules.assessment import PROVIDER_REFUSED
from indict.nodes.runtime.services import Services
from indict.schema.languages import TEXT, find_language
from indict.schema.result import Draft
from indict.schema.state import State
from indict.schema.text import MAX_INPUT_BYTES

_DEFECTS = {
    "cut_off": "The actor's reply was cut off at the token limit; --max-tokens raises it.",
    "refused": PROVIDER_REFUSED,
}


def read_draft(reply: Reply, state: State, services: Services) -> Draft:
    """Raises Mismatch if the reply holds edits that do not apply."""
    text = reply.text
    defect = _DEFECTS.get(reply.ending, "" if text.strip() else "The actor's reply was empty.")
    if len(text) > 2 * MAX_INPUT_BYTES:
        text, defect = text[:2000], "The actor's reply was too long to be a draft."
    if defect or state["request"]["language"] == TEXT:
        return new_draft(None, text, defect)
    read = read_project_draft if services.workspace else read_file_draft
    return read(text, state, services)


def language_of_reply(text: str, guess: str) -> str:
    """The language that the actor chose, where the task left it open."""
    tags = [find_language(block.tag) for block in fenced_blocks(text)]
    languages = [tag for tag in tags if tag and tag != TEXT]
    return guess if guess in languages or not languages else languages[0]
