"""Type checkers, and so editors, follow imports from one top-level folder to another."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
FOLDERS = list(PACKAGES.values())
DEFINITION = "def double(number: int) -> int:\n    return 2 * number\n"
WRONG_CALL = 'from {}.doubling import double\n\ndouble("two")\n'


def dev(checkout, *command):
    return subprocess.run(
        [checkout / "dev", *command], cwd=checkout, capture_output=True, text=True
    )


def pyright(checkout, *paths):
    """The file and the rule of each of pyright's complaints."""
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("pyright needs Node")
    report = json.loads(dev(checkout, "pyright", "--outputjson", *paths).stdout)
    assert report["summary"]["filesAnalyzed"] > 0
    return sorted(
        (Path(found["file"]).relative_to(checkout).as_posix(), found.get("rule"))
        for found in report["generalDiagnostics"]
    )


@pytest.fixture
def checkout(tmp_path):
    """The real ./dev and pyproject.toml over empty folders, after ./dev has run once.

    Its environment borrows the packages of the running one, so nothing is installed.
    """
    root = tmp_path.resolve() / "a checkout"
    for folder in (*FOLDERS, "examples", ".venv/bin"):
        (root / folder).mkdir(parents=True)
    for folder in FOLDERS:
        (root / folder / "__init__.py").touch()
    for name in ("dev", "pyproject.toml", "indict/py.typed"):
        shutil.copy(ROOT / name, root / name)
    (root / ".venv/lib").symlink_to(Path(sys.prefix) / "lib")
    for name in ("python", "mypy", "pyright"):
        (root / ".venv/bin" / name).symlink_to(Path(sys.prefix) / "bin" / name)
    checksum = subprocess.check_output("cksum <pyproject.toml", shell=True, cwd=root, text=True)
    (root / ".venv/.stamp").write_text(f"{root} {checksum}")
    done = dev(root, "true")
    assert (done.returncode, done.stderr) == (0, "")
    return root


def plant_wrong_calls(checkout):
    """Adds to each folder a wrong call of the previous folder's function, and names the files."""
    callers = [*FOLDERS[1:], FOLDERS[0]]
    for (package, folder), caller in zip(PACKAGES.items(), callers, strict=True):
        (checkout / folder / "doubling.py").write_text(DEFINITION)
        (checkout / caller / "wrong.py").write_text(WRONG_CALL.format(package))
    (checkout / "examples/wrong.py").write_text(WRONG_CALL.format("indict.graph"))
    return sorted(f"{folder}/wrong.py" for folder in FOLDERS)


def test_pyright_reports_type_errors_across_folders_in_new_files(checkout):
    wrong = sorted([*plant_wrong_calls(checkout), "examples/wrong.py"])
    assert pyright(checkout) == [(path, "reportArgumentType") for path in wrong]


def test_mypy_reports_type_errors_across_folders_in_new_files(checkout):
    def errors(*paths):
        lines = dev(checkout, "mypy", "--output", "json", *paths).stdout.splitlines()
        return sorted(
            ((checkout / found["file"]).resolve().relative_to(checkout).as_posix(), found["code"])
            for found in map(json.loads, lines)
        )

    wrong = plant_wrong_calls(checkout)
    assert errors() == [(path, "arg-type") for path in wrong]
    assert errors("examples") == [("examples/wrong.py", "arg-type")]


def test_pyright_resolves_every_import_of_the_source_and_the_examples(checkout):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, checkout / folder, dirs_exist_ok=True)
    sources = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    # The imports alone take seconds, where checking the whole source takes a minute.
    statements = {
        ast.unparse(node)
        for path in [*sources, *ROOT.glob("examples/*.py")]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom) and " indict" in ast.unparse(node)
    }
    assert "from indict.graph import graph" in statements
    (checkout / "examples/imports.py").write_text("\n".join(sorted(statements)))
    (checkout / "examples/missing.py").write_text("import indict.graph.missing\n")
    assert pyright(checkout, "examples") == [("examples/missing.py", "reportMissingImports")]
