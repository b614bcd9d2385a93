"""One request to a model, and the dialects in which servers want to be asked."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from indict.models.endpoint import Endpoint
from indict.models.errors import Fault, blames_format
from indict.models.schemas import anthropic_schema, strict_schema
from indict.schema.result import Role

_RESPONSES_ONLY = re.compile(r"codex|^(gpt-[\d.]+|o\d)-(pro|sol)\b|deep-research")
_OPENAIS_OWN = re.compile(r"(^|/)(gpt-\d|o\d\b)")


@dataclass(frozen=True, kw_only=True)
class Ask:
    max_tokens: int
    # How far the cap may be raised when reasoning uses it up. None: not at all.
    most_tokens: int | None = None
    model: str | None = None
    role: Role | None = None
    temperature: float | None = None
    seed: int | None = None
    # A JSON schema for the reply. It is a wish: the reply must still be read with care.
    schema: dict[str, Any] | None = None
    # The language, when the reply should be code.
    code_in: str | None = None


@dataclass(frozen=True)
class Dialect:
    """What is known of how one model wants to be asked."""

    uses_responses: bool = False
    reply_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    # Some servers read only the old name of the cap, and some reject one name or the other.
    cap_names: tuple[str, ...] = ("max_completion_tokens", "max_tokens")
    # The parameters that it does not take.
    rejects: frozenset[str] = frozenset()
    # The cap that its reasoning has needed, and the largest that it allows.
    needed_cap: int = 0
    largest_cap: int | None = None

    @classmethod
    def first(cls, endpoint: Endpoint) -> "Dialect":
        if endpoint.kind == "anthropic":
            return cls(cap_names=("max_tokens",), rejects=frozenset({"seed"}))
        is_openai = endpoint.kind == "openai"
        if endpoint.address.names_responses or (
            is_openai and _RESPONSES_ONLY.search(endpoint.model)
        ):
            return cls()._on_responses()
        return cls(cap_names=("max_completion_tokens",)) if is_openai else cls()

    def cap(self, ask: Ask) -> int:
        cap = max(ask.max_tokens, min(self.needed_cap, ask.most_tokens or 0))
        return min(cap, self.largest_cap or cap)

    def left_out(self, ask: Ask) -> list[str]:
        """The settings that were asked for, and are not sent."""
        return [name for name in _sampling(ask) if name in self.rejects]

    def plainer(
        self, endpoint: Endpoint, ask: Ask, fault: Fault, error: BaseException
    ) -> "Dialect | None":
        """A dialect that may avoid `error`, or None when there is none left to try."""
        text = str(error)
        may_switch = endpoint.kind in ("openai", "compatible") and not self.uses_responses
        is_likely = fault in (Fault.MODEL, Fault.REQUEST) and _RESPONSES_ONLY.search(endpoint.model)
        if fault in (Fault.REQUEST, Fault.SETTING) and not blames_format(error):
            optional = [*_sampling(ask), "cache_control", *["store"] * self.uses_responses]
            blamed = {name for name in optional if re.search(rf"\b{name}\b", text, re.IGNORECASE)}
            if blamed - self.rejects:
                return replace(self, rejects=self.rejects | blamed)
            caps = [name for name in self.cap_names if name in text]
            if caps and len(self.cap_names) > 1:
                # "X is not supported, use Y" names the culprit first.
                culprit = min(caps, key=text.index)
                return replace(self, cap_names=tuple(n for n in self.cap_names if n != culprit))
        if may_switch and (fault is Fault.API or (is_likely and not blames_format(error))):
            return self._on_responses()
        if fault is not Fault.REQUEST or ask.schema is None or self.reply_format == "text":
            return None
        has_json_mode = self.reply_format == "json_schema" and endpoint.kind != "anthropic"
        return replace(self, reply_format="json_object" if has_json_mode else "text")

    def _on_responses(self) -> "Dialect":
        return replace(
            self,
            uses_responses=True,
            cap_names=("max_output_tokens",),
            rejects=self.rejects | {"seed"},
        )


def _sampling(ask: Ask) -> dict[str, float]:
    given = {"temperature": ask.temperature, "seed": ask.seed}
    return {name: value for name, value in given.items() if value is not None}


def call_arguments(endpoint: Endpoint, dialect: Dialect, ask: Ask, cap: int) -> dict[str, Any]:
    if endpoint.kind == "given":
        return {}
    arguments: dict[str, Any] = {
        name: value for name, value in _sampling(ask).items() if name not in dialect.rejects
    }
    if endpoint.kind == "anthropic":
        if ask.schema and dialect.reply_format == "json_schema":
            form = {"type": "json_schema", "schema": anthropic_schema(ask.schema)}
            arguments["output_config"] = {"format": form}
        return arguments | {"max_tokens": cap}
    # Given as an argument, response_format makes the client raise on a reply it cannot parse.
    body: dict[str, Any] = dict.fromkeys(dialect.cap_names, cap)
    if ask.schema and dialect.reply_format != "text":
        kind = {"type": dialect.reply_format}
        named = _named_schema(endpoint, ask.schema) if dialect.reply_format == "json_schema" else {}
        if dialect.uses_responses:
            body["text"] = {"format": kind | named}
        else:
            body["response_format"] = kind | ({"json_schema": named} if named else {})
    if dialect.uses_responses and "store" not in dialect.rejects:
        body["store"] = False  # Unlike chat completions, this API keeps what it is sent.
    if endpoint.too_small:
        body |= _guard_rails(ask)
    return arguments | {"extra_body": body}


def _named_schema(endpoint: Endpoint, schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's models keep to a schema only if it is strict. Other servers enforce it as it is."""
    if endpoint.address.is_azure:
        return {"name": "critique", "strict": True, "schema": strict_schema(schema, ())}
    if endpoint.kind == "openai" or _OPENAIS_OWN.search(endpoint.model):
        return {"name": "critique", "strict": True, "schema": strict_schema(schema)}
    return {"name": "critique", "schema": schema}


def _guard_rails(ask: Ask) -> dict[str, Any]:
    """llama.cpp's options for a model that would otherwise ramble until it is cut off."""
    # DRY sampling breaks long repeats only. A plain repeat penalty turns critiques into noise.
    rails: dict[str, Any] = {"dry_multiplier": 0.8, "dry_allowed_length": 12}
    rails["dry_sequence_breakers"] = ["```"]
    if ask.code_in:
        rails["grammar"] = f'root ::= "```{ask.code_in}\\n" ([^`] | "`" [^`])+ "```"'
    return rails
