"""Which folder may import which, as the table in docs/development.md says, and no circles."""

import ast
import subprocess
import sys
import tomllib
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
BELOW_NODES = {"schema", "prompts", "models", "tools"}
MAY_IMPORT = {
    "schema": set(),
    "prompts": {"schema"},
    "models": {"schema"},
    "tools": {"schema"},
    "nodes": BELOW_NODES,
    "graph": {"nodes", *BELOW_NODES},
    "evals": {"graph", "nodes", *BELOW_NODES},
    "indict": {"evals", "graph", "nodes", *BELOW_NODES},
}


def read_imports(root):
    """What each module imports, also inside functions and under `TYPE_CHECKING`."""
    paths = {
        ".".join([package, *path.relative_to(root / folder).with_suffix("").parts]): path
        for package, folder in PACKAGES.items()
        for path in sorted((root / folder).rglob("*.py"))
    }
    modules = {name.removesuffix(".__init__") for name in paths}
    imports = {}
    for name, path in paths.items():
        imported = imports[name.removesuffix(".__init__")] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                members = (f"{base}.{alias.name}" for alias in node.names)
                imported.update(member if member in modules else base for member in members)
    return imports


def folder_of(module):
    """The top-level folder that holds a module; None for another project's module."""
    parts = module.split(".")
    return PACKAGES.get(".".join(parts[:2])) or PACKAGES.get(parts[0])


def forbidden(imports):
    return [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in sorted(others)
        if folder_of(other) not in {None, folder_of(module), *MAY_IMPORT[folder_of(module)]}
        or (folder_of(module) == "tools" and other.startswith("langgraph"))
    ]


def circle(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def planted(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return read_imports(root)


@pytest.fixture(scope="module")
def imports():
    found = read_imports(ROOT)
    assert {folder_of(module) for module in found} == set(MAY_IMPORT)
    return found


def test_each_folder_imports_only_what_the_table_allows(imports):
    assert forbidden(imports) == []


def test_no_modules_import_each_other_in_a_circle(imports):
    assert circle(imports) == []


@pytest.mark.parametrize(
    ("statement", "imported"),
    [
        ("import indict.nodes.actor", "indict.nodes.actor"),
        ("from indict import nodes", "indict.nodes"),
        ("from ..nodes import Actor", "indict.nodes"),
        ("def late():\n    from indict.cli.main import main", "indict.cli.main"),
        ("if TYPE_CHECKING:\n    from indict.models import Model", "indict.models"),
        ("from langgraph.graph import START", "langgraph.graph"),
    ],
)
def test_forbidden_import_is_caught_however_it_is_written(tmp_path, statement, imported):
    files = {"tools/a.py": statement, "nodes/__init__.py": "import indict.tools.a"}
    assert forbidden(planted(tmp_path, files)) == [f"indict.tools.a imports {imported}"]


def test_circle_behind_type_checking_is_caught(tmp_path):
    files = {
        "tools/a.py": "from indict.tools import b",
        "tools/b.py": "if TYPE_CHECKING:\n    from indict.tools.a import A",
    }
    assert set(circle(planted(tmp_path, files))) == {"indict.tools.a", "indict.tools.b"}


def test_verify_starts_without_the_libraries_of_the_graph():
    code = "import sys, indict.changes.verifying, indict.changes.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert "indict.nodes.executor" in loaded
    assert [name for name in loaded if name.startswith(("langgraph", "langchain"))] == []
