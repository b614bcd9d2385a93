"""A caller's queued and running work, as the server's own API tells it.

The server is asked each time, and no count is kept here. So a run stops counting however it ends,
and the count outlasts a restart and takes in the runs that other workers accepted.
"""

import itertools
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx
from starlette.types import ASGIApp

from indict.server.callers import own_token

_PAGE = 100
# In this order, so that a run which starts between the two questions is seen.
_ACTIVE = ("pending", "running")


@dataclass(frozen=True)
class ActiveRun:
    thread: str
    id: str
    created: str


class Workload:
    def __init__(self, app: ASGIApp, caller: str) -> None:
        self._http = httpx.AsyncClient(
            transport=httpx.ASGITransport(app, raise_app_exceptions=False),
            base_url="http://localhost",
            headers={"Authorization": f"Bearer {own_token(caller)}"},
            trust_env=False,
        )
        # Servers call a thread idle once one of its runs is cancelled, though others may remain.
        self._watched: set[str] = set()
        # Without this, LangGraph's server sends each thread's whole state. Aegra rejects it.
        self._ids_only: dict[str, Any] = {"select": ["thread_id"]}

    def watch(self, thread: str) -> None:
        """Look at this thread until it has no active run, whatever status it claims."""
        self._watched.add(thread)

    async def runs(self) -> list[ActiveRun]:
        threads = set(self._watched)
        for offset in itertools.count(0, _PAGE):
            page = await self._busy_threads(offset)
            threads |= {thread["thread_id"] for thread in page}
            if len(page) < _PAGE:
                break
        found = {run.id: run for thread in threads for run in await self.runs_on(thread)}
        self._watched = {run.thread for run in found.values()}
        return list(found.values())

    async def runs_on(self, thread: str) -> list[ActiveRun]:
        found = {}
        for status in _ACTIVE:
            query = {"status": status, "limit": 1000, "select": ["run_id", "created_at"]}
            for run in await self._get(f"{_path(thread)}/runs", query) or []:
                found[run["run_id"]] = ActiveRun(thread, run["run_id"], run["created_at"])
        return list(found.values())

    async def is_from_cron(self, run: ActiveRun) -> bool:
        """False too on a server that does not say, such as Aegra."""
        stored = await self._get(f"{_path(run.thread)}/runs/{run.id}") or {}
        return "cron_id" in stored.get("kwargs", {}).get("config", {}).get("configurable", {})

    async def crons(self) -> int:
        response = await self._http.post("/runs/crons/count", json={})
        return 0 if response.status_code == 404 else int(response.raise_for_status().json())

    async def cancel(self, run: ActiveRun) -> None:
        # It may have ended meanwhile, which is as good.
        await self._http.post(f"{_path(run.thread)}/runs/{run.id}/cancel")

    async def _busy_threads(self, offset: int) -> Any:
        search = {"status": "busy", "limit": _PAGE, "offset": offset}
        response = await self._http.post("/threads/search", json=search | self._ids_only)
        if response.status_code == 422 and self._ids_only:
            self._ids_only = {}
            return await self._busy_threads(offset)
        return response.raise_for_status().json()

    async def _get(self, path: str, query: dict[str, Any] | None = None) -> Any:
        """The answer, or None if the id names nothing. Any other failure raises."""
        response = await self._http.get(path, params=query)
        return None if response.status_code in (404, 422) else response.raise_for_status().json()


def _path(thread: str) -> str:
    return f"/threads/{quote(thread, safe='', errors='replace')}"
