"""A small project with a flaw, and the replies that the tests of projects share."""

from indict.graph import build_graph
from tests.endpoint import critique

NAMES = 'def is_safe(name):\n    return not name.startswith("/")\n'
TESTS = """from names import is_safe

def test_plain_name():
    assert is_safe("notes.txt")

def test_absolute():
    assert not is_safe("/etc")
"""
FILES = {"names.py": NAMES, "tests/test_names.py": TESTS}
OLD = '    return not name.startswith("/")'
PARENT = {
    "name": "parent",
    "path": "tests/test_parent.py",
    "code": "from names import is_safe\n\ndef test_parent():\n    assert not is_safe('../x')",
}
TASK = "Refuse names that climb out of the folder."


def edit(path, old, new):
    search = f"{old}\n" if old else ""
    replace = f"{new}\n" if new else ""
    return f"{path}\n```\n<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n```\n"


FIX = edit("names.py", OLD, OLD + ' and ".." not in name')
BREAK = edit("names.py", OLD, OLD + ' and "." not in name')


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def finds_the_flaw(endpoint, *actor, check=PARENT):
    """The safety critic shows the flaw with a check, and approves whatever follows."""
    endpoint.script(actor=list(actor), safety=critique(checks=[check]))


def repair(files=FILES, settings=None, **more):
    return build_graph().invoke({"files": files, **more}, context={"rounds": 2, **(settings or {})})
