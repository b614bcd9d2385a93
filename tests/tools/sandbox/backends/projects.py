"""A project on disk, and shell commands run on it in a site's sandbox."""

import asyncio
import subprocess

from indict.tools.project.tree import Tree
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.sandbox.shell_job import ShellJob
from tests.tools.sandbox.backends import sites


def write(folder, files):
    """A text that starts with "-> " makes a link, and one that starts with "#!" a program."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("-> "):
            path.symlink_to(text[3:])
        else:
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)


def make_tree(root, tracked, ignored=None):
    write(root, {**tracked, **(ignored or {})})
    return Tree(root, frozenset(tracked))


def make_venv(folder):
    """Returns its folder of packages."""
    subprocess.run([sites.SYSTEM_PYTHON, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


def snapshot(folder):
    paths = sorted(folder.rglob("*"))
    return [(path, path.lstat().st_mode, path.lstat().st_mtime_ns) for path in paths]


def sandbox_at(site, python=None):
    sandbox = Sandbox(SandboxConfig("landlock", python=python))
    sandbox._backend = site.backend
    return sandbox


def run(site, tree, command, timeout=120, python=None, **options):
    if site.user:
        python = python or (
            None if tree.root and (tree.root / ".venv").exists() else sites.SYSTEM_PYTHON
        )
        if tree.root:
            subprocess.run(["chown", "-hR", f"{site.user}:{site.user}", tree.root], check=True)
    job = ShellJob(command, timeout, **options)
    return asyncio.run(sandbox_at(site, python).run_shell(tree, job))


def output(site, tree, command, **options):
    done = run(site, tree, command, **options)
    assert done.outcome == "ok", done
    return done.output
