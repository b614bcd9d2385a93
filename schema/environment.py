"""The services that the operator describes: endpoint, keys, sandbox, search and ceilings."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
)

from indict.schema.errors import InputError
from indict.schema.limits import Ceilings
from indict.schema.money import read_prices


def _http_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be a URL such as http://localhost:11434/v1")
    return url


def _header_safe(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ValueError("should hold only printable ASCII characters")
    return key


def _prices(text: str) -> str:
    read_prices(text)
    return text


Url = Annotated[str, AfterValidator(_http_url)]
Key = Annotated[str, AfterValidator(_header_safe)]


class Environment(BaseModel):
    """Each field is read from INDICT_<NAME>, or else from its usual variable, below."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base_url: Url | None = None
    api_key: Key | None = None
    anthropic_api_key: Key | None = None
    anthropic_url: Url | None = None
    local_model: str | None = None
    request_timeout: PositiveFloat | None = None
    price: Annotated[str, AfterValidator(_prices)] = ""
    sandbox: Literal["auto", "landlock", "container", "e2b", "none"] = "auto"
    python: str | None = None
    image: str | None = None
    e2b_template: str | None = None
    e2b_api_key: Key | None = None
    e2b_api_url: Url | None = None
    e2b_sandbox_url: Url | None = None
    search: Literal["auto", "tavily", "wikipedia", "none"] = "auto"
    search_timeout: PositiveFloat = 15
    tavily_api_key: Key | None = None
    tavily_url: Url | None = None
    wikipedia_url: Url | None = None
    wikipedia_contact: Annotated[str, AfterValidator(_header_safe)] | None = None
    ceilings: Ceilings = Ceilings()
    allowed_models: str = ""
    allow_ungated: bool = False
    max_files_bytes: NonNegativeInt = 2_000_000

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in self if not name.endswith(("_key", "_url"))]

    @property
    def sandbox_fields(self) -> dict[str, Any]:
        names = {"python", "image", "e2b_template", "e2b_api_key", "e2b_api_url", "e2b_sandbox_url"}
        return {"backend": self.sandbox, **self.model_dump(include=names)}


_USUAL_VARIABLES = {
    "base_url": "OPENAI_BASE_URL",
    "api_key": "OPENAI_API_KEY",
    "anthropic_api_key": "ANTHROPIC_API_KEY",
    "anthropic_url": "ANTHROPIC_BASE_URL",
    "e2b_api_key": "E2B_API_KEY",
    "e2b_api_url": "E2B_API_URL",
    "e2b_sandbox_url": "E2B_SANDBOX_URL",
    "tavily_api_key": "TAVILY_API_KEY",
}
# The variables of each field, the one that wins first.
VARIABLES = {
    name: tuple(filter(None, (f"INDICT_{name.upper()}", _USUAL_VARIABLES.get(name))))
    for name in Environment.model_fields
    if name != "ceilings"
}
_CEILING_VARIABLES = {name: f"INDICT_CEILING_{name.upper()}" for name in Ceilings.model_fields}
_WATCHED = (
    *(variable for variables in VARIABLES.values() for variable in variables),
    *_CEILING_VARIABLES.values(),
    "VIRTUAL_ENV",
)


def snapshot(environ: Mapping[str, str]) -> tuple[str | None, ...]:
    """Differs whenever the environment describes other services."""
    return tuple(map(environ.get, _WATCHED))


def read_environment(given: Mapping[str, Any], environ: Mapping[str, str]) -> Environment:
    """What is `given` wins over the variables."""
    given = {name: value for name, value in given.items() if value is not None}
    if "base_url" in given and "local_model" in given:
        raise InputError("A base URL and a local model are both named. Choose one.")
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for name, variables in VARIABLES.items():
        for variable in reversed(variables):
            if value := environ.get(variable, "").strip():
                values[name], sources[name] = value, variable
    if "base_url" in given:
        values.pop("local_model", None)
    values["ceilings"] = {n: environ[v] for n, v in _CEILING_VARIABLES.items() if environ.get(v)}
    try:
        return Environment.model_validate(values | given)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][-1])
        source = (sources | _CEILING_VARIABLES).get(name)
        if name in given or source is None:
            source = f"--{name.replace('_', '-')}"
        # The value is not repeated, since it may be a key.
        rule = first["msg"].removeprefix("Input ").removeprefix("Value error, ")
        raise InputError(f"{source} cannot be used: it {rule}.") from None
