"""Which endpoint serves a model."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from indict.models.address import Address, read_address
from indict.models.errors import Rejected
from indict.schema.secrets import public_url

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_MODEL = "gpt-5.4-mini"
ANTHROPIC_MODEL = "claude-sonnet-5-5"

Kind = Literal["openai", "anthropic", "compatible", "embedded", "given"]


@dataclass(frozen=True)
class ModelConfig:
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    anthropic_api_key: str | None = field(default=None, repr=False)
    anthropic_url: str | None = None
    local_model: str | None = None
    # Seconds for one request. None: three minutes, or fifteen for the embedded model.
    request_timeout: float | None = None
    # The prices that the operator states. See `read_prices`.
    price: str = ""

    @property
    def is_embedded(self) -> bool:
        return bool(self.local_model) or not (
            self.base_url or self.api_key or self.anthropic_api_key
        )


@dataclass(frozen=True)
class Endpoint:
    """One model, and where it is served."""

    kind: Kind
    model: str
    url: str = field(default="", repr=False)
    key: str | None = field(default=None, repr=False)
    too_small: bool = False
    notice: str | None = None

    @property
    def place(self) -> str:
        names = {"embedded": "the embedded model", "given": "the chat model given"}
        return names.get(self.kind) or public_url(self.url)

    @property
    def address(self) -> Address:
        return read_address(self.url)

    @property
    def key_variable(self) -> str:
        return "ANTHROPIC_API_KEY" if self.kind == "anthropic" else "OPENAI_API_KEY"


def find_endpoint(config: ModelConfig, model: str | None) -> Endpoint:
    """Blocks while the embedded model downloads and starts."""
    if config.is_embedded:
        return _embedded(config, model)
    wants_claude = not config.api_key or (model or "").startswith("claude")
    if config.anthropic_api_key and not config.base_url and wants_claude:
        url = config.anthropic_url or ANTHROPIC_URL
        return Endpoint("anthropic", model or ANTHROPIC_MODEL, url, config.anthropic_api_key)
    url = config.base_url or OPENAI_URL
    is_openai = urlsplit(url).hostname == urlsplit(OPENAI_URL).hostname
    name = model or read_address(url).deployment or OPENAI_MODEL
    return Endpoint("openai" if is_openai else "compatible", name, url, config.api_key)


def _embedded(config: ModelConfig, model: str | None) -> Endpoint:
    from indict.models.embedded import start_embedded

    if model and not config.local_model:
        raise Rejected(
            f"The model {model!r} is named, but no endpoint serves it. Set OPENAI_API_KEY or "
            "--base-url, or name a model for this machine with --local-model."
        )
    server = start_embedded(config.local_model)
    return Endpoint(
        "embedded", server.name, server.base_url, server.api_key, server.too_small, server.notice
    )
