"""Search in Wikipedia, through langchain-community."""

import asyncio
import importlib.util
import threading
import time
import warnings
from concurrent.futures import Future
from functools import partial
from importlib.metadata import version
from types import ModuleType, SimpleNamespace
from typing import Any

from indict.schema.evidence import Passage
from indict.tools.knowledge.errors import LookupFailed

_PUBLIC_API = "https://en.wikipedia.org/w/api.php"
# Each page costs three requests.
_PAGES = 2
_NAME_A_CONTACT = (
    " It limits clients that name no contact: set INDICT_WIKIPEDIA_CONTACT to your email address "
    "or a URL."
)
_importing = threading.Lock()


async def search_wikipedia(
    query: str, url: str | None, timeout: float, contact: str | None
) -> list[Passage]:
    deadline = time.monotonic() + timeout
    answer: Future[list[Passage]] = Future()

    def work() -> None:
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(_search(query, url or _PUBLIC_API, deadline, contact))
            except Exception as error:
                answer.set_exception(error)

    # Not asyncio.to_thread: Python waits for that pool at exit, and a slow server would hold it.
    threading.Thread(target=work, name="wikipedia", daemon=True).start()
    return await asyncio.wrap_future(answer)


def _search(query: str, url: str, deadline: float, contact: str | None) -> list[Passage]:
    with _importing:
        warnings.filterwarnings("ignore", "`langchain-community` is being sunset")
        import requests
        from langchain_community.utilities.wikipedia import WikipediaAPIWrapper
        from wikipedia.exceptions import WikipediaException

    def get(address: str, **options: Any) -> requests.Response:
        left = deadline - time.monotonic()
        if left <= 0:
            raise requests.Timeout
        response = session.get(address, timeout=left, **options)
        if not response.ok:
            remedy = _NAME_A_CONTACT if response.status_code in (403, 429) and not contact else ""
            raise LookupFailed(f"Wikipedia answered with HTTP {response.status_code}.{remedy}")
        return response

    # The wrapper's validator would put the shared client back.
    wrapper = WikipediaAPIWrapper.model_construct(
        wiki_client=_private_client(url, get, contact), top_k_results=_PAGES
    )
    try:
        with requests.Session() as session:
            pages = [document.metadata for document in wrapper.load(query)]
    except requests.Timeout:
        raise TimeoutError from None
    except WikipediaException as error:
        raise LookupFailed(f"Wikipedia could not search. {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError) as error:
        raise LookupFailed(
            f"Wikipedia's answer could not be read ({type(error).__name__})."
        ) from None
    except requests.RequestException as error:
        raise LookupFailed(f"Wikipedia could not be reached ({type(error).__name__}).") from None
    return [
        Passage(source=str(page["source"]), text=f"{page['title']}: {page['summary']}")
        for page in pages
        if page["summary"]
    ]


def _private_client(url: str, get: Any, contact: str | None) -> ModuleType:
    """A copy of the `wikipedia` module for one look-up.

    The module keeps its address (plain http), User-Agent and an unbounded cache in globals, and
    sets no timeout. Changing the shared one would affect other runs, and the program around us.
    """
    spec = importlib.util.find_spec("wikipedia.wikipedia")
    assert spec and spec.loader
    client = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(client)
    comment = contact or "code review tool"
    vars(client).update(
        API_URL=url,
        USER_AGENT=f"indict/{version('indict')} ({comment}) langchain-community",
        requests=SimpleNamespace(get=get),
        exceptions=importlib.import_module("wikipedia.exceptions"),
        # With no parser named, each disambiguation page prints a warning.
        BeautifulSoup=partial(client.BeautifulSoup, features="html.parser"),
    )
    return client
