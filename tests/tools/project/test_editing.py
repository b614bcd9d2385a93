import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indict.models.replies import read_proposals
from indict.nodes.drafting.proposals import apply_proposals
from indict.schema.errors import InputError
from indict.tools.project.diffs import patch
from indict.tools.project.editing import Editor
from indict.tools.project.matching import Mismatch
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace, open_folder
from indict.tools.project.writing import write_changes
from tests.graph.projects.stories import edit, write

BODY = "<<<<<<< SEARCH\nb = 1\n=======\nb = 2\n>>>>>>> REPLACE"


def applied(workspace, reply):
    editor = Editor(workspace)
    apply_proposals(editor, read_proposals(reply), lambda proposal, last: proposal.caption or last)
    assert Editor.of(workspace, editor.edits).changes() == editor.changes()
    return editor.changes()


def edited(data, reply, name="a.py"):
    data = data if isinstance(data, bytes) else data.encode()
    return applied(Workspace(Tree(changes={name: data})), reply)[name]


@pytest.mark.parametrize(
    "reply",
    [
        f"a.py\n```\n{BODY}\n```",
        f"a.py\n{BODY}",
        f"```python\na.py\n{BODY}\n```",
        f"```python a.py\n{BODY}```",
        f"Here is the fix.\n\n### `a.py`\n\n```python\n{BODY}\n```\nDone.",
        f"**File: a.py**\n~~~\n{BODY}\n~~~",
        f"a.py\n```\n{BODY}\n```".replace("\n", "\r\n"),
        "1. a.py\n" + "".join(f"   {line}\n" for line in f"```\n{BODY}\n```".split("\n")),
        f"a.py\n```\n{BODY.replace('2', '3')}\n\n{BODY.replace('1', '3')}\n```",
        f"a.py\n```\n{BODY}\n```\nNow it reads:\n\na.py\n```\nb = 2\n```",
    ],
)
def test_edit_is_read_however_it_is_dressed(reply):
    assert edited("a = 0\nb = 1\n", reply) == b"a = 0\nb = 2\n"


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("x = 1\n    x = 1\n", "x = 1", "y", "y\n    x = 1\n"),
        (
            "if a:\n    b\n    c\n",
            "b\nc",
            "b\nif d:\n    c",
            "if a:\n    b\n    if d:\n        c\n",
        ),
        ("if a:\n    b\n", "if a:\n  b", "if a:\n  if c:\n    b", "if a:\n    if c:\n        b\n"),
        ("{\n\tb\n}\n", "    b", "    if c {\n        b\n    }", "{\n\tif c {\n\t\tb\n\t}\n}\n"),
        ("a  \nb\n", "a\nb", "c", "c\n"),
        ("a\nb\nc\n", "b", "", "a\nc\n"),
        ("a\nb", "b", "c", "a\nc"),
        ("a\nb\n\n\n", "a", "c", "c\nb\n\n\n"),
        ("call(one, two)\n", "one, two", "three", "call(three)\n"),
        ("a\n\x0cb\nc\n", "c", "d", "a\n\x0cb\nd\n"),
        (
            "Title\n=======\nold\n",
            "Title\n=======\nold",
            "Title\n=======\nnew",
            "Title\n=======\nnew\n",
        ),
        ("a\n```\nb\n```\n", "```\nb\n```", "```\nc\n```", "a\n```\nc\n```\n"),
    ],
)
def test_edit_matches_exactly_and_then_ignoring_indentation(text, old, new, expected):
    assert edited(text, edit("a.py", old, new)).decode() == expected


@pytest.mark.parametrize(
    ("old", "said"),
    [("total = a+b", "total = a \\+ b"), ("pass", "at lines 2, 3"), ("zzz", "Nothing")],
)
def test_edit_never_matches_fuzzily_or_twice(old, said):
    with pytest.raises(Mismatch, match=said):
        edited("total = a + b\n  pass\n    pass\n", edit("a.py", old, "x"))


def test_excerpt_under_a_long_files_name_does_not_replace_it():
    with pytest.raises(Mismatch, match="only a part"):
        edited("x = 1\n" * 1000, "a.py\n```\nx = 2\n```")


@pytest.mark.parametrize(
    "reply", ["DELETE a.py", "```\nDELETE: `a.py`\n```", edit("a.py", "x", "")]
)
def test_file_is_deleted_by_name_or_by_emptying_it(reply):
    assert edited("x\n", reply) is None


def test_delete_inside_a_file_deletes_nothing():
    assert edited("x\n", "a.py\n```\ny\nDELETE a.py\n```") == b"y\nDELETE a.py\n"


SAVED = {
    "crlf.py": b"a\r\nb\r\n",
    "mixed.py": b"a\nb\r\nc\r\n",
    "bom.py": b"\xef\xbb\xbfb\n",
    "latin.py": "b\n# caf\xe9\n".encode("latin-1"),
    "wide.py": "a\nb\n".encode("utf-16"),
    "with space.py": b"b",
    "na\xefve.py": b"b\n",
}


@pytest.mark.parametrize("place", [".", "sub"])
def test_diff_and_write_give_the_same_bytes_in_every_encoding(tmp_path, place):
    reply = "".join(edit(name, "b", "z") for name in SAVED) + "DELETE gone.py\n"
    reply += edit("new/__init__.py", "", "") + edit("new/deep/it.py", "", "n")
    expected = {name: data.replace(b"b", b"z") for name, data in SAVED.items()}
    expected |= {"new/__init__.py": b"", "new/deep/it.py": b"n\n"}
    for way in ("diff", "write"):
        root = write(tmp_path / way / place, SAVED | {"gone.py": "x\n"})
        subprocess.run(["git", "init", "-q"], cwd=tmp_path / way, check=True)
        workspace = open_folder(root)
        changes = applied(workspace, reply)
        if way == "diff":
            diff = patch(workspace, changes).encode()
            subprocess.run(["git", "apply"], input=diff, cwd=root, check=True)
        else:
            write_changes(workspace, changes)
        files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
        assert {path.relative_to(root).as_posix(): path.read_bytes() for path in files} == expected


def test_text_that_the_files_encoding_lacks_goes_back():
    with pytest.raises(Mismatch, match="cp1252"):
        edited(SAVED["latin.py"], edit("a.py", "b", "\u2192"))


CHANGES = {"a.py": b"new\n", "deep/b.py": b"new\n", "c.py": None, "z.py": b"new\n"}


@pytest.fixture
def workspace(tmp_path):
    return open_folder(write(tmp_path, dict.fromkeys(["a.py", "c.py", "z.py"], "old\n")))


def listing(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_text() for p in folder.rglob("*")}


@pytest.mark.parametrize("path", ["z.py", "c.py", "deep/b.py"])
def test_nothing_is_written_if_any_file_changed_meanwhile(tmp_path, workspace, path):
    before = listing(write(tmp_path, {path: "theirs\n"}))
    with pytest.raises(InputError, match=f"{path} changed meanwhile"):
        write_changes(workspace, CHANGES)
    assert listing(tmp_path) == before


@pytest.mark.parametrize("fault", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_write_that_fails_half_way_is_undone(tmp_path, workspace, monkeypatch, fault):
    before, real, faults = listing(tmp_path), os.replace, [fault]

    def replace(source, target):
        if target.name == "z.py" and faults:
            raise faults.pop()
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_changes(workspace, CHANGES)
    assert listing(tmp_path) == before


def test_write_keeps_a_files_mode(tmp_path, workspace):
    (tmp_path / "a.py").chmod(0o750)
    write_changes(workspace, CHANGES)
    assert (tmp_path / "a.py").stat().st_mode & 0o777 == 0o750


PIECES = [
    "<<<<<<< SEARCH",
    "=======",
    ">>>>>>> REPLACE",
    "```",
    "a.py",
    "DELETE a.py",
    "b",
    " b",
    "",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14))
def test_any_reply_applies_or_is_a_mismatch(lines):
    workspace = Workspace(Tree(changes={"a.py": b"a\n\n  b\n"}))
    editor = Editor(workspace)
    try:
        apply_proposals(editor, read_proposals("\n".join(lines)), lambda *_: "a.py")
    except Mismatch as mismatch:
        assert "Block" in str(mismatch)
    else:
        assert Editor.of(workspace, editor.edits).changes() == editor.changes()
