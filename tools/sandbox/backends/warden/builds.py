"""Sets aside what later boxes may safely reuse of a build, once its command has ended.

Programs made these folders, so nothing is moved or written through a link.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

# In the box's root, where no program can reach. Beneath it, each product has its path in the box.
KEPT = "kept"
GO_CACHE = "work/.home/.cache/go-build"

_YEAR_2100 = 4_102_444_800 * 10**9
# Go's cache goes by content, but does not see what C or assembly includes from another folder.
_UNTRACKED_BY_GO = re.compile(
    rb'(?m)^[ \t]*(import\b.*)?["`]C["`](?![,:])|^[ \t]*#[ \t]*include[ \t]*"[^"\n]*/'
)
# Cargo names each thing that it builds by its package and a hash.
_UNIT = re.compile(r"(.+)-([0-9a-f]{16})")


def set_aside(root: str, project: str) -> bool:
    """Whether there was anything to keep. `project` is its path from the box's root."""
    files = list(_files(f"{root}/{project}"))
    products = list(_go_products(root, files))
    for path in files:
        if path.endswith("/.rustc_info.json"):
            target = os.path.dirname(path)
            if built := list(_cargo_products(root, target)):
                # Cargo marks a folder as its own only when it makes it.
                products += [*built, *filter(os.path.isfile, [f"{target}/CACHEDIR.TAG"])]
    unfinished = f"{root}/{KEPT}.unfinished"
    for path in products:
        place = unfinished + path[len(root) :]
        os.makedirs(os.path.dirname(place), exist_ok=True)
        shutil.move(path, place)
    if products:
        os.rename(unfinished, f"{root}/{KEPT}")
    return bool(products)


def _go_products(root: str, files: list[str]) -> Iterator[str]:
    cache = f"{root}/{GO_CACHE}"
    if not (_is_direct(cache) and any(path.endswith("/go.mod") for path in files)):
        return
    sources = (path for path in files if path.endswith((".go", ".s")))
    if any(path.endswith((".swig", ".swigcxx")) for path in files) or any(
        _UNTRACKED_BY_GO.search(_read(path)) for path in sources
    ):
        return
    # Go reuses no test result that is older than this.
    with suppress(FileNotFoundError):
        os.unlink(f"{cache}/testexpire.txt")
    with open(f"{cache}/testexpire.txt", "x") as file:
        file.write(f"{_YEAR_2100}\n")
    yield cache


def _cargo_products(root: str, target: str) -> Iterator[str]:
    """Only what was built from packages outside the project.

    Cargo judges by modification times, so nothing made from the project's files is left for it
    to judge: no binary, no build script's output, and no record that they were ever built.
    """
    profiles = _entries(target)
    for profile in [*profiles, *(inner for outer in profiles for inner in _entries(outer))]:
        records = _entries(f"{profile}/.fingerprint")
        units = [unit for path in records if (unit := _UNIT.fullmatch(os.path.basename(path)))]
        if not units:
            continue
        packages = {unit[2]: unit[1] for unit in units}
        scripts, compiled = _entries(f"{profile}/build"), _entries(f"{profile}/deps")
        outside: set[str] = set()
        inside: set[str] = set()
        for path in [*compiled, *(file for script in scripts for file in _entries(script))]:
            if path.endswith(".d") and (package := packages.get(_hash(path))):
                is_outside = _lists_only_outside_sources(path, root, f"{profile}/build/{package}-")
                (outside if is_outside else inside).add(package)
        reusable = outside - inside
        for path in [*records, *scripts, *compiled]:
            if packages.get(_hash(path)) in reusable:
                yield path


def _lists_only_outside_sources(listing: str, root: str, generated: str) -> bool:
    """`listing` is rustc's list of the files that it read. The project's may be relative."""
    lines = re.findall(r"(?m)^([^#\n].*):$", os.fsdecode(_read(listing)))
    sources = [os.path.normpath(line.replace("\\ ", " ")) for line in lines]
    lent = (f"{root}/work/.home/.cargo/registry/", f"{root}/work/.home/.cargo/git/")
    written = [path for path in sources if not path.startswith(generated)]
    return bool(written) and all(
        path.startswith(lent) or (path.startswith("/") and not path.startswith(f"{root}/"))
        for path in written
    )


def _hash(path: str) -> str:
    return os.path.basename(path).partition(".")[0].rpartition("-")[2]


def _files(folder: str) -> Iterator[str]:
    if _is_direct(folder):
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if name != "node_modules"]
            yield from (f"{parent}/{name}" for name in names)


def _entries(folder: str) -> list[str]:
    return [entry.path for entry in os.scandir(folder)] if _is_direct(folder) else []


def _is_direct(folder: str) -> bool:
    return os.path.isdir(folder) and os.path.realpath(folder) == folder


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(2**24)
