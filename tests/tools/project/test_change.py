import hashlib
import os
import shutil
import subprocess

import pytest

from indict.schema.errors import InputError
from indict.tools.project import comparing
from indict.tools.project.change import open_change
from indict.tools.project.checkout import Conversion
from indict.tools.project.renames import find_renames

LINES = b"".join(b"value_%d = %d\n" % (n, n) for n in range(20))


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    settings = "[user]\nname=t\nemail=t@example.com\n[init]\ndefaultBranch=main\n"
    (tmp_path / ".gitconfig").write_text(f'{settings}[protocol "file"]\nallow=always\n')
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)


def git(folder, *arguments, check=True):
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout.decode(errors="replace").strip()


def write(root, files):
    for path, data in files.items():
        if data is None:
            (root / path).unlink()
        else:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)


def commit(root, files):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "step")
    return git(root, "rev-parse", "HEAD")


def repository(root, files, *options):
    root.mkdir()
    git(root, "init", "--template=", *options)
    commit(root, files)
    return root


def clone(source, root, *options):
    git(source.parent, "clone", *options, source.as_uri(), root)
    return root


def contents(workspace):
    return {path: workspace.base.read(path) for path in workspace.base.paths}


def refusal(root, base=None):
    with pytest.raises(InputError) as caught:
        open_change(root, base)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_base_is_the_commit_and_the_change_is_all_that_followed(tmp_path, hashing):
    odd = ["a b.py", "q\"'.py", "new\nline", "tab\t", "-rf", ":(x)*", os.fsdecode(b"caf\xe9")]
    edited = ["committed", "staged", "unstaged", "assumed", "flagged", *odd]
    old = dict.fromkeys([*edited, "same", "undone"], b"old\n")
    old |= {".gitignore": b"*.db\n", "binary": b"\0\1", "gone": b"g", "empty": b""}
    old |= {"was_file": b"1", "was_folder/x": b"2", "exact": b"\0e", "similar": LINES}
    root = repository(tmp_path / "r", old, f"--object-format={hashing}")
    first = git(root, "rev-parse", "HEAD")
    git(root, "switch", "-c", "work")
    commit(root, {"committed": b"new\n", "undone": b"new\n"})
    write(root, {"staged": b"new\n"})
    git(root, "add", "staged")
    git(root, "update-index", "--assume-unchanged", "assumed")
    git(root, "update-index", "--skip-worktree", "flagged")
    git(root, "rm", "--cached", "same")
    new = dict.fromkeys(["gone", "empty", "was_file", "was_folder/x", "exact", "similar"])
    write(root, new)
    (root / "was_folder").rmdir()
    made = dict.fromkeys(edited, b"new\n") | {"binary": b"\0\2", "untracked": b""}
    made |= {"was_file/x": b"3", "was_folder": b"4", "to/exact": b"\0e", "like": LINES + b"x\n"}
    write(root, made | {"undone": b"old\n", "local.db": b"x", ".env": b"A=1"})

    change = open_change(root, None)
    assert (change.commit, change.label) == (first, f"main ({first[:7]})")
    assert change.files == new | made
    assert contents(change.base) == old
    assert change.renamed == {"to/exact": "exact", "like": "similar"}
    assert change.skipped == {}
    assert [side.original("staged") for side in (change.working, change.base)] == [
        b"new\n",
        b"old\n",
    ]
    assert change.base.digest != change.working.digest


def test_folder_of_a_linked_worktree_has_only_its_own_change(tmp_path):
    root = repository(tmp_path / "r", {"api/a": b"1", "web/b": b"1"})
    git(root, "worktree", "add", tmp_path / "linked")
    write(tmp_path / "linked", {"api/a": b"2", "web/b": b"2", "fresh/c": b"3"})
    change = open_change(tmp_path / "linked/api", None)
    assert (change.files, contents(change.base)) == ({"a": b"2"}, {"a": b"1"})
    assert change.base.prefix == "api/"
    assert open_change(tmp_path / "linked/fresh", None).files == {"c": b"3"}


def test_default_base_is_what_the_remotes_default_branch_has_accepted(tmp_path):
    origin = repository(tmp_path / "origin", {"a": b"1"}, "-b", "stable")
    root = clone(origin, tmp_path / "r")
    git(root, "branch", "main")
    commit(root, {"unpushed": b"1"})
    assert list(open_change(root, None).files) == ["unpushed"]

    # The local default branch is now stale, and the remote's has gone on.
    fork = commit(origin, {"theirs": b"1"})
    git(root, "fetch")
    git(root, "switch", "-c", "work", "origin/stable")
    commit(root, {"mine": b"1"})
    tip = commit(origin, {"later": b"1"})
    git(root, "fetch")
    change = open_change(root, None)
    assert (change.label, list(change.files)) == (f"origin/stable ({fork[:7]})", ["mine"])
    assert open_change(root, "origin/stable...").commit == fork
    assert open_change(root, "origin/stable").files == {"later": None, "mine": b"1"}
    git(root, "merge", "--no-commit", "origin/stable")
    change = open_change(root, None)
    assert (change.commit, list(change.files)) == (tip, ["mine"])

    # In a fork, origin lags behind upstream.
    git(root, "commit", "-m", "merge")
    git(root, "update-ref", "refs/remotes/upstream/stable", tip)
    git(root, "update-ref", "refs/remotes/origin/stable", fork)
    assert open_change(root, None).label == f"upstream/stable ({tip[:7]})"


def test_what_cannot_be_laid_back_is_skipped_with_a_reason(tmp_path, monkeypatch):
    monkeypatch.setattr(comparing, "LARGEST_FILE", 100)
    old = {"run": b"r", "shrank": LINES, "large": LINES, "d/x": b"x", "to_link": b"t", "f": b"f"}
    root = repository(tmp_path / "r", old)
    (root / "kept").symlink_to("run")
    (root / "moved").symlink_to("run")
    commit(root, {})
    (root / "run").chmod(0o755)
    write(root, {"shrank": b"", "huge": LINES} | dict.fromkeys(["moved", "to_link", "f"]))
    shutil.rmtree(root / "d")
    (root / "f").mkdir()
    for link in ("moved", "to_link", "d", "f/link"):
        (root / link).symlink_to(root / "large")
    change = open_change(root, None)
    reasons = dict.fromkeys(["moved", "to_link", "d", "f/link"], "a link")
    reasons |= {"run": "now executable", "shrank": "too large", "huge": "too large"}
    reasons |= {"d/x": "took its place", "f": "took its place"}
    assert change.skipped.keys() == reasons.keys()
    assert all(words in change.skipped[path] for path, words in reasons.items())
    assert (change.files, contents(change.base)) == ({}, contents(change.working))


def test_submodule_is_entered_where_its_old_commit_is_there(tmp_path):
    library = repository(tmp_path / "library", {"x": b"1", "y": b"1"})
    root = repository(tmp_path / "r", {"a": b"1"})
    git(root, "submodule", "add", library, "lib")
    commit(root, {})
    assert "Nothing" in refusal(root)
    assert "Nothing" in refusal(clone(root, tmp_path / "not_checked_out"))
    commit(root / "lib", {"x": b"2"})
    write(root, {"lib/z": b"3"})
    change = open_change(root, None)
    assert change.files == {"lib/x": b"2", "lib/z": b"3"}
    assert change.base.base.read("lib/x") == b"1"

    shutil.rmtree(root / "lib")
    repository(root / "lib", {"x": b"other"})
    change = open_change(root, None)
    assert change.files == {}
    assert "lacks its old commit" in change.skipped["lib"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_files_outside_a_sparse_checkout_are_not_deletions(tmp_path, index):
    root = repository(tmp_path / "r", {"in/a": b"1", "out/b": b"1", "out/c": b"1"})
    commit(root, {"in/a": b"2", "out/c": b"2"})
    git(root, "sparse-checkout", "set", "--cone", index, "in")
    change = open_change(root, "HEAD~1")
    assert (change.files, list(change.skipped)) == ({"in/a": b"2"}, ["out/c"])


def test_line_endings_of_a_checkout_are_no_change(tmp_path):
    old = dict.fromkeys(["same", "edited", "gone", "raw", "x.sh"], b"a\nb\n")
    origin = repository(tmp_path / "o", old | {".gitattributes": b"raw -text\n*.sh eol=lf\n"})
    root = clone(origin, tmp_path / "r", "-c", "core.autocrlf=true")
    new = {"edited": b"a\r\nc\r\n", "gone": None, "raw": b"a\r\nb\r\n", "x.sh": b"c\n"}
    write(root, new)
    change = open_change(root, None)
    assert change.files == new
    crlf = dict.fromkeys(["edited", "gone"], b"a\r\nb\r\n")
    assert change.base.base.changes == crlf | {"raw": b"a\nb\n", "x.sh": b"a\nb\n"}


@pytest.mark.parametrize(
    ("attributes", "stored", "present", "expected"),
    [
        ({}, b"a\n", b"a\r\n", b"a\n"),
        ({"eol": "crlf"}, b"a\nb\n", b"a\r\nb\n", b"a\r\nb\n"),
        ({"eol": "crlf"}, b"a\n", None, b"a\r\n"),
        ({"text": "auto"}, b"\0\n", b"\0\r\n", b"\0\n"),
        ({"ident": "set"}, b"$Id$\n", b"$Id: 1a $\n", b"$Id: 1a $\n"),
        ({"working-tree-encoding": "UTF-16"}, b"a", b"\xfe\xff\0a", b"\xfe\xff\0a"),
        ({"working-tree-encoding": "UTF-16LE-BOM"}, b"a", b"\xff\xfeb\0", b"\xff\xfea\0"),
    ],
)
def test_old_content_takes_the_form_of_the_working_file(attributes, stored, present, expected):
    assert Conversion(attributes, {}).checked_out(stored, present) == expected


def test_lfs_files_are_compared_by_their_pointers(tmp_path):
    digests = {name: hashlib.sha256(name.encode()).hexdigest() for name in ("same", "here", "away")}
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 4\n"
    old = {name: pointer.format(digest).encode() for name, digest in digests.items()}
    root = repository(tmp_path / "r", old | {".gitattributes": b"???? filter=lfs -text\n"})
    here = digests["here"]
    write(root, {f".git/lfs/objects/{here[:2]}/{here[2:4]}/{here}": b"here"})
    write(root, {"same": b"same", "here": b"new", "away": b"new"})
    change = open_change(root, None)
    assert (change.files, change.base.base.changes) == ({"here": b"new"}, {"here": b"here"})
    assert list(change.skipped) == ["away"]


def test_nothing_is_written_and_no_program_of_the_project_runs(tmp_path):
    root = repository(tmp_path / "r", {"a": b"1", ".gitattributes": b"*.up filter=up\n* diff=d\n"})
    ran = f"touch {tmp_path}/ran"
    git(root, "config", "filter.up.clean", f"{ran}; tr a-z A-Z")
    git(root, "config", "filter.up.smudge", f"{ran}; tr A-Z a-z")
    commit(root, {"clean.up": b"abc", "edited.up": b"abc"})
    write(root, {"a": b"stashed"})
    git(root, "stash")
    times = (root / "edited.up").stat()
    write(root, {"a": b"2", "edited.up": b"xyz"})
    os.utime(root / "edited.up", ns=(times.st_atime_ns, times.st_mtime_ns))
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.d.textconv", "pager.config"):
        git(root, "config", key, f"{ran}; false")
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        write(root, {f".git/hooks/{hook}": f"#!/bin/sh\n{ran}\n".encode()})
        (root / ".git/hooks" / hook).chmod(0o755)
    (tmp_path / "ran").unlink()

    def snapshot():
        return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in root.rglob("*")}

    before = snapshot()
    change = open_change(root, None)
    assert (change.files, list(change.skipped)) == ({"a": b"2"}, ["edited.up"])
    assert snapshot() == before
    assert not (tmp_path / "ran").exists()
    git(root, "status")
    assert (tmp_path / "ran").exists()


def test_incomplete_clones_are_refused_with_the_remedy_and_fetch_nothing(tmp_path):
    origin = repository(tmp_path / "origin", {"a": b"1"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "switch", "-c", "work")
    commit(origin, {"a": b"2"})
    git(origin, "switch", "main")
    shallow = clone(origin, tmp_path / "shallow", "--depth=1", "--no-single-branch", "-b", "work")
    assert "lacks the merge base with origin/main. Run `git fetch --unshallow`" in refusal(shallow)
    assert "--unshallow" in refusal(shallow, "HEAD~1")
    assert "Use `origin/main`" in refusal(shallow, "main")

    partial = clone(origin, tmp_path / "partial", "--filter=blob:none", "-b", "work")
    git(partial, "config", "remote.origin.uploadpack", f"touch {tmp_path}/ran; git-upload-pack")
    assert "partial clone" in refusal(partial)
    assert not (tmp_path / "ran").exists()
    git(partial, "diff", "--stat", "origin/main")
    assert (tmp_path / "ran").exists()
    assert open_change(partial, None).files == {"a": b"2"}


def test_bad_input_gets_one_line_with_the_remedy(tmp_path):
    (tmp_path / "plain").mkdir()
    assert "does not exist" in refusal(tmp_path / "absent")
    assert "git init" in refusal(tmp_path / "plain")
    git(tmp_path / "plain", "init")
    assert "no commit yet" in refusal(tmp_path / "plain")
    assert "No default branch" in refusal(repository(tmp_path / "odd", {"a": b""}, "-b", "odd"))

    root = repository(tmp_path / "r", {"a": b"1", "sub/b": b"1", ".gitignore": b"out/\n"})
    assert "--base HEAD~1" in refusal(root)
    assert open_change(root, None, may_be_empty=True).files == {}
    write(root, {"out/x": b""})
    assert "ignores it" in refusal(root / "out")
    for name in ("mian", "HEAD:a", "^main", "a\nb", "main..HEAD", "mian...", "0" * 40):
        assert "is not a commit" in refusal(root, name)
    for name in ("", "...", "--all", "--output=x..."):
        assert "cannot be a base" in refusal(root, name)

    git(root, "checkout", "--orphan", "apart")
    commit(root, {"a": b"2"})
    assert "no history in common" in refusal(root)
    git(root, "merge", "--allow-unrelated-histories", "main", check=False)
    assert "git merge --abort" in refusal(root / "sub", "HEAD")
    git(root, "merge", "--abort")
    for command in ("rebase", "cherry-pick"):
        git(root, command, "main", check=False)
        assert f"git {command} --abort" in refusal(root)
        git(root, command, "--abort")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_repository_of_another_user_is_refused_with_the_remedy(tmp_path):
    root = repository(tmp_path / "r", {"a": b"1"})
    os.chown(root, 12345, 12345)
    assert f"--add safe.directory {root}`" in refusal(root)


def test_each_old_file_is_renamed_once_to_its_best_match():
    gone = {"a/x": b"same", "a/y": b"same", "text": LINES, "other": b"p\nq\n", "empty": b""}
    added = {"b/y": b"same", "b/x": b"same", "far": LINES[:200], "near": LINES[:-14]}
    added |= {"unlike": b"p\nr\ns\n", "blank": b""}
    assert find_renames(gone, added) == {"b/x": "a/x", "b/y": "a/y", "near": "text"}
