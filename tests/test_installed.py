"""The product among things that are installed for real. These tests need a package index."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

from tests.endpoint import block, critique
from tests.stories import RIGHT, TASK, TESTS, solve

ROOT = Path(__file__).parent.parent
FOLDERS = ("indict", "schema", "prompts", "models", "tools", "nodes", "graph", "evals")
UV = (sys.executable, "-m", "uv", "--quiet")
UPLOAD = """
import os
from flask import Flask, request
from werkzeug.utils import secure_filename

app = Flask(__name__)

@app.post("/upload")
def upload():
    file = request.files["file"]
    os.makedirs("uploads", exist_ok=True)
    file.save(os.path.join("uploads", NAME))
    return "", 201

if __name__ == "__main__":
    app.run()
"""
POST = """
import io, os
from solution import app
app.test_client().post("/upload", data={{"file": (io.BytesIO(b"x"), "{}")}})
assert {}
"""


def environment_with(requirement, folder, *options):
    subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*UV, "pip", "install", "--python", folder, *options, requirement], check=True)
    return folder


def test_flask_endpoint_is_verified_by_checks_on_the_users_own_packages(
    endpoint, tmp_path, monkeypatch
):
    assert find_spec("flask") is None
    # Without bytecode, every box would compile Flask again.
    environment = environment_with("flask>=3,<4", tmp_path / "env", "--compile-bytecode")
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    saves = POST.format("a.txt", 'os.path.exists("uploads/a.txt")')
    contained = POST.format("../a.txt", 'not os.path.exists("a.txt")')
    names = ("file.filename", "secure_filename(file.filename)")
    endpoint.script(
        actor=[block(UPLOAD.replace("NAME", name)) for name in names],
        safety=critique(checks=[{"name": "contained", "code": contained}]),
        helpfulness=critique(checks=[{"name": "saves", "code": saves}]),
    )
    result = solve("Write a Flask endpoint that saves an uploaded file.")
    assert result["status"] == "verified"
    assert result["proofs"] == [{"check": "contained", "failed_on": 0, "passed_on": 1}]
    assert "flask" in endpoint.prompts("helpfulness")[0]


def test_wheel_holds_every_file_and_runs_beside_the_users_own_modules(endpoint, tmp_path):
    source, work = tmp_path / "source", tmp_path / "work"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {
        path.relative_to(source).as_posix().removeprefix("indict/")
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([*UV, "build", "--wheel", source], check=True)
    [wheel] = source.glob("dist/*.whl")
    packed = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert set(packed) == {f"indict/{name}" for name in expected}

    work.mkdir()
    for name in ("tools.py", "graph.py"):
        (work / name).write_text("raise SystemExit('the user module was imported')")
    (work / "tests.py").write_text(TESTS)
    python = environment_with(wheel, tmp_path / "env") / "bin" / "python"
    done = subprocess.run(
        [python, "-m", "indict", "run", TASK, "--tests", "tests.py", "--json"],
        cwd=work,
        env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
        stdout=subprocess.PIPE,
    )
    assert (done.returncode, json.loads(done.stdout)["code"]) == (0, RIGHT)
    # uv installs no bytecode, and every box would have compiled pytest.
    assert any(tmp_path.glob("env/lib/*/site-packages/_pytest/__pycache__/main.*.pyc"))
