"""Later boxes start with the first one's build, and never run anything stale."""

import asyncio
import gc
import os
import shutil
import signal
import subprocess
import sys

import pytest

from indict.tools.project.tree import Tree
from indict.tools.sandbox.backends import landlock
from indict.tools.sandbox.backends.exposure import Exposure
from indict.tools.sandbox.backends.warden import furnish
from indict.tools.sandbox.shell_job import ShellJob
from tests.projects import encoded
from tests.tools.sandbox.backends import sites
from tests.tools.sandbox.backends.projects import make_tree, sandbox_at, write

pytestmark = pytest.mark.usefixtures("no_active_venv")

CACHE = "~/.cache/go-build"
FILL = f"mkdir -p {CACHE}; echo base > {CACHE}/entry; echo ${{HOME%/work/*}} > $INDICT_REPORTS/root"
LOOK = f"cat {CACHE}/entry 2>/dev/null || echo cold"
PACKAGE = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'


@pytest.fixture(params=[sites.landlock_as_user, sites.landlock_without_namespaces])
def site(request, make_site):
    return make_site(request.param)


@pytest.fixture
def local(make_site):
    return make_site(sites.landlock_as_root)


@pytest.fixture
def no_standard_cache(monkeypatch):
    """For tests that run no Go, since laying out its standard library takes time."""
    monkeypatch.setattr(landlock, "go_cache", lambda *_, **__: Exposure())


def run(sandbox, tree, command, changes=None, **options):
    job = ShellJob(command, 180, **options)
    done = asyncio.run(sandbox.run_shell(tree.changed(encoded(changes or {})), job))
    assert done.outcome == "ok", done
    return done.output.strip()


@pytest.mark.usefixtures("no_standard_cache")
def test_later_boxes_get_the_kept_build_and_nothing_of_each_other(site, outside):
    sandbox, tree = sandbox_at(site, sites.SYSTEM_PYTHON), make_tree(outside, {"go.mod": ""})
    first = asyncio.run(sandbox.run_shell(tree, ShellJob(FILL, 60, keeps_build=True)))
    root = first.reports["root"].decode().strip()
    spoil = f"{LOOK}; echo draft | tee {CACHE}/entry {CACHE}/new; ! ls {root}/kept 2>/dev/null"
    assert run(sandbox, tree, spoil, {"a.go": ""}) == "base\ndraft"
    assert run(sandbox, tree, f"{LOOK}; test ! -e {CACHE}/new") == "base"
    assert os.path.isdir(root)
    del sandbox
    gc.collect()
    sites.eventually(lambda: not os.path.exists(root))


@pytest.mark.usefixtures("no_standard_cache")
def test_a_build_is_kept_only_when_asked_and_only_for_its_own_project(local, tmp_path):
    sandbox, files = sandbox_at(local), {"go.mod": ""}
    ours, theirs = make_tree(tmp_path / "a/app", files), make_tree(tmp_path / "b/app", files)
    run(sandbox, ours, FILL)
    assert run(sandbox, ours, LOOK) == "cold"
    run(sandbox, ours, FILL, keeps_build=True)
    assert run(sandbox, ours, LOOK) == "base"
    assert run(sandbox, ours, LOOK, {"include/limits.h": ""}) == "cold"
    assert run(sandbox, theirs, LOOK) == run(sandbox_at(local), ours, LOOK) == "cold"
    sent = Tree(changes=encoded(files))
    run(sandbox, sent, FILL, keeps_build=True)
    assert run(sandbox, sent, LOOK) == "cold"


@pytest.mark.usefixtures("no_standard_cache")
def test_go_with_c_in_it_stays_cold_since_go_does_not_track_its_headers(local, tmp_path):
    sandbox = sandbox_at(local)
    tree = make_tree(tmp_path, {"go.mod": "", "a.go": 'package a\n\nimport "C"\n'})
    run(sandbox, tree, FILL, keeps_build=True)
    assert run(sandbox, tree, LOOK) == "cold"


@pytest.mark.parametrize("size", [0, furnish.OVERLAY_FROM_FILES], ids=["small", "large"])
def test_only_what_cargo_built_from_outside_sources_is_kept(site, outside, size):
    sources = {"dep": "/usr/share/dep.rs", "own": "src/lib.rs", "vendored": "$PWD/vendor/lib.rs"}
    build = "mkdir -p target/debug/deps; touch target/.rustc_info.json target/debug/own"
    for number, (name, source) in enumerate(sources.items()):
        unit = f"{name}-{number:016}"
        build += f"; mkdir -p target/debug/.fingerprint/{unit}"
        build += f'; echo "{source}:" > target/debug/deps/{unit}.d'
    tree = make_tree(outside, {f"bulk/{number}": "" for number in range(size + 1)})
    if site.user:
        subprocess.run(["chown", "-R", f"{site.user}:{site.user}", outside], check=True)
    sandbox = sandbox_at(site, sites.SYSTEM_PYTHON)
    run(sandbox, tree, build, keeps_build=True)
    expected = f"target/debug/deps/dep-{0:016}.d" if site.namespaces else ""
    for _ in range(2):
        assert (
            run(sandbox, tree, "find . -path './target/*' -type f -printf %P -delete") == expected
        )


HOST = """
import asyncio, pathlib, sys
from indict.tools.project.tree import Tree
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.sandbox.shell_job import ShellJob

sandbox = Sandbox(SandboxConfig("landlock"))
tree = Tree(pathlib.Path(sys.argv[1]), frozenset(["go.mod"]))
done = asyncio.run(sandbox.run_shell(tree, ShellJob(sys.argv[2], 60, keeps_build=True)))
print(done.reports["root"].decode(), flush=True)
sys.stdin.read()
"""


def test_a_kept_build_is_removed_when_indict_is_killed(local, tmp_path):
    make_tree(tmp_path, {"go.mod": ""})
    argv = [sys.executable, "-c", HOST, tmp_path, FILL]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
        root = host.stdout.readline().strip()
        assert os.path.isdir(f"{root}/kept")
        host.send_signal(signal.SIGKILL)
    sites.eventually(lambda: not os.path.exists(root))


def test_go_compiles_only_what_changed_and_reuses_no_test_result(local, tmp_path):
    if not shutil.which("go"):
        sites.absent("Go")
    files = {
        "go.mod": "module app\n\ngo 1.18\n",
        "same/same.go": "package same\n",
        "same/same_test.go": 'package same\nimport "testing"\nfunc TestIt(*testing.T) {}\n',
        "main.go": 'package main\nimport _ "app/same"\nfunc main() { println("base") }\n',
    }
    sandbox, tree = sandbox_at(local), make_tree(tmp_path, files)
    command = "go build -v -o app . && ./app && go test -vet=off ./same"
    assert "app/same\napp\nbase\n" in run(sandbox, tree, command, keeps_build=True)
    later = run(sandbox, tree, command, {"main.go": files["main.go"].replace("base", "edit")})
    assert "app\nedit\n" in later and "(cached)" not in later
    assert ("app/same\n" not in later) == local.namespaces


def test_cargo_reuses_dependencies_and_rebuilds_all_of_the_project(local, tmp_path, monkeypatch):
    if not shutil.which("cargo"):
        sites.absent("Cargo")
    write(tmp_path / "dep", {"Cargo.toml": PACKAGE.format("dep"), "src/lib.rs": ""})
    needs = f'dep = {{ git = "file://{tmp_path}/dep" }}\npart = {{ path = "part" }}\n'
    files = {
        "Cargo.toml": f"{PACKAGE.format('app')}[dependencies]\n{needs}",
        "part/Cargo.toml": PACKAGE.format("part"),
        "part/src/lib.rs": 'pub const WORD: &str = "base";',
        "word.md": "base",
        "old.md": "",
        # It names nothing that it reads, so Cargo alone would never run it again.
        "build.rs": """fn main() {
            println!("cargo:rerun-if-changed=build.rs");
            let has = |path| std::path::Path::new(path).exists();
            println!("cargo:rustc-env=SEEN={} {}", has("old.md"), has("new.md"));
        }""",
        "src/main.rs": """fn main() {
            println!("{} {} {}", part::WORD, include_str!("../word.md"), env!("SEEN"));
        }""",
    }
    sandbox, tree = sandbox_at(local), make_tree(tmp_path / "app", files, {"target/mine": ""})
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    commit = "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a"
    fetch = f"{commit}; cd ../app; cargo fetch"
    subprocess.run(fetch, shell=True, cwd=tmp_path / "dep", check=True, capture_output=True)
    first = run(sandbox, tree, "cargo run", keeps_build=True)
    assert "Compiling dep" in first and first.endswith("base base true false")

    draft = {"part/src/lib.rs": 'pub const WORD: &str = "edit";', "word.md": "edit"}
    # With every file made to look old, no rebuild can be owed to the clock.
    command = (
        "find . -path ./target -prune -o -type f -exec touch -d 2001-01-01 {} + && "
        "! find target 2>/dev/null | grep -E 'app|part|mine' && cargo run && rm -r target"
    )
    later = run(sandbox, tree, command, draft | {"old.md": None, "new.md": ""})
    assert later.endswith("edit edit false true")
    assert ("Compiling dep" not in later) == local.namespaces
