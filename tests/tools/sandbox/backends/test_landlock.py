"""What Landlock borrows from the host, and what it must not."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from indict.tools.sandbox.backend import Command, MissingProgram, SandboxUnavailable
from indict.tools.sandbox.backends.exposure import without_private_folders
from indict.tools.sandbox.backends.landlock import LandlockBackend
from indict.tools.sandbox.backends.lent_python import lend_python
from tests.tools.sandbox.backends import sites

HELLO = {
    "python3": ("a.py", "print('hello')", "python3 a.py"),
    "gcc": ("a.c", '#include <stdio.h>\nint main() { puts("hello"); }', "gcc a.c && ./a.out"),
    "g++": ("a.cc", '#include <cstdio>\nint main() { puts("hello"); }', "g++ a.cc && ./a.out"),
    "mcs mono": (
        "a.cs",
        'class A { static void Main() { System.Console.WriteLine("hello"); } }',
        "mcs a.cs && mono a.exe",
    ),
    "javac java": (
        "A.java",
        'class A { public static void main(String[] a) { System.out.println("hello"); } }',
        "javac A.java && java A",
    ),
    "node": ("a.js", "console.log('hello')", "node a.js"),
    "php": ("a.php", '<?php echo "hello\\n";', "php a.php"),
    "rustc": ("a.rs", 'fn main() { println!("hello"); }', "rustc a.rs && ./a"),
    "go": ("a.go", 'package main\nfunc main() { println("hello") }', "go build a.go && ./a 2>&1"),
}


def shell(backend, script, programs=("python3",), files=None):
    async def run():
        async with backend.open(files or {}, programs) as box:
            return await box.run(Command(["sh", "-c", script], 120))

    return asyncio.run(run())


def new_backend():
    """One that has not yet looked for any program."""
    return LandlockBackend(lend_python(None), namespaces=sites.landlock().namespaces)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("programs", HELLO)
def test_each_toolchain_builds_and_runs(programs):
    name, source, script = HELLO[programs]
    try:
        done = shell(sites.landlock(), script, programs.split(), {name: source.encode()})
    except MissingProgram as missing:
        sites.absent(missing.program)
    assert (done.stdout, done.stderr) == ("hello\n", "")


@pytest.fixture
def project(tmp_path):
    """A project that is its own virtualenv, and is installed in it as editable."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", vars={"base": tmp_path}))
    write(packages / "only_theirs.py", "")
    write(packages / "iniconfig/__init__.py", "THEIRS = True")
    write(packages / "project.pth", str(tmp_path / "src"))
    write(tmp_path / "src/private.py", "")
    write(tmp_path / ".env", "KEY=1")
    return tmp_path


@pytest.mark.parametrize("named_by", ["folder", "interpreter", "VIRTUAL_ENV"])
def test_the_users_packages_are_lent_ahead_of_our_pytest(project, monkeypatch, named_by):
    monkeypatch.setenv("VIRTUAL_ENV", str(project if named_by == "VIRTUAL_ENV" else sys.prefix))
    python = {"folder": str(project), "interpreter": f"{project}/bin/python"}.get(named_by)
    imports = "import only_theirs, iniconfig; print(iniconfig.THEIRS); import pluggy, langgraph"
    done = shell(sites.landlock(python=python), f"python3 -I -c '{imports}'")
    assert done.stdout == "True\n" and "No module named 'langgraph'" in done.stderr


def test_pytest_runs_in_an_environment_that_has_none(project):
    shutil.rmtree(next(project.glob("lib/*/site-packages/iniconfig")))
    files = {"test_it.py": b"def test_it(tmp_path): import only_theirs"}
    done = shell(sites.landlock(python=str(project)), "python3 -m pytest -q", files=files)
    assert "1 passed" in done.stdout


def test_the_project_around_a_virtualenv_stays_closed_and_its_packages_unchanged(project):
    script = f"""
python3 -c 'import private' && echo imported
cat {project}/.env >/dev/null && echo read
package=$(python3 -c 'import only_theirs; print(only_theirs.__file__)')
echo >> $package && echo wrote
python3 -c "import os; os.fchmod(os.open('$package', os.O_RDONLY), 0o777)" && echo opened
"""
    assert shell(sites.landlock(python=str(project)), script).stdout == ""
    bare = subprocess.check_output(script, shell=True, env={"PATH": f"{project}/bin:{os.defpath}"})
    assert bare.split() == [b"imported", b"read", b"wrote", b"opened"]


def test_a_lent_files_attributes_cannot_be_set(project):
    # FS_IOC_GETFLAGS, and then FS_IOC_SETFLAGS with the same flags.
    code = "import fcntl, only_theirs; file = open(only_theirs.__file__); print('opened'); "
    code += "fcntl.ioctl(file, 0x40086602, fcntl.ioctl(file, 0x80086601, bytes(8)))"
    done = shell(sites.landlock(python=str(project)), f'python3 -c "{code}"')
    assert done.stdout == "opened\n" and "Operation not permitted" in done.stderr
    bare = subprocess.run([project / "bin/python", "-c", code], capture_output=True)
    assert b"not permitted" not in bare.stderr


def test_a_shim_in_the_home_folder_exposes_only_the_installation(tmp_path, monkeypatch):
    node = tmp_path / ".versions/node"
    write(node / "include/node/node.h", "")
    write(node / "lib/runtime", "installed\n")
    write(node / "bin/node", '#!/bin/sh\ncat "$@"')
    write(tmp_path / "bin/node", f"#!/bin/sh\necho {node}/bin/node")
    secrets = [tmp_path / name for name in (".netrc", "bin/deploy", ".versions/node/etc/npmrc")]
    for secret in secrets:
        write(secret, "secret\n")
    backend = new_backend()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.defpath}")
    done = shell(backend, f"node {node}/lib/runtime {' '.join(map(str, secrets))}", ["node"])
    assert done.stdout == "installed\n" and done.stderr.count("Permission denied") == 3


def test_gos_library_is_built_once_and_no_box_can_spoil_it(tmp_path, monkeypatch):
    write(tmp_path / "go/pkg/tool/compile", "")
    go = f"""#!/bin/sh
[ $1 = env ] && exec echo go1.24.0
echo built >> {tmp_path}/log; mkdir -p $GOCACHE/00; echo compiled > $GOCACHE/00/fmt
"""
    write(tmp_path / "go/bin/go", go)
    monkeypatch.setenv("PATH", f"{tmp_path}/go/bin:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    script = "cd ~/.cache/go-build/00; echo spoilt > fmt; echo new > draft; cat *"
    for _ in range(2):
        assert shell(new_backend(), script, ["go"]).stdout == "new\ncompiled\n"
    assert (tmp_path / "log").read_text() == "built\n"


def test_a_project_inside_an_exposed_folder_is_left_out(tmp_path, monkeypatch):
    for name in ("fonts", "www/site", "www/other"):
        (tmp_path / name).mkdir(parents=True)
    assert without_private_folders([str(tmp_path)]) == [str(tmp_path)]
    monkeypatch.chdir(tmp_path / "www/site")
    assert without_private_folders([str(tmp_path)]) == [
        f"{tmp_path}/fonts",
        f"{tmp_path}/www/other",
    ]


def test_a_killed_warden_leaves_nothing_and_the_next_box_works(token):
    backend = sites.landlock()

    async def scenario():
        async with backend.open({}, []) as box:
            warden = int((await box.run(Command(["sh", "-c", "echo $PPID"], 30))).stdout)
            run = asyncio.create_task(box.run(Command(["sh", "-c", "sleep 60; :", token], 60)))
            await asyncio.to_thread(sites.eventually, lambda: sites.processes_named(token))
            os.kill(warden, signal.SIGKILL)
            with pytest.raises(SandboxUnavailable, match="The sandbox stopped"):
                await run
            assert not sites.processes_named(token) and not os.path.exists(box.folder)

    asyncio.run(scenario())
    assert shell(backend, "echo again").stdout == "again\n"
