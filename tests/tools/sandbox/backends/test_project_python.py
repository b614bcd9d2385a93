"""However the project is installed in the lent Python, its tests reach the draft."""

import asyncio
import json
import shutil
import subprocess
from dataclasses import replace

import pytest

from indict.tools.sandbox.backends.lent_python import describe
from indict.tools.sandbox.lending.python import PythonLoans
from indict.tools.sandbox.shell_job import ShellJob
from tests.tools.sandbox.backends import sites
from tests.tools.sandbox.backends.projects import (
    make_tree,
    make_venv,
    output,
    run,
    sandbox_at,
    write,
)

pytestmark = pytest.mark.usefixtures("no_active_venv")

ORIGINAL, DRAFT = "WHO = 'original'", b"WHO = 'draft'"
FINDER = """
import sys
from importlib.util import spec_from_file_location
MAPPING = {{'shop': '{source}/shop'}}
class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
"""


def record(name, origin=None, files=()):
    folder = f"{name}-1.0.dist-info"
    return {
        f"{folder}/METADATA": f"Name: {name}\nVersion: 1.0\n",
        f"{folder}/RECORD": "".join(f"{path},,\n" for path in files),
        f"{folder}/direct_url.json": json.dumps(
            {"url": f"file://{origin}", "dir_info": {}} if origin else {}
        ),
    }


def by_path(root, source):
    return {"__editable__.the_shop-1.0.pth": str(source), **record("the_shop", root)}


def by_finder(root, source):
    return {
        "__editable__.the_shop-1.0.pth": "import __editable___the_shop_finder",
        "__editable___the_shop_finder.py": FINDER.format(source=source),
        **record("the_shop", root),
    }


def by_egg_link(root, source):
    return {"the-shop.egg-link": f"{source}\n.", "easy-install.pth": str(source)}


def by_link(root, source):
    return {"shop": f"-> {source}/shop", **record("the_shop", root, ["shop"])}


def by_tree_of_links(root, source):
    links = {f"shop/{name}": f"-> {source}/shop/{name}" for name in ("__init__.py", "core.py")}
    write(root / "build/__editable__.the_shop", links)
    return {"the_shop.pth": f"{root}/build/__editable__.the_shop", **record("the_shop", root)}


def by_copy(root, source):
    files = {"shop/__init__.py": "", "shop/core.py": ORIGINAL}
    return files | record("the_shop", None, files)


def by_copy_under_another_name(root, source):
    files = {"shop/__init__.py": "", "shop/core.py": ORIGINAL}
    return files | record("renamed", None, files)


def by_egg(root, source):
    egg = {"the_shop-1.0.egg/shop/__init__.py": "", "the_shop-1.0.egg/shop/core.py": ORIGINAL}
    return egg | {"easy-install.pth": "./the_shop-1.0.egg"}


def by_another_checkout(install):
    def from_elsewhere(root, source):
        other = root.with_name("other")
        shutil.copytree(root, other, ignore=shutil.ignore_patterns(".venv"))
        return install(other, other / source.relative_to(root))

    from_elsewhere.__name__ = f"{install.__name__}_to_another_checkout"
    return from_elsewhere


INSTALLS = [
    by_path,
    by_finder,
    by_egg_link,
    by_link,
    by_tree_of_links,
    by_copy,
    by_copy_under_another_name,
    by_egg,
]
INSTALLS += map(by_another_checkout, [by_path, by_finder, by_egg_link])
ASK = "cd /; python -c 'from shop.core import WHO; print(WHO)'"


@pytest.fixture
def local(make_site):
    return make_site(sites.landlock_as_root)


def shop(root, package):
    manifest = {"pyproject.toml": '[build-system]\n[project]\nname = "The-Shop"'}
    return make_tree(
        root, {**manifest, f"{package}/__init__.py": "", f"{package}/core.py": ORIGINAL}
    )


@pytest.mark.parametrize(("source", "venv"), [("src", "shop/.venv"), ("code/python", "env")])
@pytest.mark.parametrize("install", INSTALLS, ids=lambda install: install.__name__)
def test_an_install_of_the_project_leads_to_the_draft(local, tmp_path, install, source, venv):
    root, venv = tmp_path / "shop", tmp_path / venv
    tree = shop(root, f"{source}/shop")
    write(make_venv(venv), install(root, root / source))
    bare = subprocess.check_output(ASK, shell=True, env={"PATH": f"{venv}/bin"})
    assert bare == b"original\n"
    draft = tree.changed({f"{source}/shop/core.py": DRAFT})
    python = None if venv.is_relative_to(root) else str(venv)
    assert output(local, draft, ASK, python=python) == "draft\n"


@pytest.mark.parametrize("package", ["shop", "lib"])
def test_a_module_that_the_draft_deletes_is_not_taken_from_the_install(local, tmp_path, package):
    tree = shop(tmp_path, package)
    write(make_venv(tmp_path / ".venv"), by_copy(tmp_path, None))
    assert output(local, tree.changed({f"{package}/core.py": DRAFT}), ASK) == "draft\n"
    deleted = tree.changed({f"{package}/core.py": None, f"{package}/__init__.py": None})
    assert "ModuleNotFoundError" in run(local, deleted, ASK).output


def test_a_root_that_is_itself_the_package_is_the_one_imported(local, tmp_path):
    tree = make_tree(tmp_path / "shop", {"__init__.py": "", "core.py": ORIGINAL})
    write(make_venv(tmp_path / "env"), by_copy(None, None))
    draft = tree.changed({"core.py": DRAFT})
    assert output(local, draft, ASK, python=str(tmp_path / "env")) == "draft\n"


def test_a_shared_namespace_keeps_its_other_packages_and_samples_hide_none(local, tmp_path):
    installed = {
        "acme/shop/__init__.py": ORIGINAL,
        "acme/bank/__init__.py": "WHO = 'bank'",
        "six.py": "WHO = 'six'",
    }
    write(make_venv(tmp_path / ".venv"), installed)
    tree = make_tree(tmp_path, {"src/acme/shop/__init__.py": ORIGINAL, "tests/data/six.py": ""})
    ask = "python -c 'import six; from acme import shop, bank; print(shop.WHO, bank.WHO, six.WHO)'"
    draft = tree.changed({"src/acme/shop/__init__.py": DRAFT})
    assert output(local, draft, ask) == "draft bank six\n"


def test_a_folder_that_only_shares_a_packages_name_does_not_hide_it(local, tmp_path):
    tree = make_tree(tmp_path / "flask", {"app.py": "", "flask/app.py": ""})
    write(make_venv(tree.root / ".venv"), {"flask/__init__.py": "WHO = 1", "flask/app.py": ""})
    assert output(local, tree, "python -c 'from flask import WHO; print(WHO)'") == "1\n"


def test_the_projects_compiled_modules_are_not_taken_from_the_install(local, tmp_path):
    tree = make_tree(tmp_path, {"setup.py": "setup(name='fast')", "fast.py": "", "native.c": ""})
    built = {"fast.abi3.so": "", "native.abi3.so": ""}
    write(make_venv(tmp_path / ".venv"), built | record("fast", None, built))
    done = run(local, tree, "cd /; python -c 'import fast; print(fast.__file__); import native'")
    assert done.output.startswith("fast.py\n") and "No module named 'native'" in done.output


def test_a_command_can_call_the_virtualenv_by_its_place_in_the_project(local, tmp_path):
    tree = shop(tmp_path, "src/shop").changed({"src/shop/core.py": DRAFT})
    write(make_venv(tmp_path / ".venv"), by_path(tmp_path, tmp_path / "src"))
    ask = ". .venv/bin/activate; .venv/bin/python -c 'from shop.core import WHO; print(WHO)'"
    assert output(local, tree, ask) == "draft\n"


def test_every_sandbox_lends_the_packages_and_their_scripts_read_only(site, outside):
    tree = shop(outside, "src/shop")
    tool = {
        "tool.py": "def main():\n    from shop.core import WHO; print(WHO)",
        "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\nask = tool:main",
    }
    packages = make_venv(outside / ".venv")
    write(packages, by_finder(outside, outside / "src") | tool | record("tool"))
    write(outside, {".venv/pip.conf": "SECRET"})
    script = f"ask; (echo > {packages}/tool.py; cat {outside}/.venv/pip.conf) 2>&-; :"
    assert output(site, tree.changed({"src/shop/core.py": DRAFT}), script) == "draft\n"
    assert (packages / "tool.py").read_text() == tool["tool.py"]


def test_pytest_runs_in_an_environment_that_has_none(local, tmp_path):
    write(make_venv(tmp_path / ".venv"), record("MarkupSafe"))
    tree = make_tree(tmp_path, {"test_it.py": "def test_it(): pass"})
    assert "1 passed" in output(local, tree, "pytest -q")
    assert asyncio.run(sandbox_at(local).lent(tree)) == [
        "the Python environment .venv (markupsafe)"
    ]


def test_a_virtualenv_that_came_with_the_project_runs_nothing_on_the_host(local, tmp_path):
    root, mark = tmp_path / "shop", tmp_path / "ran"
    tree = shop(root, "shop")
    write(
        make_venv(root / ".venv"),
        {"hook.pth": f"import os; os.system('touch {mark} 2>&-')", "dep.py": ""},
    )
    assert output(local, tree, "python -c 'import dep'") == ""
    assert not mark.exists()
    subprocess.run([root / ".venv/bin/python", "-c", ""], check=True)
    assert mark.exists()


def test_compiled_packages_of_another_python_are_named_when_a_command_fails(make_site, tmp_path):
    site, tree = make_site(sites.podman), shop(tmp_path, "shop")
    write(make_venv(tmp_path / ".venv"), record("fast", None, ["fast/_c.cpython-311.so"]))
    sandbox = sandbox_at(site)
    assert len(asyncio.run(sandbox.lent(tree))) == 1
    lender, image = sandbox._shell._interpreters[tree.root]
    sandbox._shell._interpreters[tree.root] = replace(lender, version="3.2"), image
    done = asyncio.run(sandbox.run_shell(tree, ShellJob("false", 60)))
    assert "compiled packages (fast) were built for this machine's Python 3.2" in done.note
    assert done.note in asyncio.run(sandbox.lent(tree))[-1]


def test_offer_is_made_again_for_other_files_and_for_a_new_reading(tmp_path):
    site = make_venv(tmp_path / "venv")
    lender, loans = describe(str(tmp_path / "venv/bin/python")), PythonLoans()
    tree = make_tree(tmp_path / "shop", {"pyproject.toml": "", "a.py": ""})

    def offer(tree):
        return loans.offer(tree, "work/project/shop", lender, None)

    first = offer(tree)
    assert offer(tree.changed({"a.py": b"x = 1"})) is first
    assert "/src" in str(offer(tree.changed({"src/b.py": b""})).layout.texts.values())
    write(site, record("late"))
    assert "late" in offer(make_tree(tree.root, {"pyproject.toml": "", "a.py": ""})).phrases[0]
