"""Tells which installed Python packages are the project itself.

Tests that imported such a copy would judge the original in place of the draft. When in doubt, a
package is taken to be the project's: the worst that can then happen is an import that fails.
"""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import Distribution
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from indict.tools.project.tree import Tree

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_NAME = re.compile(
    r"(?ms)^\[(?:project|tool\.poetry|metadata)\](?:(?!^\[).)*?^name\s*[=:]\s*[\"']?([\w.-]+)"
    r"|\bsetup\(.*?\bname\s*=\s*[\"']([\w.-]+)"
)
_SAMPLES = re.compile(r"(^|/)(tests?|testing|testdata|fixtures|examples?|docs?)/")
_MOST_MODULES = 2000


@dataclass(frozen=True)
class Copy:
    """An installed package or module that is the project's."""

    # From the folder that it is installed in, such as "jinja2" or "zope/event".
    name: str
    # The same, but for a compiled module the name of its source.
    source: str
    # Its place in the project, from the folder above the root. None if it has none there.
    original: str | None


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def installed_from(distribution: Distribution) -> Path | None:
    with suppress(ValueError, KeyError, TypeError):
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        if "dir_info" in origin:
            return Path(unquote(urlsplit(origin["url"]).path))
    return None


class OwnPackages:
    def __init__(self, tree: Tree, folder_name: str) -> None:
        """Paths start with `folder_name`, since the root may itself be a package."""
        self._root = tree.root
        self._top = folder_name
        # Deleted files count: a draft that deletes a module must not be given the installed one.
        paths = {*tree.on_disk, *tree.changes}
        self._modules = {f"{folder_name}/{path}" for path in paths if path.endswith(".py")}
        self._by_name = defaultdict(list)
        folders = set()
        for path in self._modules:
            above, _, name = path.rpartition("/")
            self._by_name[name].append(path)
            folders.add(above)
        self._folder_names = {name for above in folders for name in above.split("/")}
        self._source_folders = {folder_name, ""}
        # By the name of each distribution that the project declares, the folder that declares it.
        self.declared: dict[str, str] = {}
        base = Tree(tree.root, tree.on_disk)
        for manifest in sorted(PurePosixPath(path) for path in paths if path.endswith(MANIFESTS)):
            if manifest.name in MANIFESTS and not _SAMPLES.search(str(manifest)):
                folder = PurePosixPath(folder_name, manifest.parent)
                self._source_folders |= {str(folder / part) for part in ("", "src", "lib")}
                for version in (base, tree):
                    text = (version.read(str(manifest), 200_000) or b"").decode(errors="replace")
                    if found := _NAME.search(text):
                        self.declared[canonical(found[1] or found[2])] = str(folder)
        self._source_folders |= {f"{folder_name}/src", f"{folder_name}/lib"}

    def is_own(self, distribution: Distribution) -> bool:
        return self.folder_of(distribution) is not None

    def folder_of(self, distribution: Distribution) -> str | None:
        """The project's folder that it is built from, if there is one."""
        origin = installed_from(distribution)
        real = origin and Path(os.path.realpath(origin))
        if real and self._root and real.is_relative_to(self._root):
            folder = str(PurePosixPath(self._top, real.relative_to(self._root)))
            if folder in self._source_folders:
                return folder
        return self.declared.get(canonical(name_of(distribution)))

    def copies(self, folder: Path, distributions: Iterable[Distribution] = ()) -> list[Copy]:
        """Those in a folder of Python's search path, which holds `distributions`."""
        own = {path for one in distributions if self.is_own(one) for path in _installed_files(one)}
        claimed = {str(part) for path in map(PurePosixPath, own) for part in (path, *path.parents)}
        return list(self._copies(folder, "", claimed))

    def _copies(self, folder: Path, parent: str, claimed: set[str]) -> Iterator[Copy]:
        for entry in sorted((folder / parent).iterdir()):
            name, stem = parent + entry.name, entry.name.partition(".")[0]
            if entry.suffix not in ("", ".py", ".so"):
                continue
            is_own = name in claimed
            if not stem.isidentifier() or stem == "__pycache__" or "editable" in stem:
                continue
            if not (is_own or stem in self._folder_names or f"{stem}.py" in self._by_name):
                continue
            if entry.is_dir() and not (entry / "__init__.py").exists():
                # A namespace, which other distributions may share.
                yield from self._copies(folder, f"{name}/", claimed)
            else:
                source = name if entry.is_dir() else f"{parent}{stem}.py"
                original = self._original(entry, source, is_own)
                if original or is_own:
                    yield Copy(name, source, original)

    def _original(self, installed: Path, name: str, is_own: bool) -> str | None:
        modules = [""]
        if installed.is_dir():
            found = islice(installed.rglob("*.py"), _MOST_MODULES)
            modules = [f"/{path.relative_to(installed).as_posix()}" for path in found]
        votes = Counter(
            path.removesuffix(module)
            for module in modules
            for path in self._by_name.get((name + module).rpartition("/")[2], ())
            if path.endswith(module)
        )
        ranked = sorted(votes, key=lambda path: (-votes[path], path.count("/"), path))
        namesakes = [path for path in ranked if f"/{path}".endswith(f"/{name}")]
        for path in sorted(namesakes, key=lambda path: not self._is_in_source_folder(path, name)):
            above = path.removesuffix(name).rstrip("/")
            usual = self._is_in_source_folder(path, name)
            if not usual and f"{above}/__init__.py" in self._modules:
                continue  # A vendored copy, which is imported by another name.
            if is_own or (usual and f"{path}/__init__.py" in self._modules):
                return path
            if installed.is_dir() and f"{path}/__init__.py" not in self._modules:
                continue  # A mere folder of that name.
            if 2 * votes[path] >= len(modules) and (usual or not _SAMPLES.search(path)):
                return path
        # setuptools can install a folder under another name.
        if is_own and ranked and installed.is_dir() and votes[ranked[0]] == len(modules):
            return next((path for path in ranked if not _SAMPLES.search(f"{path}/")), None)
        return None

    def _is_in_source_folder(self, path: str, name: str) -> bool:
        return path.removesuffix(name).rstrip("/") in self._source_folders


def name_of(distribution: Distribution) -> str:
    """From its folder's name, which is far quicker than parsing its metadata."""
    return Path(str(getattr(distribution, "_path", ""))).stem.partition("-")[0]


def _installed_files(distribution: Distribution) -> list[str]:
    if record := distribution.read_text("RECORD"):
        return [line.rsplit(",", 2)[0] for line in record.splitlines()]
    names = (distribution.read_text("top_level.txt") or "").split()
    return [*names, *(f"{name}.py" for name in names)]
