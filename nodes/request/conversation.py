"""Chat: the task in the messages, and whether it continues the last one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from indict.models.replies import fenced_blocks
from indict.nodes.request.language import names_a_language
from indict.schema.languages import TEXT, find_language
from indict.schema.result import Request
from indict.schema.state import SPEAKER_NAME, Previous, State
from indict.tools.sandbox import defined_names

if TYPE_CHECKING:
    from langchain_core.messages import AnyMessage

_LEAD_IN = (
    r"\W*(?:(?:ok(?:ay)?|good|great|thanks?|thank you|please|now|next|then|and|but"
    r"|can you|could you)\W+)*"
)
_NEW_WORK = re.compile(
    rf"{_LEAD_IN}(?:(?:new|another|different|unrelated)\b|write|create|implement|build|generate"
    r"|define|design|give me|i need an?\b|i want an?\b|make (?:me )?an?\b|an? |in \S+, )",
    re.IGNORECASE,
)
# These verbs change code, whatever follows them: "use a set", "raise an error".
_ADJUSTS = (
    r"add|use|handle|support|allow|accept|raise|throw|return|avoid|ignore|skip|include|keep|log"
    r"|reject|treat|switch|stop|don't|do not|never|only"
)
# These start a new task if "a" follows them: "fix a broken URL", "simplify a fraction".
_ALTERS = (
    r"make|change|rename|remove|delete|drop|fix|refactor|rewrite|update|extend|simplify|replace"
    r"|optimi[sz]e|improve|speed up|clean up|document"
)
_EDIT = re.compile(rf"{_LEAD_IN}(?:{_ADJUSTS}|{_ALTERS})\b", re.IGNORECASE)
_GOES_ON = re.compile(
    rf"{_LEAD_IN}(?:also|instead|try again|it|that|this|same|what about|what if|no,|actually)(?!\w)"
    r"|.*\b(?:too|as well|instead|again)\W*$",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:the|that|this|your) (?:previous|last|same|earlier|above|existing) "
    r"(?:one|code|function|solution|version|answer)\b|\b(?:code|function) above\b",
    re.IGNORECASE,
)
_ENDS_IN_PRONOUN = re.compile(r"\b(?:for|of|to) (?:it|this|that)\W*$", re.IGNORECASE)
# "It" after "a string" is that string.
_PRONOUN = re.compile(
    r"\W*(?:(?!an? )\S+ ){0,4}(?:it|its|this|the result|the output)\b"
    r"|.*\b(?:the|your) (?:code|function|class|script)\b",
    re.IGNORECASE,
)
# A task that brings its own input: "from a list", "two numbers", "a given date".
_OWN_INPUT = re.compile(
    r"\b(?:(?:from|in|of|to|into|for|on|inside|within|between|across|takes|given) (?:an?|two)"
    r"|given|nth|n-th)\b",
    re.IGNORECASE,
)
_OWN_OBJECT = re.compile(
    rf"{_LEAD_IN}(?:(?!(?:{_ADJUSTS})\b)\w+ (?:an?|two)|add (?:up|two|three|all))\b(?! more)",
    re.IGNORECASE,
)
# "Remove punctuation from text" is about any text, and "remove the print" about our code.
_IN_GENERAL = re.compile(
    rf"{_LEAD_IN}(?:{_ALTERS}) (?!the |comments? |loops? |recursion )(?P<object>[a-z]+) "
    r"(?:from|in|to|by|with) (?!the (?!\w+est )|it\b)",
    re.IGNORECASE,
)
_ABOUT_THE_CODE = re.compile(
    rf"{_LEAD_IN}\w+ (?:sure\b|the (?:return \w+|result|output|default|signature)\b|"
    r"(?:(?!(?:from|in|of|to|for|an?) )\S+ |(?<= )an? ){0,3}?"
    r"(?:support|check|guard|docstrings?|hints?|annotations?|param(?:eter)?s?|arguments?|options?"
    r"|flag|validation|handling|tests?|bugs?|typo|case|errors?|\w+Error|exceptions?|return type"
    r"|signature|result|output|default|None|null)\b(?! (?:from|in|to|of) an? (?!empty)))"
    r"|.*\ban? (?:empty|missing|negative|invalid|null) ",
    re.IGNORECASE,
)


def chat_task(state: State) -> str | None:
    """The last human message that we have not answered."""
    for message in reversed(state.get("messages", [])):
        if message.type == "human":
            return str(message.text)
        if message.name == SPEAKER_NAME:
            break
    return None


def chat_system(state: State) -> str | None:
    return next((m.text for m in reversed(state.get("messages", [])) if m.type == "system"), None)


def earlier_work(state: State) -> Previous | None:
    if "previous" in state:
        return state["previous"]
    return _from_history(state.get("messages", []))


def is_follow_up(task: str, previous: Previous) -> bool:
    """By wording alone, which costs no model call. The `follow_up` input overrides it."""
    if _POINTS_BACK.search(task):
        return True
    has_input = bool(_OWN_INPUT.search(task))
    if _ENDS_IN_PRONOUN.search(task) and not has_input:
        return True
    if _NEW_WORK.match(task):
        return False
    if _GOES_ON.match(task) or _PRONOUN.match(task):
        return True
    stands_alone = has_input or bool(_OWN_OBJECT.match(task)) or names_a_language(task)
    if general := _IN_GENERAL.match(task):
        stands_alone |= general["object"] not in re.findall(r"\w+", previous["code"])
    if _names_the_code(task, previous, stands_alone):
        return True
    if not (_EDIT.match(task) or re.match(r"\W*now\b", task, re.IGNORECASE)):
        return False
    return not stands_alone or bool(_ABOUT_THE_CODE.match(task))


def _names_the_code(task: str, previous: Previous, stands_alone: bool) -> bool:
    """Whether the task uses a name from the last code as a name, and not as a plain word."""
    language = previous["request"]["language"]
    names = set() if language == TEXT else defined_names(language, previous["code"])
    for name in (names - {"main"}) & set(re.findall(r"\w+", task)):
        as_name = rf"`{name}\b|\b{name}(?:\(| (?:should|must|fails|is|does|returns|function)\b)"
        is_verb = re.match(rf"{_LEAD_IN}{name}\b", task, re.IGNORECASE)
        is_no_word = "_" in name or not name[1:].islower()
        if is_no_word or re.search(as_name, task) or not (stands_alone or is_verb):
            return True
    return False


def _from_history(messages: list[AnyMessage]) -> Previous | None:
    """Without a thread, a chat client sends the whole history each time."""
    task, previous = None, None
    for message in messages:
        if message.type == "human":
            task = message.text
        elif message.type == "ai" and task and (blocks := fenced_blocks(message.text)):
            language = find_language(blocks[0].tag) or "python"
            request = Request(
                task=task, language=language, tests=None, system=None, code_before=None
            )
            previous = Previous(request=request, code=blocks[0].code, checks=[])
    return previous
