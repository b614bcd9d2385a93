"""Finds a .NET SDK on the host. Its program lies at the top of its installation, with no bin/."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from indict.tools.sandbox.backend import MissingProgram
from indict.tools.sandbox.backends.exposure import Exposure

OLDEST_SDK = 8

# Not the whole folder: ~/.dotnet also holds the user's certificates, keys and tools.
_PARTS = ("dotnet", "host", "sdk", "sdk-manifests", "shared", "packs", "library-packs", "metadata")
# Conda's build loads these from the folder above its own.
_CONDA_LIBRARIES = ("libicu*.so*", "libstdc++.so*", "libgcc_s.so*", "libssl.so*", "libcrypto.so*")
_USUAL_PLACES = ("~/.dotnet", "/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet")


def find_dotnet() -> Exposure:
    """The first installation that has a recent SDK. One with only a runtime is passed over."""
    root = next(filter(_has_sdk, map(Path, map(os.path.realpath, _places()))), None)
    if root is None:
        raise MissingProgram("dotnet")
    readable = [root / part for part in _PARTS]
    if (root.parent.parent / "conda-meta").is_dir():
        readable += [path for name in _CONDA_LIBRARIES for path in root.parent.glob(name)]
    return Exposure(
        [*map(str, readable)],
        links={"bin/dotnet": str(root / "dotnet")},
        env={"DOTNET_ROOT": str(root)},
    )


def _places() -> Iterator[str]:
    if program := shutil.which("dotnet"):
        yield os.path.dirname(os.path.realpath(program))
    if named := os.environ.get("DOTNET_ROOT"):
        yield named
    # Conda puts nothing in an environment's bin/, which may be all of it that is on PATH.
    yield from (f"{one}/../lib/dotnet" for one in os.get_exec_path() if os.path.isabs(one))
    yield from map(os.path.expanduser, _USUAL_PLACES)


def _has_sdk(root: Path) -> bool:
    compilers = root.glob("sdk/*/Roslyn/bincore/csc.dll")
    majors = (path.parents[2].name.partition(".")[0] for path in compilers)
    return os.access(root / "dotnet", os.X_OK) and any(
        major.isdecimal() and int(major) >= OLDEST_SDK for major in majors
    )
