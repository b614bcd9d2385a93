"""The host's side of the conversation with a warden, however the lines travel."""

import asyncio
import base64
import io
import json
import zipfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from indict.schema.errors import InputError
from indict.tools.sandbox.backend import (
    Command,
    Completed,
    KeptBuild,
    MissingProgram,
    SandboxUnavailable,
)
from indict.tools.sandbox.backends import transfer
from indict.tools.sandbox.layout import WORK, Layout

# Sends one request and returns the reply, within so many seconds.
Exchange = Callable[[bytes, float], Awaitable[bytes]]
# Ends a box but for the build that was set aside in the given root.
Hold = Callable[[str], Awaitable[KeptBuild | None]]

# What a healthy warden may need on a busy machine, beyond a command's own time.
PATIENCE = 60.0
SECONDS_TO_KEEP = 300


class WardenBox:
    def __init__(self, exchange: Exchange, hold: Hold | None = None) -> None:
        self._hold = hold
        self.folder = ""
        self._exchange = exchange
        self._layout = Layout()
        self._turn = asyncio.Lock()

    async def fill(
        self,
        files: Mapping[str, bytes],
        programs: Sequence[str],
        layout: Layout | None,
        seconds: float = 0,
        shares_disk: bool = False,
    ) -> None:
        """`seconds` is for whatever must be prepared before the warden can answer.

        A warden that shares our disk takes a project's files from there itself.
        """
        self._layout = plan = layout or Layout()
        for path in map(PurePosixPath, [*files, *plan.files]):
            if path.is_absolute() or ".." in path.parts or not path.parts:
                raise InputError(f"{str(path)!r} is not a path inside the sandbox's folder.")
        placed = {f"{WORK}/{PurePosixPath(path)}": data for path, data in files.items()}
        parts = transfer.from_memory({**placed, **plan.files}, plan.modes)
        if plan.copied and not shares_disk:
            parts = chain(parts, transfer.from_disk(plan.copied))
        batches = transfer.batches(parts)
        last: list[transfer.Part] = []
        while batch := await asyncio.to_thread(next, batches, None):
            if last:
                await self._ask(seconds, action="put", parts=last)
            last = batch
        rest = layout and {
            "folders": layout.folders,
            "texts": layout.texts,
            "links": layout.links,
            "copied": vars(layout.copied) if layout.copied and shares_disk else None,
            "loans": [vars(loan) for loan in layout.loans],
            "cached": layout.cached,
        }
        reply = await self._ask(seconds, action="open", parts=last, programs=programs, layout=rest)
        self.folder = reply["folder"]

    async def run(self, command: Command) -> Completed:
        reply = await self._ask(
            command.timeout,
            action="run",
            argv=list(command.argv),
            timeout=command.timeout,
            env={**self._layout.env, **command.env},
            memory_mb=command.memory_mb,
            path=self._layout.path,
            project=self._layout.project,
        )
        return Completed(**reply)

    async def read(self, path: str, limit: int = 1_000_000) -> bytes | None:
        pieces = []
        for start in range(0, limit or 1, transfer.BATCH_BYTES):
            size = min(limit - start, transfer.BATCH_BYTES)
            data = (await self._ask(0, action="read", path=path, limit=size, start=start))["data"]
            if data is None:
                return None
            pieces.append(base64.b64decode(data))
            if len(pieces[-1]) < size:
                break
        return b"".join(pieces)

    async def sizes(self, path: str, limit: int) -> dict[str, int]:
        return dict((await self._ask(0, action="sizes", path=path, limit=limit))["sizes"])

    async def keep_build(self) -> KeptBuild | None:
        if self._hold is None:
            return None
        reply = await self._ask(SECONDS_TO_KEEP, action="keep", project=self._layout.project)
        return await self._hold(self.folder.removesuffix(f"/{WORK}")) if reply["kept"] else None

    async def _ask(self, seconds: float, /, **request: object) -> dict[str, Any]:
        async with self._turn:
            line = await self._exchange(json.dumps(request).encode(), seconds + PATIENCE)
        try:
            reply = dict(json.loads(line))
        except (ValueError, TypeError):
            raise SandboxUnavailable(
                "The sandbox gave an unreadable reply; run `indict doctor`."
            ) from None
        if "missing" in reply:
            raise MissingProgram(reply["missing"])
        if "error" in reply:
            raise SandboxUnavailable(f"The sandbox failed ({reply['error']}); run `indict doctor`.")
        return reply


@cache
def warden_archive() -> bytes:
    """The warden as a zip file that another machine's Python can import."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for source in sorted(Path(__file__).with_name("warden").glob("*.py")):
            archive.writestr(f"warden/{source.name}", source.read_bytes())
    return buffer.getvalue()
