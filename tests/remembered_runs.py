"""Has the real sandbox run each piece of code once, and gives its answer again after that.

Run as a script, with the folder of answers and then indict's arguments, it is the `indict` command
with that memory, for tests that need the command in a process of its own.
"""

import asyncio
import hashlib
import os
import pickle
import sys
import uuid
from dataclasses import replace
from pathlib import Path

_METHODS = ("abilities", "execute", "test", "trace", "test_stub", "try_out", "run_shell")


def remember_runs(folder, patch):
    """`patch` is `setattr`, or one that is undone later."""
    from indict.tools.sandbox import Sandbox

    for name in _METHODS:
        patch(Sandbox, name, _remembering(folder, name, getattr(Sandbox, name)))


def _remembering(folder, name, real):
    async def remembered(sandbox, *arguments, **options):
        file, answer = await asyncio.to_thread(_look_up, folder, sandbox, name, arguments, options)
        if answer is None:
            answer = await real(sandbox, *arguments, **options)
            await asyncio.to_thread(_keep, file, answer)
        return answer

    return remembered


def _look_up(folder, sandbox, name, arguments, options):
    around = sandbox._project
    if around and not around.node_modules:
        around = replace(around, root=None)
    if name == "run_shell":
        tree, job = arguments
        around, arguments = None, (_contents(tree), job.command, job.scratch)
    asked = repr((sandbox._config, around, name, arguments, options))
    file = folder / hashlib.sha256(asked.encode()).hexdigest()
    return file, pickle.loads(file.read_bytes()) if file.exists() else None


def _keep(file, answer):
    unfinished = file.with_suffix(f".{uuid.uuid4().hex}")
    unfinished.write_bytes(pickle.dumps(answer))
    unfinished.replace(file)


def _contents(tree):
    """What tells one project from another, wherever it lies.

    A plain project is known by the files that its box gets, whether they come from disk or from a
    change. One with links, scripts, ignored or lent files is known by all that is in its folder.
    """
    found = {
        str(path.relative_to(tree.root)): path
        for path in (sorted(tree.root.rglob("*")) if tree.root else ())
        if (path.is_symlink() or path.is_file()) and ".git" not in path.parts
    }
    is_odd = any(path.is_symlink() or os.access(path, os.X_OK) for path in found.values())
    is_ignored = found.keys() - tree.on_disk - tree.changes.keys()
    # A root that is a package is imported by its folder's name.
    if not (is_odd or is_ignored or tree.lent or "__init__.py" in tree):
        return [(path, tree.read(path)) for path in tree.paths]
    files = {
        name: path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        for name, path in found.items()
    }
    name = tree.root and tree.root.name
    return name, files, sorted(tree.on_disk), sorted(tree.changes.items()), tree.lent


if __name__ == "__main__":
    from indict.cli.main import main

    remember_runs(Path(sys.argv.pop(1)), setattr)
    main()
