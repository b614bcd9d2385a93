"""Reading a base URL as people paste it: with a query, with the operation, or as Azure shows it."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

_AZURE_HOST = re.compile(r"\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$")
_DEPLOYMENT = re.compile(r"/deployments/([^/]+)$")
_OPERATION = re.compile(r"/(chat/completions|responses)$")


@dataclass(frozen=True)
class Address:
    # The client adds the operation to `base`, and then the query.
    base: str
    query: dict[str, str]
    is_azure: bool
    # The Azure deployment that the path names.
    deployment: str | None
    names_responses: bool

    def for_responses(self) -> "Address":
        """Azure serves the Responses API beside its deployments, and not under them."""
        if not self.deployment:
            return self
        query = {name: value for name, value in self.query.items() if name != "api-version"}
        return Address(_DEPLOYMENT.sub("/v1", self.base), query, True, self.deployment, True)


def read_address(url: str) -> Address:
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    path = _OPERATION.sub("", parts.path.rstrip("/"))
    deployment = _DEPLOYMENT.search(path) if "/openai/deployments/" in path else None
    is_azure_host = bool(_AZURE_HOST.search(parts.hostname or ""))
    names_responses = parts.path.rstrip("/").endswith("/responses")
    is_dated_responses = names_responses and "api-version" in query
    if is_azure_host and path in ("", "/openai") and not is_dated_responses:
        path = "/openai/v1"
        query.pop("api-version", None)
    return Address(
        base=f"{parts.scheme}://{parts.netloc}{path}",
        query=query,
        is_azure=is_azure_host or bool(deployment) or "api-version" in query,
        deployment=unquote(deployment[1]) if deployment else None,
        names_responses=names_responses,
    )
