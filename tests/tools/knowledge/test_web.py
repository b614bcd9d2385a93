import asyncio
import subprocess
import sys

import pytest

from indict.nodes.runtime.services import make_services
from indict.schema.environment import read_environment
from indict.schema.errors import InputError
from indict.tools.knowledge import LookupFailed, SearchConfig, search_web
from tests.tools.knowledge.stand_ins import Tavily, Wikipedia


@pytest.fixture
def tavily():
    with Tavily() as stand_in:
        yield stand_in


@pytest.fixture
def wikipedia():
    with Wikipedia() as stand_in:
        yield stand_in


def search(stand_in, text="sql injection", **options):
    if isinstance(stand_in, Tavily):
        own = {"tavily_api_key": stand_in.key, "tavily_url": stand_in.url}
    else:
        own = {"provider": "wikipedia", "wikipedia_url": stand_in.url}
    return asyncio.run(search_web(SearchConfig(**own | options), text))


@pytest.mark.parametrize(
    ("provider", "key", "active"),
    [
        ("auto", "k", "tavily"),
        ("auto", None, None),
        ("auto", " ", None),
        ("tavily", "k", "tavily"),
        ("wikipedia", "k", "wikipedia"),
        ("none", "k", None),
    ],
)
def test_provider_follows_the_choice_and_the_key(provider, key, active):
    assert SearchConfig(provider, key).active == active


@pytest.mark.parametrize(("provider", "remedy"), [("tavily", "TAVILY_API_KEY"), ("bing", "auto")])
def test_unusable_provider_is_an_input_error(provider, remedy):
    with pytest.raises(InputError, match=remedy):
        SearchConfig(provider)


def test_key_is_absent_from_the_repr():
    assert "secret" not in repr(SearchConfig(tavily_api_key="secret"))


@pytest.mark.parametrize(
    "options",
    [{"tavily_api_key": None}, {"tavily_api_key": "a\nb"}, {"provider": "none"}, {"text": " \n"}],
)
def test_nothing_is_sent_without_a_key_a_provider_and_a_query(tavily, options):
    with pytest.raises(LookupFailed):
        search(tavily, **options)
    assert tavily.requests == []


def test_tavily_results_become_passages(tavily):
    text = "Query parameters: Bind values with placeholders."
    assert search(tavily) == [{"source": "https://example.org/parameters", "text": text}]


def test_long_query_and_long_results_are_cut(tavily):
    tavily.results = [{"title": "T", "url": "https://example.org", "content": "word\n" * 999}] * 9
    passages = search(tavily, "query " * 999)
    assert len(tavily.requests[0].data["query"]) == 400
    assert [500 < len(passage["text"]) <= 600 for passage in passages] == [True] * 3


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (400, "rejected the query"),
        (401, "rejected the key"),
        (403, "plan's limits"),
        (429, "rate limit"),
        (432, "plan's limits"),
        (433, "plan's limits"),
        (500, "HTTP 500"),
    ],
)
def test_tavily_error_is_one_line_without_the_key(tavily, status, cause):
    tavily.fail(status, f"No.\nYour key is {tavily.key}. " * 50)
    with pytest.raises(LookupFailed, match=cause) as raised:
        search(tavily)
    assert "tvly" not in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("service", [Tavily, Wikipedia])
@pytest.mark.parametrize("body", [b"<html>", [], {"results": [1], "query": 1}])
def test_unreadable_answer_is_a_failed_lookup(service, body):
    with service() as stand_in, pytest.raises(LookupFailed, match="could not be read"):
        stand_in.failure = 200, body
        search(stand_in)


@pytest.mark.parametrize("service", [Tavily, Wikipedia])
def test_silent_service_times_out(service):
    with service() as stand_in, pytest.raises(LookupFailed, match=r"did not answer in 0\.2 s"):
        stand_in.hangs = True
        search(stand_in, timeout=0.2)


@pytest.mark.parametrize("service", [Tavily, Wikipedia])
def test_stopped_service_is_a_failed_lookup(service):
    with service() as stand_in:
        pass
    with pytest.raises(LookupFailed, match="could not be reached"):
        search(stand_in)


@pytest.mark.filterwarnings("error::UserWarning")
def test_wikipedia_gives_summaries_and_skips_disambiguation_pages(wikipedia):
    wikipedia.pages = {"Salt": None, "Salt (cryptography)": "A salt is random data."}
    source = "https://en.wikipedia.org/wiki/Salt_(cryptography)"
    text = "Salt (cryptography): A salt is random data."
    assert search(wikipedia, "salt") == [{"source": source, "text": text}]
    assert all(sent.headers["user-agent"].startswith("indict/") for sent in wikipedia.requests)


def test_wikipedia_is_told_the_contact_that_the_environment_names(wikipedia):
    variables = {
        "INDICT_SEARCH": "wikipedia",
        "INDICT_WIKIPEDIA_URL": wikipedia.url,
        "INDICT_WIKIPEDIA_CONTACT": "ops@example.org",
    }
    assert asyncio.run(search_web(make_services(read_environment({}, variables)).search, "salt"))
    assert all("(ops@example.org)" in sent.headers["user-agent"] for sent in wikipedia.requests)
    with pytest.raises(InputError, match="INDICT_WIKIPEDIA_CONTACT"):
        read_environment({}, {"INDICT_WIKIPEDIA_CONTACT": "two\nlines"})


def test_wikipedia_lookups_share_no_state(wikipedia):
    import wikipedia as shared

    assert search(wikipedia)
    with Wikipedia({}) as other:
        assert search(other) == []
    assert "wikipedia.org" in shared.wikipedia.API_URL


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ((403, b"Set a user-agent."), "HTTP 403.*INDICT_WIKIPEDIA_CONTACT"),
        ((429, b"Too many requests."), "HTTP 429"),
        ((200, {"error": {"info": "Search is too busy."}}), "too busy"),
    ],
)
def test_wikipedia_error_names_its_cause(wikipedia, failure, cause):
    wikipedia.failure = failure
    with pytest.raises(LookupFailed, match=cause):
        search(wikipedia)


def test_abandoned_wikipedia_lookup_neither_prints_nor_holds_the_process(wikipedia):
    wikipedia.hangs = True
    program = f"""
import asyncio, sys
from indict.tools.knowledge import SearchConfig, search_web
assert not {{"langchain_community", "tavily", "numpy"}} & set(sys.modules)
async def main():
    config = SearchConfig("wikipedia", wikipedia_url={wikipedia.url!r}, timeout=600)
    lookup = asyncio.create_task(search_web(config, "salt"))
    await asyncio.to_thread(sys.stdin.read)
asyncio.run(main())
"""
    command = [sys.executable, "-W", "default::DeprecationWarning", "-c", program]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert wikipedia.asked.wait(60)
            _, printed = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, printed) == (0, b"")
