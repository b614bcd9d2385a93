"""Marking the start of a prompt for Anthropic's cache, which stores only what is marked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage


_MARK = {"cache_control": {"type": "ephemeral"}}
# A request may have four, and the system prompt takes one.
_MOST_MARKS = 3
_FENCED = re.compile(r"^(`{3,})[^`\n]*\n.*?^\1\n", re.MULTILINE | re.DOTALL)


def with_cache_marks(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The same text, with the system prompt and the last of the quoted material marked.

    The cache matches whole blocks. Each fenced part (the task, the draft, a turn) therefore ends
    one, so that a later prompt that has gained turns still matches. The closing instruction differs
    from call to call, and is left unmarked.
    """
    marked = list(messages)
    if marked[0].type == "system" and marked[0].text.strip():
        marked[0] = _in_blocks(marked[0], [marked[0].text], range(1))
    text = marked[-1].text
    ends = [found.end() for found in _FENCED.finditer(text) if found.end() < len(text.rstrip())]
    if ends and marked[-1].type == "human":
        parts = [text[start:end] for start, end in pairwise([0, *ends, len(text)])]
        marked[-1] = _in_blocks(marked[-1], parts, range(len(ends) - _MOST_MARKS, len(ends)))
    return marked


def _in_blocks(message: BaseMessage, parts: list[str], marks: range) -> BaseMessage:
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": part, **(_MARK if at in marks else {})}
        for at, part in enumerate(parts)
    ]
    return message.model_copy(update={"content": blocks})
