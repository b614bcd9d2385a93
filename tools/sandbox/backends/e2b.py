"""The E2B backend: one hosted virtual machine a box."""

import asyncio
import importlib
import math
import secrets
import shlex
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING

from indict.tools.sandbox.backend import Box, SandboxConfig, SandboxUnavailable
from indict.tools.sandbox.backends.protocol import WardenBox, warden_archive
from indict.tools.sandbox.backends.transfer import size_on_disk
from indict.tools.sandbox.layout import Layout

if TYPE_CHECKING:
    from e2b import AsyncSandbox

# The service ends a machine after this many seconds, even if this process dies before it can.
LIFETIME = 300
# Every box uploads the whole project.
MOST_PROJECT_MB = 50


class E2BBackend:
    name = "e2b"

    def __init__(self, config: SandboxConfig) -> None:
        self._config = config

    @asynccontextmanager
    async def open(
        self, files: Mapping[str, bytes], programs: Sequence[str], layout: Layout | None = None
    ) -> AsyncIterator[Box]:
        if layout:
            await asyncio.to_thread(_refuse_what_cannot_be_sent, layout)
        machine = _Machine(self._config)
        try:
            await machine.install_warden()
            box = WardenBox(machine.exchange)
            await box.fill(files, programs, layout)
            yield box
        finally:
            await asyncio.shield(machine.kill())


def _refuse_what_cannot_be_sent(layout: Layout) -> None:
    remedy = "use --sandbox landlock or container."
    if borrowed := layout.borrowed():
        raise SandboxUnavailable(f"E2B cannot borrow {borrowed[0]} from this machine; {remedy}")
    if size_on_disk(layout.copied) > MOST_PROJECT_MB * 10**6:
        raise SandboxUnavailable(f"E2B takes no project over {MOST_PROJECT_MB} MB; {remedy}")


class _Machine:
    def __init__(self, config: SandboxConfig) -> None:
        self._config = config
        self._root = f"/tmp/indict-{secrets.token_hex(8)}"
        self._expiry = time.monotonic() + LIFETIME
        # A task of its own, so that a machine which arrives after a cancellation is killed too.
        self._creation = asyncio.create_task(self._create())

    async def install_warden(self) -> None:
        archive = await asyncio.to_thread(warden_archive)
        with self._explaining():
            sandbox = await asyncio.shield(self._creation)
            await sandbox.files.write(f"{self._root}.zip", archive)

    async def exchange(self, request: bytes, seconds: float) -> bytes:
        sandbox, root = self._creation.result(), self._root
        start = (
            f"import sys; sys.path.append('{root}.zip'); from warden import serve; "
            f"serve.in_virtual_machine('{root}', '{root}.json')"
        )
        with self._explaining():
            if time.monotonic() + seconds > self._expiry:
                lifetime = max(LIFETIME, math.ceil(seconds))
                self._expiry = time.monotonic() + lifetime
                await sandbox.set_timeout(lifetime)
            await sandbox.files.write(f"{root}.json", request)
            command = shlex.join(["python3", "-I", "-S", "-c", start])
            return (await sandbox.commands.run(command, timeout=seconds)).stdout.encode()

    async def kill(self) -> None:
        # If this fails too, the machine's lifetime ends it.
        with suppress(Exception):
            await (await self._creation).kill()

    async def _create(self) -> "AsyncSandbox":
        sdk = await asyncio.to_thread(importlib.import_module, "e2b_code_interpreter")
        sandbox: AsyncSandbox = await sdk.AsyncSandbox.create(
            template=self._config.e2b_template,
            timeout=LIFETIME,
            allow_internet_access=False,
            api_key=self._config.e2b_api_key,
            api_url=self._config.e2b_api_url,
            sandbox_url=self._config.e2b_sandbox_url,
            # E2B_DEBUG would send commands to this machine instead.
            debug=False,
        )
        return sandbox

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        # The SDK's errors have no common base, and it lets its transports' errors through.
        except Exception as error:
            cause = " ".join(str(error).split()) or type(error).__name__
            if self._config.e2b_api_key:
                cause = cause.replace(self._config.e2b_api_key.strip(), "[key]")
            raise SandboxUnavailable(
                f"E2B failed ({cause[:200]}); check E2B_API_KEY and --e2b-template, "
                "or choose another --sandbox."
            ) from None
