"""A model's reply, and what its provider says of how it ended."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from indict.models.replies import without_reasoning

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

Ending = Literal["whole", "cut_off", "refused", "broken"]

_WORDS: dict[Ending, str] = {
    "whole": "stop end_turn stop_sequence eos eos_token end endoftext complete completed finished "
    "normal tool_calls tool_call tool_use function_call",
    "cut_off": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "refused": "content_filter content_filtered refusal safety recitation prohibited_content "
    "blocklist spii sensitive guardrail_intervened error_toxic",
}
_ENDINGS = {word: ending for ending, words in _WORDS.items() for word in words.split()}
_FINISH_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")


@dataclass(frozen=True)
class Reply:
    # Without the model's reasoning.
    text: str
    # A ModelSource never returns one that is broken.
    ending: Ending = "whole"
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    # The provider's own word for the ending.
    finish: str = ""
    is_mostly_reasoning: bool = False
    # Input that was stored in the provider's cache, which some charge more for.
    cache_write_tokens: int = 0
    # Reasoning that is billed, but that Gemini and xAI count only in the total.
    unlisted_tokens: int = 0
    # The provider's service tier, such as "flex".
    tier: str = ""

    @property
    def has_usage(self) -> bool:
        return bool(self.input_tokens or self.output_tokens)

    @property
    def uncached_tokens(self) -> int:
        """Some gateways leave the cached tokens out of their count of the input."""
        rest = self.input_tokens - self.cached_tokens - self.cache_write_tokens
        return rest if rest >= 0 else self.input_tokens


def read_reply(message: AIMessage, *, needs_finish: bool = True) -> Reply:
    """A reply is whole only if the provider says so, unless it is not expected to say anything."""
    finish, refusal = _finish(message), _refusal(message)
    ending = _ENDINGS.get(finish.partition(":")[0], "broken" if finish or needs_finish else "whole")
    usage = message.usage_metadata
    read = (usage.get("input_token_details") if usage else None) or {}
    written = (usage.get("output_token_details") if usage else None) or {}
    # A lone surrogate is legal in JSON, but could be neither saved nor printed.
    raw = (refusal or message.text).encode(errors="replace").decode()
    text, output_tokens = without_reasoning(raw), usage["output_tokens"] if usage else 0
    input_tokens, cached = usage["input_tokens"] if usage else 0, _count(dict(read), "cache_read")
    # Anthropic counts what it stores by how long it keeps it.
    stored = _count(dict(read), "cache_creation") + _count(dict(read), "_input_tokens")
    unlisted = usage["total_tokens"] - input_tokens - output_tokens if usage else 0
    # A total that adds the cached tokens to the input hides no reasoning.
    unlisted = 0 if unlisted == cached + stored else max(unlisted, 0)
    return Reply(
        text,
        "refused" if refusal else ending,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cached_tokens=cached,
        cache_write_tokens=stored,
        unlisted_tokens=unlisted,
        tier=str(message.response_metadata.get("service_tier") or ""),
        finish=finish,
        is_mostly_reasoning=len(text) * 2 <= len(raw.strip())
        or _count(dict(written), "reasoning") * 2 > output_tokens
        or unlisted > output_tokens
        # Hidden reasoning that is not counted apart shows as many tokens for little text.
        or output_tokens > len(raw) * 1.2 + 100,
    )


def _finish(message: AIMessage) -> str:
    metadata = message.response_metadata
    said = [
        *map(metadata.get, _FINISH_KEYS),
        (metadata.get("incomplete_details") or {}).get("reason"),
    ]
    # On the Responses API, the status tells a failure from a reply that only stopped early.
    status = metadata.get("status")
    if (
        status
        and status not in ("completed", "incomplete")
        and metadata.get("object") == "response"
    ):
        return str(status).lower()
    return str(next(filter(None, said), status or "")).lower()


def _refusal(message: AIMessage) -> str:
    blocks = [block for block in message.content if isinstance(block, dict)]
    said = [message.additional_kwargs.get("refusal"), *(block.get("refusal") for block in blocks)]
    return str(next(filter(None, said), ""))


def _count(details: dict[str, object], name: str) -> int:
    """Priority and flex tiers prefix the key."""
    return sum(n for key, n in details.items() if key.endswith(name) and isinstance(n, int))
