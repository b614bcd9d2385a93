import asyncio

import pytest
from langchain_core.messages import HumanMessage

from indict.models.endpoint import Endpoint
from indict.models.source import Ask, ModelConfig, ModelSource


@pytest.fixture
def asker(endpoint, monkeypatch):
    """Makes a function that asks the scripted model `m`, through the real client of that kind."""
    monkeypatch.setattr("indict.models.source.FIRST_WAIT", 0.0001)

    def make(kind="compatible", model="m", path="/v1"):
        url = endpoint.url.removesuffix("/v1") + ("" if kind == "anthropic" else path)
        found = Endpoint(kind, model, url, "stand-in-key")
        monkeypatch.setattr("indict.models.source.find_endpoint", lambda *_: found)
        source = ModelSource(ModelConfig(base_url=url))

        def ask(prompt="Reply in JSON.", receipt=None, **options):
            messages = [HumanMessage(prompt)] if isinstance(prompt, str) else prompt
            return runner.run(source.ask(messages, Ask(**{"max_tokens": 4096} | options), receipt))

        return ask

    with asyncio.Runner() as runner:
        yield make
