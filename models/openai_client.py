"""LangChain's OpenAI client, set up for one endpoint. It is slow to import."""

from typing import Any

from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from openai import BaseModel, DefaultAsyncHttpxClient

from indict.models.endpoint import Endpoint


class _Client(ChatOpenAI):
    def _create_chat_result(
        self, response: dict[str, Any] | BaseModel, generation_info: dict[str, Any] | None = None
    ) -> ChatResult:
        """OpenRouter reports a failure inside the choice, where LangChain would drop it."""
        result = super()._create_chat_result(response, generation_info)
        body = response if isinstance(response, dict) else response.model_dump(warnings=False)
        for choice, generation in zip(body["choices"], result.generations, strict=True):
            if choice.get("error"):
                generation.generation_info = {"finish_reason": "error"}
        return result

    async def _agenerate(self, *arguments: Any, **options: Any) -> ChatResult:
        """A gateway may answer a request to the Responses API with a chat completion."""
        try:
            return await super()._agenerate(*arguments, **options)
        except (TypeError, AttributeError, KeyError) as error:
            answer = getattr(error, "response", None)
            if answer is None or '"choices"' not in answer.text:
                raise
            return self._create_chat_result(answer.json())


def openai_client(endpoint: Endpoint, options: dict[str, object], responses: bool) -> ChatOpenAI:
    address = endpoint.address.for_responses() if responses else endpoint.address
    options = options | {
        "base_url": address.base,
        "default_query": address.query or None,
        # Left open, the client would choose by the model's name, whatever the server.
        "use_responses_api": responses,
    }
    if responses and address.deployment:
        options["model"] = address.deployment
    if endpoint.kind == "embedded":
        # It is on loopback, where the user's proxy cannot reach.
        options["http_async_client"] = DefaultAsyncHttpxClient(trust_env=False)
    # An Entra token, which is a JWT, goes only as a bearer token.
    elif address.is_azure and endpoint.key and not endpoint.key.startswith("eyJ"):
        options["default_headers"] = {"api-key": endpoint.key}
        # Unlike Authorization, this header would follow a redirect to another host.
        options["http_async_client"] = DefaultAsyncHttpxClient(follow_redirects=False)
    return _Client.model_validate(options)
