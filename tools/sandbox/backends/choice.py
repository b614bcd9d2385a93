"""Chooses a backend by running something in it."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable

from indict.tools.sandbox.backend import (
    Backend,
    Command,
    MissingProgram,
    SandboxConfig,
    SandboxUnavailable,
)
from indict.tools.sandbox.backends import container
from indict.tools.sandbox.backends.e2b import E2BBackend
from indict.tools.sandbox.backends.landlock import LandlockBackend
from indict.tools.sandbox.backends.lent_python import find_python, lend_python
from indict.tools.sandbox.backends.pipe import WardenDied

# Backends hold nothing of an event loop, so one that has worked serves every thread.
_chosen: dict[tuple[SandboxConfig, str | None], Backend] = {}


async def choose_backend(config: SandboxConfig) -> Backend:
    """The first backend that works, or SandboxUnavailable with what stands in each one's way."""
    if config.backend == "none":
        raise SandboxUnavailable(
            "The sandbox is off (--sandbox none); use --sandbox auto to run code."
        )
    key = (config, os.environ.get("VIRTUAL_ENV"))
    if key in _chosen:
        return _chosen[key]
    await asyncio.to_thread(find_python, config.python)
    names: list[str] = [config.backend]
    if config.backend == "auto":
        names = ["landlock", "container", *(["e2b"] if config.e2b_api_key else [])]
    problems = []
    for name in names:
        try:
            return _chosen.setdefault(key, await _STARTERS[name](config))
        except SandboxUnavailable as problem:
            problems.append(str(problem))
    raise SandboxUnavailable(" ".join(problems))


async def probe_backends(config: SandboxConfig) -> dict[str, str | None]:
    """Each backend's problem, or None when it works. E2B bills, so it is tried only if chosen."""

    async def problem(name: str) -> str | None:
        if name == "e2b" and config.e2b_api_key and config.backend != "e2b":
            return "E2B has a key but was not tried, as it bills; use --sandbox e2b to try it."
        try:
            await _STARTERS[name](config)
        except SandboxUnavailable as error:
            return str(error)
        return None

    return {name: await problem(name) for name in _STARTERS}


async def _landlock(config: SandboxConfig) -> Backend:
    remedy = "use --sandbox container or e2b."
    if sys.platform != "linux":
        raise SandboxUnavailable(f"Landlock needs Linux; {remedy}")
    python = await asyncio.to_thread(lend_python, config.python)
    for namespaces in (True, False):
        backend = LandlockBackend(python, namespaces=namespaces)
        if (cause := await _obstacle(backend)) is None:
            return backend
    raise SandboxUnavailable(f"Landlock does not work here ({cause}); {remedy}")


async def _container(config: SandboxConfig) -> Backend:
    image = config.image or container.DEFAULT_IMAGE
    engines = await asyncio.to_thread(container.installed_engines)
    problems, silent = [], []
    for engine in engines:
        if await asyncio.to_thread(container.has_image, engine, image):
            backend = container.ContainerBackend(engine, image)
            if (cause := await _obstacle(backend)) is None:
                return backend
            problems.append(
                f"{engine} cannot run {image} ({cause}); check {engine}, and that the image has "
                "python3 and sh."
            )
        elif cause := await asyncio.to_thread(container.why_unreachable, engine):
            silent.append(f"{engine}: {cause}")
        elif not problems:
            build = container.build_command(engine, config)
            problems.append(f"The image {image} is missing; build it with `{build}`.")
    said = f" ({'; '.join(silent)})" if silent else ""
    raise SandboxUnavailable(
        " ".join(problems)
        or f"No container engine is running{said}; install and start Docker or Podman."
    )


async def _e2b(config: SandboxConfig) -> Backend:
    if not config.e2b_api_key:
        raise SandboxUnavailable("E2B has no key; set E2B_API_KEY.")
    backend = E2BBackend(config)
    if cause := await _obstacle(backend):
        raise SandboxUnavailable(f"E2B cannot run Python ({cause}); check --e2b-template.")
    return backend


async def _obstacle(backend: Backend) -> str | None:
    try:
        async with backend.open({}, ["python3"]) as box:
            done = await box.run(Command(["python3", "-c", "print(6 * 7)"], timeout=30))
    except WardenDied as error:
        return error.cause
    except MissingProgram as error:
        return str(error)
    if done.stdout.split()[-1:] == ["42"]:
        return None
    return (done.stderr.strip().splitlines() or ["a test program printed nothing"])[-1]


_STARTERS: dict[str, Callable[[SandboxConfig], Awaitable[Backend]]] = {
    "landlock": _landlock,
    "container": _container,
    "e2b": _e2b,
}
