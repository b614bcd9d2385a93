"""Keeping the lines that the actor only copied, unless the task is about their layout."""

import re
from collections.abc import Callable, Sequence

from indict.models.replies import without_code
from indict.nodes.drafting.files import main_path
from indict.nodes.drafting.wishes import latest_wish
from indict.schema.languages import LANGUAGES, language_of_path
from indict.schema.state import State, starts_from_users_code
from indict.tools.project.restoring import restore_untouched

# From a file's path, its earlier texts and the actor's text, to the text that the draft gets.
Restore = Callable[[str, Sequence[str], str], str]

_ASKS_FOR_LAYOUT = re.compile(
    r"\b(?:re-?format|re-?indent|pep ?-?8|gofmt|rustfmt|prettier|clang-format|code style"
    r"|(?:format|indent|tidy|lint) (?:it|this|the (?:code|file|source))"
    r"|(?:fix|clean up|correct|normali[sz]e) (?:the |its )?(?:indentation|formatting|whitespace)"
    r"|tabs (?:to|with|into|for) (?:\w+ )?spaces|spaces (?:to|with|into|for) tabs"
    r"|(?:tabs|spaces) (?:instead|for indent\w*)|indent with"
    r"|(?:trailing (?:white ?)?spaces?|blank lines)(?=\W*$|[.,]| and\b"
    r"| (?:in|from) (?:the|this) (?:code|file|source)))",
    re.IGNORECASE,
)
_SPEAKS_OF_CHARACTERS = re.compile(
    r"white ?space|\b(?:trailing|stray|extra) spaces?|\btabs?\b|no(?:n-?|-)break|nbsp|zero.width"
    r"|unicode|ascii|invisible|homoglyph|look-?alike|(?:curly|smart) quote|\bdash|\bU\+\w{4}",
    re.IGNORECASE,
)


def restorer(state: State, reply: str) -> Restore:
    task, language = latest_wish(state["request"]["task"]), state["request"]["language"]
    is_wanted = starts_from_users_code(state) and not _ASKS_FOR_LAYOUT.search(task)
    said = "\n".join([task, state["progress"]["guidance"] or "", without_code(reply)])
    in_data = not _SPEAKS_OF_CHARACTERS.search(said)

    def restore(path: str, olds: Sequence[str], new: str) -> str:
        is_main = path == main_path(state) and not state["background"]["project"]
        grammar = language if is_main and language in LANGUAGES else language_of_path(path)
        return restore_untouched(path, grammar, olds, new, in_data=in_data) if is_wanted else new

    return restore
