"""Lends a Python environment to a project's box, as a new virtualenv made of links.

The user's virtualenv is not used as it stands, because an install of the project in it leads to
the original. In ours, whatever led there leads to the draft.
"""

import os
import re
import sys
import threading
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import Distribution
from pathlib import Path

from indict.schema.errors import InputError
from indict.tools.project.tree import Tree
from indict.tools.sandbox.backends.lent_python import (
    Interpreter,
    describe,
    find_python,
    pytest_paths,
)
from indict.tools.sandbox.layout import BOX, Layout
from indict.tools.sandbox.lending.offer import Offer, with_names
from indict.tools.sandbox.lending.own_packages import (
    MANIFESTS,
    Copy,
    OwnPackages,
    canonical,
    installed_from,
    name_of,
)

VENV = "tools/python"
_SHEBANG = f"#!{BOX}/{VENV}/bin/python\n"
_OTHER_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "pom.xml", "composer.json")
_PYTEST = "import sys\nfrom pytest import console_main\nsys.exit(console_main())\n"
_ENTRY_POINT = """import sys
from {module} import {first}
if __name__ == "__main__":
    sys.exit({function}())
"""


def chosen_python(choice: str | None, root: Path | None) -> Interpreter | None:
    """The user's: the one that they name, the active one, or the project's own virtualenv."""
    path = find_python(choice)
    if choice or path != sys.executable or _is_active(path):
        return describe(path)
    found = (_project_venv(root, name) for name in (".venv", "venv")) if root else ()
    return next(filter(None, found), None)


def _is_active(python: str) -> bool:
    active = os.environ.get("VIRTUAL_ENV")
    return bool(active and Path(python).is_relative_to(active))


def _project_venv(root: Path, name: str) -> Interpreter | None:
    """Runs nothing of the virtualenv, which came with the project and so is not trusted."""
    venv = root / name
    with suppress(OSError, InputError):
        home = re.search(r"(?m)^home *= *(.+)", (venv / "pyvenv.cfg").read_text(errors="replace"))
        candidates = [venv / "bin/python", *([Path(home[1].strip(), "python3")] if home else [])]
        for program in (Path(os.path.realpath(path)) for path in candidates):
            named = re.fullmatch(r"(python|pypy)[\d.]*t?", program.name)
            if named and program.is_file() and not program.is_relative_to(root):
                python = describe(str(program))
                packages = Path(os.path.realpath(venv / python.site))
                if packages.is_dir() and packages.is_relative_to(os.path.realpath(venv)):
                    shares = "include-system-site-packages = true" in home.string if home else False
                    folders = [str(packages), *(python.packages if shares else [])]
                    return replace(python, packages=folders, venv=str(venv))
    return None


class PythonLoans:
    """Remembers the offers for one reading of a project, since each reads every package's record.

    A project is read anew for each task, so a package that is installed meanwhile is seen then.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reading: frozenset[str] | None = None
        self._offers: dict[Hashable, Offer] = {}

    def offer(
        self, tree: Tree, place: str, lender: Interpreter | None, foreign: Interpreter | None
    ) -> Offer:
        # An offer goes by which files there are, and by the text of manifests alone.
        files = frozenset(
            (path, data if path.endswith(MANIFESTS) else data is None)
            for path, data in tree.changes.items()
            if path.endswith(MANIFESTS) or data is None or path not in tree.on_disk
        )
        key = (files, tree.lent, place, repr(lender), repr(foreign))
        with self._lock:
            if tree.on_disk is not self._reading or tree.root is None:
                self._reading, self._offers = tree.on_disk, {}
            if key not in self._offers:
                self._offers[key] = _lend_python(tree, place, lender, foreign)
            return self._offers[key]


def _lend_python(
    tree: Tree, place: str, lender: Interpreter | None, foreign: Interpreter | None
) -> Offer:
    """`foreign` is the Python of an image, which runs the lent packages in place of their own."""
    runner = foreign or lender
    assert runner
    # Our own packages are worth lending, and a mention, only where Python may be written.
    is_other = any(name in tree for name in _OTHER_MANIFESTS) and not any(
        path.endswith(".py") for path in (*tree.on_disk, *tree.changes)
    )
    if lender and is_other and lender.venv == sys.prefix and not _is_active(sys.executable):
        lender = replace(lender, packages=[])
    venv = _Venv(tree, place, runner, lender, has_own_packages=foreign is not None)
    if lender is None:
        return Offer(venv.layout())
    layout, warnings = venv.layout(), list(venv.warnings)
    if foreign is None:
        layout |= Layout(readable=lender.installation())
    elif (foreign.version != lender.version or sys.platform != "linux") and venv.compiled:
        compiled = with_names("compiled packages", venv.compiled)
        warnings.append(
            f"The {compiled} were built for this machine's Python {lender.version} and may not "
            f"load in the image's {foreign.version}; use --sandbox landlock, or an image that "
            "matches."
        )
    where = Path(lender.venv or lender.prefix)
    if tree.root and where.is_relative_to(tree.root):
        where = where.relative_to(tree.root)
        # Commands and makefiles often call .venv/bin/python.
        paths = (*tree.on_disk, *tree.changes)
        if where.parts and not any(f"{path}/".startswith(f"{where}/") for path in paths):
            layout |= Layout(links={f"{place}/{where}": f"{BOX}/{VENV}"})
    names = sorted(venv.names, key=lambda name: (name != "pytest", name))
    if lender.venv != sys.prefix or not where.is_absolute():
        return Offer(layout, [with_names(f"the Python environment {where}", names)], warnings)
    # This plugin comes with one of our own dependencies, and adds seconds to every start of pytest.
    layout |= Layout(env={"PYTEST_ADDOPTS": "-p no:langsmith_plugin"})
    if is_other:
        return Offer(layout)
    return Offer(layout, [with_names("indict's own Python environment", names)])


class _Venv:
    def __init__(
        self,
        tree: Tree,
        place: str,
        runner: Interpreter,
        lender: Interpreter | None,
        *,
        has_own_packages: bool,
    ) -> None:
        self._tree = tree
        self._above, _, self._top = place.rpartition("/")
        self._site = f"{VENV}/{runner.site}"
        self._own = OwnPackages(tree, self._top)
        self._texts = {
            f"{VENV}/pyvenv.cfg": f"home = {os.path.dirname(runner.executable)}\n"
            f"include-system-site-packages = {str(has_own_packages).lower()}\n",
            f"{VENV}/bin/activate": "# It is active already.\n",
        }
        programs = ("python", "python3", f"python{runner.version}")
        self._links = {f"{VENV}/bin/{name}": runner.executable for name in programs}
        self._namespaces: set[str] = set()
        self._readable: list[str] = []
        # Folders of the box that Python must search, and the host's folders that they stand for.
        self._search: list[str] = []
        self._checkouts = {str(tree.root): self._top} if tree.root else {}
        self._venv = lender and lender.venv and Path(os.path.realpath(lender.venv))
        self.names: list[str] = []
        self.compiled: list[str] = []
        self.warnings: list[str] = []
        for folder in lender.packages if lender else ():
            self._add_packages(Path(os.path.realpath(folder)))
        if self._venv:
            self._add_programs(self._venv / "bin")
        if not has_own_packages and f"{self._site}/pytest" not in self._links:
            for path in pytest_paths():
                self._readable.append(str(path))
                self._link(path.name, str(path))
        self._texts.setdefault(f"{VENV}/bin/pytest", _SHEBANG + _PYTEST)
        self._search_the_projects_sources()
        self._texts[f"{self._site}/_draft.pth"] = "".join(f"{one}\n" for one in self._search)

    def layout(self) -> Layout:
        return Layout(
            texts=self._texts,
            links=self._links,
            readable=self._readable,
            env={"VIRTUAL_ENV": f"{BOX}/{VENV}"},
            path=[f"{BOX}/{VENV}/bin"],
        )

    def _add_packages(self, folder: Path) -> None:
        self._readable.append(str(folder))
        records = sorted([*folder.glob("*.dist-info"), *folder.glob("*.egg-info")])
        distributions = [Distribution.at(path) for path in records]
        for distribution in distributions:
            self._add_distribution(distribution)
        copies = self._own.copies(folder, distributions)
        for copy in copies:
            self._redirect(copy)
        left_out = {copy.name for copy in copies}
        for entry in sorted(folder.iterdir()):
            if f"{self._site}/{entry.name}" in self._texts:
                continue
            if entry.suffix == ".pth":
                lines = (self._path_line(line, folder) for line in _text(entry).splitlines())
                self._texts[f"{self._site}/{entry.name}"] = "\n".join(lines) + "\n"
            elif (
                entry.suffix == ".py"
                and (entry.name[0] == "_" or "editable" in entry.name)
                and entry.name not in left_out
            ):
                self._texts[f"{self._site}/{entry.name}"] = self._in_box(_text(entry))
            else:
                self._link_around(folder, entry.name, left_out)

    def _add_distribution(self, distribution: Distribution) -> None:
        name, origin = canonical(name_of(distribution)), installed_from(distribution)
        if (folder := self._own.folder_of(distribution)) is None:
            self.names.append(name.replace("_", "-"))
            if re.search(r"\.so,", distribution.read_text("RECORD") or ""):
                self.compiled.append(self.names[-1])
        elif origin:
            # It may have been installed from another checkout, or by another path to this one.
            self._checkouts.setdefault(str(origin), folder)
        with suppress(ValueError, TypeError, AttributeError):
            for script in distribution.entry_points.select(group="console_scripts"):
                if re.fullmatch(r"\w[\w.+-]*", script.name) and not script.name.startswith(
                    "python"
                ):
                    first = script.attr.partition(".")[0]
                    code = _ENTRY_POINT.format(
                        module=script.module, first=first, function=script.attr
                    )
                    self._texts.setdefault(f"{VENV}/bin/{script.name}", _SHEBANG + code)

    def _add_programs(self, folder: Path) -> None:
        """Those that are no entry point: compiled ones, and scripts that were installed whole."""
        for program in sorted(folder.iterdir()) if folder.is_dir() else ():
            place = f"{VENV}/bin/{program.name}"
            if place in self._texts or place in self._links or program.is_symlink():
                continue
            if not (program.is_file() and os.access(program, os.X_OK)):
                continue
            with program.open("rb") as file:
                first = file.readline(500)
            if first.startswith(b"\x7fELF"):
                self._readable.append(str(program))
                self._links[place] = str(program)
            elif re.match(rb"#!.*python", first):
                self._texts[place] = _SHEBANG + self._script(program)

    def _script(self, program: Path) -> str:
        """One that is the project's own runs from the draft."""
        for path in (f"{folder}{program.name}" for folder in ("bin/", "scripts/", "tools/", "")):
            if path in self._tree.on_disk or path in self._tree.changes:
                draft = f"{BOX}/{self._above}/{self._top}/{path}"
                return f"import runpy\nrunpy.run_path({draft!r}, run_name='__main__')\n"
        return self._in_box(_text(program).partition("\n")[2])

    def _path_line(self, line: str, site: Path) -> str:
        """A line of a .pth file, which is code or a folder to search."""
        if not line.strip() or line.startswith(("#", "import ", "import\t")):
            return self._in_box(line)
        folder = Path(os.path.realpath(site / line.rstrip()))
        copies = self._own.copies(folder) if folder.is_dir() else []
        if (moved := self._in_box(str(folder))) != str(folder):
            # The folder may be one that git ignores, such as setuptools' tree of links.
            if not self._is_in_project(moved):
                for copy in copies:
                    self._redirect(copy)
            for record in folder.glob("*.egg-info"):
                self._readable.append(str(record))
                self._link(record.name, str(record))
            return moved
        for copy in copies:
            self._redirect(copy)
        egg = canonical(folder.name.partition("-")[0]) if folder.suffix == ".egg" else None
        if copies or egg in self._own.declared:
            return ""
        if self._venv and folder.is_relative_to(self._venv) and self._venv != self._tree.root:
            self._readable.append(str(folder))
        elif folder.exists() and not any(
            folder.is_relative_to(one) for one in (site, *self._tree.lent)
        ):
            self.warnings.append(
                f"The editable install in {folder} is not lent; name it with --with."
            )
        return str(folder)

    def _is_in_project(self, moved: str) -> bool:
        inner = f"{moved}/".removeprefix(f"{BOX}/{self._above}/{self._top}/")
        return any(path.startswith(inner) for path in self._tree.on_disk)

    def _in_box(self, text: str) -> str:
        """`text` with each path into the project leading to the draft. The virtualenv stays put."""
        places = {path: f"{BOX}/{self._above}/{place}" for path, place in self._checkouts.items()}
        if self._venv and self._venv != self._tree.root:
            places[str(self._venv)] = str(self._venv)
        if not places:
            return text
        paths = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
        return re.sub(rf"(?<![\w./-])({paths})(?=[/'\"]|$)", lambda found: places[found[1]], text)

    def _redirect(self, copy: Copy) -> None:
        if copy.original is None:
            return
        original = f"{BOX}/{self._above}/{copy.original}"
        if not original.endswith(f"/{copy.source}"):
            self._link(copy.source, original)
        elif (folder := original.removesuffix(f"/{copy.source}")) not in self._search:
            self._search.append(folder)

    def _search_the_projects_sources(self) -> None:
        """So that a package works as if it were installed, and comes before an image's copy."""
        if any(name in self._tree for name in MANIFESTS):
            paths = (*self._tree.on_disk, *self._tree.changes)
            has_src = any(path.startswith("src/") and path.endswith(".py") for path in paths)
            self._search.append(f"{BOX}/{self._above}/{self._top}" + ("/src" if has_src else ""))

    def _link_around(self, folder: Path, name: str, left_out: set[str]) -> None:
        if any(path.startswith(f"{name}/") for path in left_out):
            for inner in os.listdir(folder / name):
                self._link_around(folder, f"{name}/{inner}", left_out)
        elif name not in left_out:
            self._link(name, str(folder / name))

    def _link(self, name: str, target: str) -> None:
        """The first folder that has a name keeps it, as on Python's own search path."""
        place, top = f"{self._site}/{name}", name.partition("/")[0]
        if top != name and f"{self._site}/{top}" not in self._links:
            self._namespaces.add(top)
            self._links.setdefault(place, target)
        elif top == name and name not in self._namespaces:
            self._links.setdefault(place, target)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
