"""The Python that Landlock lends: the user's interpreter and packages, then our pytest.

Each box gets a small virtualenv of links that points at them. The user's virtualenv is not
used as it stands, because its folder may be their project, and its editable installs lead there.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from indict.schema.errors import InputError
from indict.tools.sandbox.backends.exposure import Exposure

PYTEST_MODULES = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")

# Most of Pygments is for other languages, which pytest never loads.
UNUSED_BY_PYTEST = r"pygments/(lexers|styles)/(?!__init__|_mapping|python|diff|default)"

REMEDY = "give --python a Python 3 interpreter or a virtualenv's folder."

DESCRIBE = """
import json, os, site, sys, sysconfig
base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
    "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "prefix": sys.base_prefix,
    "library": [sysconfig.get_path(name, vars=base) for name in ("stdlib", "platstdlib")],
    "packages": [path for path in user + site.getsitepackages() if os.path.isdir(path)],
    "site": sysconfig.get_path("purelib", "posix_prefix", vars={"base": "."}),
    "version": "%d.%d" % sys.version_info[:2],
    "venv": sys.prefix if sys.prefix != sys.base_prefix else None,
}))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: str
    prefix: str
    library: list[str]
    packages: list[str]
    # Where a virtualenv of this interpreter keeps its packages, relative to its folder.
    site: str
    version: str
    # The virtualenv's folder, if it is one.
    venv: str | None

    def installation(self) -> list[str]:
        """What must be readable for it to start."""
        shared_libraries = Path(self.prefix, "lib")
        # A conda environment keeps its packages' libraries and data there. Other prefixes, such
        # as ~/.local, may hold anything.
        if Path(self.prefix, "conda-meta").is_dir():
            libraries = [shared_libraries]
        else:
            libraries = [*shared_libraries.glob("*.so*")]
        return [self.executable, *self.library, *map(str, libraries)]


def lend_python(choice: str | None) -> Exposure:
    python = describe(find_python(choice))
    ours = pytest_paths()
    _compile_pytest(python, ours)
    search_path = list(python.packages)
    for folder in python.packages:
        search_path += [
            f"import site; site.addpackage({folder!r}, {hook.name!r}, None)"
            for hook in sorted(Path(folder).glob("*.pth"))
            if "editable" not in hook.name
        ]
    search_path.append("pytest-packages")
    return Exposure(
        readable=[*python.installation(), *python.packages, *map(str, ours)],
        files={
            "pyvenv.cfg": f"home = {os.path.dirname(python.executable)}\n"
            "include-system-site-packages = false\n",
            f"{python.site}/lent.pth": "\n".join(search_path) + "\n",
        },
        links={
            "bin/python3": python.executable,
            "bin/python": python.executable,
            **{f"{python.site}/pytest-packages/{path.name}": str(path) for path in ours},
        },
    )


def _compile_pytest(python: Interpreter, ours: list[Path]) -> None:
    """Gives our pytest bytecode for that Python, once, if its folder can be written.

    A box cannot save any, and compiling pytest takes several times as long as running a test. uv
    installs none by default, and pip none for another version of Python.
    """
    core = next((path for path in ours if path.name == "_pytest"), None)
    if core is None or not os.access(core, os.W_OK):
        return
    theirs = (Path(folder, core.name) for folder in python.packages)
    is_lent = next(filter(Path.is_dir, theirs), core).samefile(core)
    if is_lent and not any(core.glob(f"__pycache__/main.*{python.version.replace('.', '')}*.pyc")):
        options = ("-I", "-S", "-m", "compileall", "-qq", "-x", UNUSED_BY_PYTEST)
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(
                [python.executable, *options, *ours],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd="/",
                timeout=60,
                check=False,
            )


def find_python(choice: str | None) -> str:
    if not choice:
        # A variable left over from a deleted virtualenv is no reason to run nothing.
        active = os.environ.get("VIRTUAL_ENV")
        return (active and _interpreter(active)) or sys.executable
    if found := _interpreter(choice):
        return found
    raise InputError(f"There is no Python at {choice}; {REMEDY}")


def describe(interpreter: str) -> Interpreter:
    try:
        # Run from /, so that nothing is imported from the working directory.
        reply = subprocess.run(
            [interpreter, "-E", "-c", DESCRIBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd="/",
            timeout=30,
            check=True,
        )
        return Interpreter(**json.loads(reply.stdout.splitlines()[-1]))
    except (OSError, subprocess.SubprocessError, ValueError, IndexError, TypeError):
        raise InputError(f"{interpreter} is not a working Python; {REMEDY}") from None


def _interpreter(choice: str) -> str | None:
    path = os.path.expanduser(choice)
    names = [f"{path}/bin/python3", f"{path}/bin/python"] if os.path.isdir(path) else [path]
    found = next(filter(None, map(shutil.which, names)), None)
    # Not resolved: a virtualenv is known by the place of its link.
    return found and os.path.abspath(found)


def pytest_paths() -> list[Path]:
    """pytest's packages, and their records, from which they read their own versions."""
    specs = filter(None, map(find_spec, PYTEST_MODULES))
    origins = [Path(spec.origin) for spec in specs if spec.origin]
    paths = [path.parent if path.name == "__init__.py" else path for path in origins]
    return paths + [
        found for path in paths for found in path.parent.glob(f"{path.name}-*.dist-info")
    ]
