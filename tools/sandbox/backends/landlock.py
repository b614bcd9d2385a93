"""The Landlock backend: the host's own toolchains, confined by the kernel."""

import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from indict.tools.sandbox.backend import Box
from indict.tools.sandbox.backends import exposure
from indict.tools.sandbox.backends.exposure import Exposure
from indict.tools.sandbox.backends.go_cache import go_cache
from indict.tools.sandbox.backends.pipe import Launch, WardenDied, open_box
from indict.tools.sandbox.backends.toolchains import find_build_tools, find_program
from indict.tools.sandbox.layout import Layout

START = "import sys; sys.path += sys.argv[1:]; from warden.confine import on_host; on_host()"


class LandlockBackend:
    name = "landlock"

    def __init__(self, python: Exposure, *, namespaces: bool) -> None:
        self.namespaces = namespaces
        self._programs = {"python3": python}

    def open(
        self, files: Mapping[str, bytes], programs: Sequence[str], layout: Layout | None = None
    ) -> AbstractAsyncContextManager[Box]:
        prepare = partial(self._prepare, programs, layout or Layout())
        return open_box(prepare, files, programs, layout, shares_disk=True)

    def _program(self, name: str) -> Exposure:
        if name not in self._programs:
            found = find_program(name)
            if name == "go":
                found |= go_cache(found.links["bin/go"])
            self._programs[name] = found
        return self._programs[name]

    def _prepare(self, programs: Sequence[str], layout: Layout) -> Launch:
        exposed = exposure.system() | Exposure(layout.borrowed())
        for name in programs:
            exposed |= self._program(name)
        if layout.project:
            exposed |= find_build_tools()
            if "go" in layout.cached and (go := exposed.links.get("bin/go")):
                exposed |= go_cache(go, for_tests=True)
        project = layout.copied.source if layout.copied else None
        root = os.path.join(
            os.path.realpath(tempfile.gettempdir()), f"indict-{secrets.token_hex(8)}"
        )
        plan = {
            "root": root,
            "readable": exposure.without_private_folders(exposed.readable, project),
            "absent": layout.absent,
            "files": exposed.files,
            "links": exposed.links,
            "namespaces": self.namespaces,
            "earlier": layout.earlier,
            "env": {
                **exposed.env,
                "PATH": ":".join([f"{root}/tools/bin", *exposure.PROGRAM_FOLDERS]),
                "INDICT_HOMES": f"{root}/tools/home",
            },
        }
        # The warden's own environment holds none of the user's secrets either.
        env = {"PATH": os.defpath, "HOME": "/", "LANG": "C.UTF-8"}
        if libraries := os.environ.get("LD_LIBRARY_PATH"):
            env["LD_LIBRARY_PATH"] = libraries
        return Launch(
            argv=self._warden_command(),
            first_line=json.dumps(plan).encode(),
            salvage=lambda: shutil.rmtree(root, ignore_errors=True),
            env=env,
            reusable=True,
        )

    def _warden_command(self) -> list[str]:
        sandlock = find_spec("sandlock")
        if sandlock is None or sandlock.origin is None:
            raise WardenDied("the sandlock package is not installed")
        places = [Path(__file__).parent, Path(sandlock.origin).parents[1]]
        return [sys.executable, "-I", "-S", "-c", START, *map(str, places)]
