"""Whether a draft parses. One that does not goes back to the actor, and costs no review."""

from indict.nodes.drafting.files import editor_of
from indict.nodes.runtime.services import Services
from indict.schema.languages import LANGUAGES, language_of_path
from indict.schema.result import Draft
from indict.schema.state import State
from indict.tools.project.encoding import text_or_none
from indict.tools.sandbox.sources import syntax_error


def why_unparsed(state: State, services: Services, draft: Draft) -> str | None:
    """What to tell the actor. A file that did not parse before the draft is not held against it."""
    request = state["request"]
    if request["code_before"] or draft["defect"]:
        return None  # A continuation need not end where the file does.
    if draft["code"] is not None and request["language"] in LANGUAGES:
        given = next((d["code"] for d in state["drafts"][:1] if not d["text"]), None)
        files = [("The code", request["language"], given, draft["code"])]
    elif draft["edits"]:
        editor = editor_of(state, services, draft)
        files = [
            (path, grammar, text_or_none(editor.workspace.original(path)), text)
            for path in editor.changes()
            if (grammar := language_of_path(path)) and (text := editor.text(path))
        ]
    else:
        return None
    for name, grammar, old, new in files:
        if (error := syntax_error(grammar, new)) and not (old and syntax_error(grammar, old)):
            return f"{name} does not parse, at {error}"
    return None
