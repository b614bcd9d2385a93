"""What `--with` copies, lends and leaves out."""

import asyncio
import subprocess
from pathlib import Path

import pytest

from indict.fixing import gather_project, lend_only, project
from tests.tools.sandbox.backends.projects import snapshot, write
from tests.tools.sandbox.driver import Driver, assert_outcomes

MODULES = {
    "node_modules/outer/index.js": "module.exports = require('inner') + 1;",
    "node_modules/outer/node_modules/inner/index.js": "module.exports = 1;",
    "lib/node_modules/near/index.js": "module.exports = 3;",
}


def test_node_modules_are_lent_whole_and_do_not_count_towards_the_limit(tmp_path, monkeypatch):
    write(tmp_path, {"lib/most.js": "", "package.json": "{}", **MODULES})
    monkeypatch.setattr(project, "_MOST_FILES", 2)
    gathered = gather_project(tmp_path / "lib/most.js", [tmp_path])
    assert sorted(gathered.files) == ["lib/most.js", "package.json"]
    box, before = Driver("javascript", gathered), snapshot(tmp_path)
    draft = "exports.most = require('outer') + require('near');"
    tests = """require('assert').equal(require('./solution').most, 5);
try { require('fs').writeFileSync(require.resolve('outer'), ''); } catch {}"""
    assert_outcomes(box.test(draft, tests), "passed")
    assert snapshot(tmp_path) == before
    assert asyncio.run(box.sandbox.abilities("javascript")).packages == ("near", "outer")


@pytest.mark.parametrize("start", [".", "lib"])
def test_a_new_draft_can_borrow_packages_and_files(tmp_path, monkeypatch, start):
    write(tmp_path, {f"{start}/data/n": "3", **MODULES})
    monkeypatch.chdir(tmp_path / start)
    box = Driver("javascript", lend_only([tmp_path / "node_modules", Path("data")]))
    done = box.execute("console.log(require('outer') + +require('fs').readFileSync('data/n'))")
    assert done["stdout"] == "5\n", done


def test_secrets_are_left_out_and_listed_unless_named_or_committed(tmp_path):
    kept = ["app.py", "generated.py", "named.env", "tests/fixture.key"]
    write(tmp_path, dict.fromkeys([*kept, "prod.env", "tls/server.pem"], "x"))
    subprocess.run("git init -q; git add app.py tests", shell=True, cwd=tmp_path, check=True)
    gathered = gather_project(tmp_path / "app.py", [tmp_path, tmp_path / "named.env"])
    assert (sorted(gathered.files), gathered.left_out) == (kept, ("prod.env", "tls/server.pem"))


@pytest.mark.parametrize("marker", ["go.mod", "Cargo.toml", "package.json", "pom.xml", ".git/a"])
def test_the_root_is_not_above_a_manifest_whose_folder_an_import_names(tmp_path, marker):
    root = tmp_path / "jwt"
    write(root, {marker: "", "parser.go": ""})
    tests = 'import "example.com/jwt/v4"'
    assert gather_project(root / "parser.go", [root], tests_text=tests).draft_path == "parser.go"


def test_a_repository_that_is_a_python_package_is_still_imported_from_above(tmp_path):
    write(tmp_path / "shop", {".git/a": "", "__init__.py": "", "calc.py": ""})
    gathered = gather_project(tmp_path / "shop/calc.py", [tmp_path / "shop"])
    assert gathered.draft_path == "shop/calc.py"
