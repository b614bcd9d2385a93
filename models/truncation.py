"""Telling from the reported usage whether a server read the whole prompt.

Ollama cuts a prompt that is too long down to its context, or in later versions to half of it. It
drops the start, answers as if nothing had happened, and counts only the tokens that it kept.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from indict.models.reply import Reply

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

# No server's context is this small, so a lower count is a gateway's placeholder.
_SMALLEST_CONTEXT = 1001
_PADDING_WORDS = 64
# Tokenizers split text at these boundaries first, so each piece is at least one token.
_PIECE = re.compile(r"(?:[^\w\n]|_)?[^\W\d_]+|\d{1,3}| ?(?:[^\w\s]|_)+\n*|\s+")


def was_cut(messages: Sequence[BaseMessage], reply: Reply) -> Literal["yes", "maybe", "no"]:
    read, text = reply.input_tokens, "\n".join(message.text for message in messages)
    expected = len(text.encode(errors="replace")) / 4
    is_whole_context = _is_power_of_two(read) or _is_power_of_two(read + 1)
    if read < _SMALLEST_CONTEXT and not (is_whole_context and read > 500):
        return "no"
    if read < 0.95 * expected:
        # The lower of two estimates, since text full of spaces or long words takes few tokens.
        expected = min(expected, _pieces(text))
    # Some gateways leave the cached tokens out of their count.
    if read + reply.cached_tokens < 0.7 * expected:
        return "yes"
    is_suspect = is_whole_context and (read > 4000 or read < len(text) // 4 - 1)
    # Text as dense as a table of numbers has far more tokens than its length suggests.
    is_half_context = _is_power_of_two(read - 2) or _is_power_of_two(read - 3)
    is_suspect = is_suspect or (is_half_context and _pieces(text) > 1.5 * read)
    return "maybe" if is_suspect or read < 0.95 * expected else "no"


def padded(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """A slightly longer prompt. A server that counts no more tokens in it is at its limit."""
    longer = messages[-1].text + "\n" + " and" * _PADDING_WORDS
    return [*messages[:-1], messages[-1].model_copy(update={"content": longer})]


def is_same_count(reply: Reply, to_padded: Reply) -> bool:
    return abs(to_padded.input_tokens - reply.input_tokens) < _PADDING_WORDS // 8


def _pieces(text: str) -> int:
    return sum(1 for _ in _PIECE.finditer(text))


def _is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1
