import subprocess

import pytest

from indict.fixing import SourceFile, gather_project
from indict.schema.errors import InputError
from tests.endpoint import block
from tests.stories import RIGHT, TESTS, WRONG

pytestmark = pytest.mark.usefixtures("run_once")


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def git_apply(folder, diff):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=folder, check=True)


@pytest.fixture
def broken(endpoint, tmp_path):
    write(tmp_path, {"calc.py": f"{WRONG}\n", "tests.py": TESTS.replace("solution", "calc")})
    return tmp_path / "calc.py"


def test_diff_goes_to_stdout_and_git_applies_it(indict, broken):
    done = indict("fix", "calc.py", "--tests", "tests.py", "--task", "It subtracts.", text=False)
    assert (done.returncode, broken.read_text()) == (0, f"{WRONG}\n")
    assert b"proof: test_sum fails on draft 0" in done.stderr
    git_apply(broken.parent, done.stdout)
    assert broken.read_text() == f"{RIGHT}\n"


def test_check_fails_until_the_fix_is_written_and_sound_code_is_unchanged(indict_here, broken):
    arguments = ("fix", "calc.py", "--tests", "tests.py")
    broken.chmod(0o751)
    assert indict_here(*arguments, "--check").returncode == 1
    assert indict_here(*arguments, "--write").returncode == 0
    assert (broken.read_text(), broken.stat().st_mode & 0o777) == (f"{RIGHT}\n", 0o751)
    done = indict_here(*arguments, "--check")
    assert (done.returncode, done.stdout) == (0, "")


def test_fix_that_is_not_verified_is_written_only_by_force(endpoint, indict_here, broken):
    broken.write_text("import os\ndef add(a, b):\n    return os.system('expr ' + a + b)\n")
    arguments = ("fix", "calc.py", "--write", "--sandbox", "none")
    assert "--force" in indict_here(*arguments).stderr
    assert "os.system" in broken.read_text()
    assert indict_here(*arguments, "--force").returncode == 3
    assert broken.read_text() == f"{RIGHT}\n"


def test_revision_that_drops_an_untested_function_is_not_written(indict_here, broken):
    broken.write_text(f"{WRONG}\n\ndef untested():\n    return 1\n")
    done = indict_here("fix", "calc.py", "--tests", "tests.py", "--write")
    assert (done.returncode, "no longer defines untested" in done.stderr) == (1, True)
    assert "def untested" in broken.read_text()


def test_file_that_changed_meanwhile_is_left_alone_and_the_diff_is_kept(
    endpoint, indict_here, broken
):
    def edit_then_reply(_):
        broken.write_text("# my edit\n")
        return block(RIGHT)

    endpoint.script(actor=edit_then_reply)
    done = indict_here("fix", "calc.py", "--tests", "tests.py", "--write")
    assert (done.returncode, broken.read_text()) == (2, "# my edit\n")
    assert "+    return a + b" in done.stdout
    assert sorted(path.name for path in broken.parent.iterdir()) == ["calc.py", "tests.py"]


def test_projects_own_tests_test_the_draft_and_not_the_original(endpoint, indict_here, tmp_path):
    uses_sibling = "from .base import ZERO\n\n"
    write(
        tmp_path,
        {
            "app/__init__.py": "",
            "app/base.py": "ZERO = 0\n",
            "app/calc.py": f"{uses_sibling}{WRONG} + ZERO\n",
            "tests/test_calc.py": TESTS.replace("solution", "app.calc"),
        },
    )
    endpoint.script(actor=block(f"{uses_sibling}{RIGHT} + ZERO"))
    done = indict_here("fix", "app/calc.py", "--with", "app", "--tests", "tests/test_calc.py")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "--- a/app/calc.py")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "no last newline", "bom and crlf", "mixed endings", "cp1252", "utf-16"],
)
def test_fix_keeps_the_way_that_the_file_was_saved(tmp_path, save):
    path = tmp_path / "my file.py"
    old, new = (f"x = 1\n# café\n{code}\n" for code in (WRONG, RIGHT))
    path.write_bytes(save(old))
    source = SourceFile.read(path)
    encoded = source.encode(new.rstrip())
    assert encoded == save(new)
    git_apply(tmp_path, source.diff(encoded, path.name))
    assert path.read_bytes() == encoded


def test_fix_that_the_encoding_cannot_hold_is_an_error(tmp_path):
    (tmp_path / "a.py").write_bytes("# café\n".encode("cp1252"))
    with pytest.raises(InputError, match="cp1252"):
        SourceFile.read(tmp_path / "a.py").encode("# \u2192")


def test_writing_through_a_link_keeps_the_link(tmp_path):
    (tmp_path / "real.py").write_text("old\n")
    (tmp_path / "link.py").symlink_to("real.py")
    SourceFile.read(tmp_path / "link.py").replace(b"new\n")
    assert ((tmp_path / "link.py").is_symlink(), (tmp_path / "real.py").read_text()) == (
        True,
        "new\n",
    )


@pytest.mark.parametrize("included", ["shop", "shop/app"])
def test_project_leaves_out_secrets_links_and_environments(tmp_path, included):
    names = ["app/calc.py", "app/data.csv", "app/.env", ".git/config", "env/pyvenv.cfg"]
    write(tmp_path / "shop", dict.fromkeys(names, "x") | {"../outside": "x"})
    (tmp_path / "shop/app/link").symlink_to(tmp_path / "outside")
    project = gather_project(
        tmp_path / "shop/app/calc.py", [tmp_path / included], tests_text="from app.calc import add"
    )
    assert (project.draft_path, list(project.files)) == ("app/calc.py", names[:2])
