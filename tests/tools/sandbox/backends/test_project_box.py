"""Conformance: a shell command in a box that holds a project."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from indict.tools.project.tree import Tree
from indict.tools.sandbox import Sandbox, shell
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.sandbox.backends import transfer
from indict.tools.sandbox.backends.warden import furnish
from indict.tools.sandbox.shell_job import ShellJob
from tests.tools.sandbox.backends import sites
from tests.tools.sandbox.backends.projects import (
    make_tree,
    output,
    run,
    sandbox_at,
    snapshot,
    write,
)

pytestmark = pytest.mark.usefixtures("no_active_venv")

# Enough for an overlay to take the place of a copy.
BULK = {f"bulk/{number}": "" for number in range(furnish.OVERLAY_FROM_FILES)}


@pytest.fixture
def local(make_site):
    return make_site(sites.landlock_as_root)


@pytest.mark.parametrize("bulk", [{}, BULK], ids=["small", "large"])
def test_the_box_holds_the_draft_and_nothing_ignored_and_changes_nothing(
    site, outside, monkeypatch, bulk
):
    root = outside / "my, project"
    tracked = {
        "run.sh": "#!/bin/sh\necho original",
        "lib/kept": "kept\n",
        "lib/gone": "",
        "near": "-> lib/kept",
        "far": f"-> {root}/run.sh",
        "leak": "-> prod.env",
        "alias": "-> lib",
    }
    ignored = {
        "prod.env": "SECRET",
        "lib/key": "SECRET",
        ".git/config": "SECRET",
        "out/a": "SECRET",
    }
    modules = {"node_modules/dep/index.js": "lent\n", "node_modules/.cache/old": "SECRET"}
    tree = make_tree(root, tracked | bulk, ignored | modules).changed(
        {"run.sh": b"#!/bin/sh\necho draft", "lib/gone": None, "new/file": b"", "alias/added": b""}
    )
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(outside))
    before = snapshot(root)
    script = f"""
find . -name bulk -prune -o -name node_modules -prune -o ! -type d -print | sort | xargs
./run.sh; ./far; cat near node_modules/dep/index.js
cat leak node_modules/.cache/old '{root}/prod.env' '{root}/run.sh' '{root}/.git/config' 2>/dev/null
grep -rs SECRET "$HOME/../.."/layers "$HOME/.."
echo spoilt >> lib/kept; chmod 600 lib/kept; mv lib moved; rm -r run.sh; cat moved/kept
(echo spoilt > node_modules/dep/index.js) 2>/dev/null; mkdir node_modules/.cache && pwd
"""
    expected = (
        "./alias ./far ./leak ./lib/added ./lib/kept ./near ./new/file ./run.sh\n"
        "draft\ndraft\nkept\nlent\nkept\nspoilt\n.\n"
    )
    assert output(site, tree, script) == expected
    assert snapshot(root) == before


def test_a_large_project_is_not_copied_where_the_box_can_mount(site, outside):
    kind = output(site, make_tree(outside, BULK), "stat -f -c %T .")
    can_mount = site.namespaces and site.backend.name == "landlock"
    assert (kind == "overlayfs\n") == can_mount


def test_a_project_that_was_sent_as_text_runs_with_its_scratch_and_reports(site):
    large = bytes(range(256)) * (transfer.BATCH_BYTES // 100)
    tree = Tree(changes={"a/go.sh": b"#!/bin/sh\necho out; echo err >&2; echo out", "large": large})
    script = """a/go.sh; cp large "$INDICT_SCRATCH/in/given" "$INDICT_REPORTS"
touch ~/a $TMPDIR/a; exit 3"""
    done = run(site, tree, script, scratch={"in/given": b"given"})
    assert (done.outcome, done.exit_code, done.output) == ("failed", 3, "out\nerr\nout\n")
    assert done.reports == {"large": large, "given": b"given"}


def test_links_among_packages_reach_the_draft(site, outside):
    tracked = {"packages/a/index.js": "original\n", "packages/b/package.json": "{}"}
    modules = {
        "node_modules/a": "-> ../packages/a",
        "node_modules/@shop/a": f"-> {outside}/packages/a",
        "node_modules/tool/cli": "#!/bin/sh\necho tool",
        "node_modules/.bin/tool": "-> ../tool/cli",
        "packages/b/node_modules/nested/index.js": "nested\n",
    }
    tree = make_tree(outside, tracked, modules).changed({"packages/a/index.js": b"draft\n"})
    script = f"""
cat node_modules/a/index.js node_modules/@shop/a/index.js packages/b/node_modules/*/index.js; tool
cat {outside}/node_modules/a/index.js 2>/dev/null || echo closed
"""
    assert output(site, tree, script) == "draft\ndraft\nnested\ntool\nclosed\n"


def test_what_the_user_names_is_lent_and_nothing_beside_it(site, outside):
    ignored = {"gen/a": "a\n", "gen/prod.env": "KEY=1\n", "test.env": "named\n", "other": "other\n"}
    tree = make_tree(outside / "shop", {"main": ""}, ignored)
    write(outside, {"data/b": "b\n", "private": "private\n"})
    outside.chmod(0o755)
    tree = replace(tree, lent=(tree.root / "gen", tree.root / "test.env", outside / "data"))
    script = f"""cat gen/* test.env other {outside}/data/b {outside}/private 2>&-
rm {outside}/data/b 2>&-; :"""
    assert output(site, tree, script) == "a\nnamed\nb\n"
    assert (outside / "data/b").exists()


def test_lending_the_folder_above_does_not_open_the_original(site, outside):
    tree = make_tree(outside / "shop", {"main": ""}, {"prod.env": "SECRET", "../data": "data\n"})
    script = f"cat {outside}/data {outside}/shop/prod.env 2>&-; :"
    assert output(site, replace(tree, lent=(outside,)), script) == "data\n"


def test_package_caches_are_lent_without_the_credentials_beside_them(site, outside, monkeypatch):
    caches = [
        "go/pkg/mod/cache/download/a",
        ".cargo/registry/src/a/b/c",
        ".cargo/git/db/a",
        ".m2/repository/a",
    ]
    secrets = [
        "go/pkg/mod/cache/vcs/config",
        ".cargo/credentials.toml",
        ".m2/settings.xml",
        ".npmrc",
    ]
    write(outside, dict.fromkeys(caches, "lent\n") | dict.fromkeys(secrets, "SECRET\n"))
    outside.chmod(0o755)
    monkeypatch.setenv("HOME", str(outside))
    monkeypatch.setenv("PATH", f"{os.defpath}:/usr/sbin")
    for name in ("GOMODCACHE", "GOPATH", "GOENV", "CARGO_HOME", "MAVEN_OPTS", "MAVEN_ARGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(
        "indict.tools.sandbox.backends.landlock.go_cache", lambda *_, **__: sites.Exposure()
    )
    tree = make_tree(outside / "shop", dict.fromkeys(["go.mod", "rs/Cargo.toml", "pom.xml"], ""))
    before = snapshot(outside)
    script = f"""
for file in $GOMODCACHE/cache/download/a $CARGO_HOME/registry/src/a/b/c \
    $CARGO_HOME/git/db/a ~/.m2/repository/a
do cat $file; (echo spoilt > $file) 2>&-; done
mkdir $CARGO_HOME/registry/src/a/unpacked
cd {outside} 2>&-; cat {" ".join(secrets)} 2>&- || echo closed
"""
    assert output(site, tree, script) == "lent\n" * 4 + "closed\n"
    assert snapshot(outside) == before


def test_a_server_can_be_tested_on_the_boxs_own_loopback(site):
    serve = """import socket
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(("localhost", server.getsockname()[1]))"""
    done = run(site, Tree(changes={"serve.py": serve.encode()}), "python serve.py")
    if site.namespaces:
        assert done.outcome == "ok", done
    else:
        assert done.outcome == "failed" and "--sandbox container" in done.note


def test_reports_come_back_after_a_time_out(local):
    done = run(local, Tree(), 'echo begun > "$INDICT_REPORTS/log"; echo said; sleep 60', timeout=3)
    # The shell may live long enough to report that its child was killed.
    output = done.output.removesuffix("Killed\n")
    assert (done.outcome, output, done.reports) == ("timeout", "said\n", {"log": b"begun\n"})


def test_reports_that_do_not_fit_are_not_taken_for_a_result(local, monkeypatch):
    monkeypatch.setattr(shell, "REPORT_BYTES", 10)
    script = 'cd "$INDICT_REPORTS"; ln -s /usr/bin/env link; echo small > b; echo {} > a'
    assert run(local, Tree(), script.format("fit")).reports == {"a": b"fit\n", "b": b"small\n"}
    done = run(local, Tree(), script.format("too large"))
    assert done.outcome == "unavailable" and "reports were cut" in done.note
    assert done.reports == {"b": b"small\n", "a": b"too "}


def test_a_build_gets_more_room_than_a_single_file_and_is_still_bounded(local, monkeypatch):
    script = "for size in 1G 9G; do truncate -s $size $size; done 2>/dev/null; stat -c %s 1G 9G"
    assert output(local, Tree(), script) == "1073741824\n0\n"
    monkeypatch.setattr(shell, "MEMORY_MB", 50)
    hog = "python -c 'import time; held = b\"x\" * 10**8; time.sleep(60)'"
    assert run(local, Tree(), hog).outcome == "out_of_memory"


def test_the_hosts_build_tools_start(local):
    tools = {
        "make": "-v",
        "git": "version",
        "node": "-v",
        "go": "version",
        "rustc": "-V",
        "php": "-v",
        "cc": "-v",
    }
    script = " && ".join(f"{name} {option} >/dev/null 2>&1" for name, option in tools.items())
    assert output(local, Tree(), f"{script} && java -version").startswith("openjdk version")


def test_cargo_builds_a_git_dependency_from_its_cache(local, tmp_path, monkeypatch):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    write(tmp_path / "dep", {"Cargo.toml": package.format("dep"), "src/lib.rs": ""})
    needs = f'[dependencies]\ndep = {{ git = "file://{tmp_path}/dep" }}'
    tree = make_tree(
        tmp_path / "app",
        {"Cargo.toml": package.format("app") + needs, "src/lib.rs": "pub use dep;"},
    )
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    commit = "git init; git add .; git -c user.name=a -c user.email=a commit -m a"
    subprocess.run(
        f"{commit}; cd ../app; cargo fetch",
        shell=True,
        cwd=tmp_path / "dep",
        check=True,
        capture_output=True,
    )
    assert "Checking dep" in output(local, tree, "cargo check")


def test_maven_is_offline_unasked(local):
    if not shutil.which("mvn"):
        sites.absent("mvn")
    pom = b"""<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>a</artifactId><version>1</version><pluginRepositories>
<pluginRepository><id>central</id><url>file:///absent</url></pluginRepository>
</pluginRepositories></project>"""
    done = run(
        local, Tree(changes={"pom.xml": pom}), "mvn -B org.example:absent-maven-plugin:1:goal"
    )
    assert done.outcome == "failed" and "in offline mode" in done.output


def test_tools_in_the_home_folder_are_reached_without_their_settings(local, tmp_path, monkeypatch):
    show = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/name"'
    node = {
        "bin/node": show.replace("lib/name", "ssl/openssl.cnf"),
        "include/node/node.h": "",
        "ssl/openssl.cnf": "node\n",
        "etc/npmrc": "SECRET",
    }
    npm = {"bin/npm-cli.js": show, "package.json": "{}", "lib/name": "npm\n"}
    maven = {"bin/mvn": show, "boot/a": "", "lib/name": "mvn\n", "conf/settings.xml": "SECRET"}
    write(tmp_path / "node", node | {"bin/npm": "-> ../lib/node_modules/npm/bin/npm-cli.js"})
    write(tmp_path / "node/lib/node_modules/npm", npm)
    write(tmp_path / "maven", maven)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/node/bin:{tmp_path}/maven/bin:{os.defpath}")
    script = f"node; npm; mvn; cat {tmp_path}/node/etc/npmrc {tmp_path}/maven/conf/* 2>&-; :"
    assert output(local, Tree(), script) == "node\nnpm\nmvn\n"


def test_no_box_is_left_after_a_run_is_cancelled(local, tmp_path, token, monkeypatch):
    boxes = tmp_path / "boxes"
    boxes.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(boxes))
    tree = make_tree(tmp_path / "shop", BULK)

    async def scenario():
        job = ShellJob(f"sleep 60; : {token}", 60)
        running = asyncio.create_task(sandbox_at(local).run_shell(tree, job))
        await asyncio.to_thread(sites.eventually, lambda: sites.processes_named(token))
        assert os.listdir(boxes)
        running.cancel()
        await asyncio.wait([running])

    asyncio.run(scenario())
    assert (os.listdir(boxes), sites.processes_named(token)) == ([], [])
    assert len(os.listdir(tmp_path / "shop/bulk")) == len(BULK)


def test_what_is_lent_is_named_in_short(local, tmp_path):
    modules = {f"node_modules/{name}/index.js": "" for name in [*"abcdefghij", "mocha"]}
    tree = make_tree(tmp_path, {"package.json": '{"devDependencies": {"mocha": "1"}}'}, modules)
    phrases = asyncio.run(sandbox_at(local).lent(tree))
    assert phrases == ["node_modules (mocha, a, b, c, d, e, f, g, and 3 more)"]


def test_a_link_named_node_modules_opens_no_other_folder(local, tmp_path):
    tree = make_tree(
        tmp_path / "shop", {"a": ""}, {"node_modules": "-> ../keys", "../keys/a": "SECRET"}
    )
    assert output(local, tree, f"cat node_modules/a {tmp_path}/keys/a 2>&-; ls") == "a\n"


def test_with_no_sandbox_a_command_is_unavailable_with_the_remedy():
    sandbox = Sandbox(SandboxConfig("none"))
    done = asyncio.run(sandbox.run_shell(Tree(Path("/")), ShellJob("true", 1)))
    assert done.outcome == "unavailable" and "--sandbox auto" in done.note
    assert asyncio.run(sandbox.name()) == ("none", done.note)
