"""Web search: which provider answers, and the bounds on what goes out and comes back."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal, get_args

from indict.schema.errors import InputError
from indict.schema.evidence import Passage
from indict.tools.knowledge.errors import LookupFailed
from indict.tools.knowledge.excerpt import excerpt
from indict.tools.knowledge.tavily_search import search_tavily
from indict.tools.knowledge.wikipedia_search import search_wikipedia

Provider = Literal["auto", "tavily", "wikipedia", "none"]

_PASSAGES = 3
_PASSAGE_CHARS = 600
_SOURCE_CHARS = 300
_FAILURE_CHARS = 300
_QUERY_CHARS = {"tavily": 400, "wikipedia": 300}


@dataclass(frozen=True)
class SearchConfig:
    provider: Provider = "auto"
    tavily_api_key: str | None = field(default=None, repr=False)
    # Tavily's base URL, and the URL of a MediaWiki `api.php`. None is the public service.
    tavily_url: str | None = None
    wikipedia_url: str | None = None
    timeout: float = 15
    # An email address or a URL, at which Wikimedia can reach whoever runs the searches.
    wikipedia_contact: str | None = None

    def __post_init__(self) -> None:
        if self.provider not in get_args(Provider):
            known = ", ".join(get_args(Provider))
            raise InputError(
                f"Unknown search provider {self.provider[:40]!r}. Use one of: {known}."
            )
        if self.provider == "tavily" and not _key(self):
            raise InputError("Tavily needs a key. Set TAVILY_API_KEY, or use --search wikipedia.")

    @property
    def active(self) -> Literal["tavily", "wikipedia"] | None:
        if self.provider == "wikipedia":
            return "wikipedia"
        return "tavily" if self.provider != "none" and _key(self) else None


async def search_web(config: SearchConfig, text: str) -> list[Passage]:
    """A few short passages on `text`, which is all that leaves the machine."""
    provider, key = config.active, _key(config)
    if provider is None:
        raise LookupFailed("Web search is off. Set TAVILY_API_KEY, or use --search wikipedia.")
    query = " ".join(text.split()).encode(errors="replace").decode()[: _QUERY_CHARS[provider]]
    if not query:
        raise LookupFailed("The query has no text to search for.")
    try:
        async with asyncio.timeout(config.timeout):
            if provider == "tavily":
                found = await search_tavily(
                    query, _PASSAGES, key, config.tavily_url, config.timeout
                )
            else:
                found = await search_wikipedia(
                    query, config.wikipedia_url, config.timeout, config.wikipedia_contact
                )
    except TimeoutError:
        raise LookupFailed(f"{provider.title()} did not answer in {config.timeout:g} s.") from None
    except LookupFailed as error:
        # A service may quote the key in its complaint.
        message = str(error).replace(key, "[key]") if key else str(error)
        raise LookupFailed(excerpt(message, _FAILURE_CHARS)) from None
    return [
        Passage(
            source=excerpt(passage["source"], _SOURCE_CHARS),
            text=excerpt(passage["text"], _PASSAGE_CHARS),
        )
        for passage in found[:_PASSAGES]
    ]


def _key(config: SearchConfig) -> str:
    return (config.tavily_api_key or "").strip()
