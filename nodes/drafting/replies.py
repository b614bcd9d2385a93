"""Reading a reply that holds one whole file, or prose, as a draft."""

from indict.models.replies import continuation, fenced_blocks, read_code
from indict.models.source import Reply
from indict.nodes.rules.assessment import PROVIDER_REFUSED
from indict.schema.languages import TEXT, find_language
from indict.schema.result import Draft, Request
from indict.schema.text import MAX_INPUT_BYTES

_DEFECTS = {
    "cut_off": "The actor's reply was cut off at the token limit; --max-tokens raises it.",
    "refused": PROVIDER_REFUSED,
}


def new_draft(code: str | None, text: str = "", defect: str = "") -> Draft:
    return Draft(
        code=code,
        text=text,
        defect=defect,
        cleared=False,
        scan="skipped",
        findings=[],
        lost_names=[],
        execution=None,
        checks=[],
    )


def read_draft(reply: Reply, request: Request) -> Draft:
    text = reply.text
    defect = _DEFECTS.get(reply.ending, "" if text.strip() else "The actor's reply was empty.")
    if len(text) > 2 * MAX_INPUT_BYTES:
        text, defect = text[:2000], "The actor's reply was too long to be a draft."
    if defect or request["language"] == TEXT:
        return new_draft(None, text, defect)
    block = read_code(text, request["language"], request["task"])
    if block and request["code_before"]:
        return new_draft(continuation(request["code_before"], block.code), text)
    return new_draft(block.code if block else None, text)


def language_of_reply(text: str, guess: str) -> str:
    """The language that the actor chose, where the task left it open."""
    tags = [find_language(block.tag) for block in fenced_blocks(text)]
    languages = [tag for tag in tags if tag and tag != TEXT]
    return guess if guess in languages or not languages else languages[0]
