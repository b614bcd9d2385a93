"""A guard, and the changes to it that the tests of `verify` and `review` share."""

import subprocess

from tests.graph.projects.stories import NAMES, TESTS, write

GUARDED = NAMES.rstrip() + ' and ".." not in name\n'
CLIMBS = '\ndef test_parent():\n    assert not is_safe("../x")\n'
FLAWED = {"names.py": NAMES, "tests/test_names.py": TESTS}
MENDED = {"names.py": GUARDED, "tests/test_names.py": TESTS + CLIMBS}
PARENT_TEST = "tests/test_names.py::test_parent"
SHELL = "import os\n\ndef greet(name):\n    os.system('echo ' + name)\n"
PROBE = """# seed: a.txt
from names import is_safe

def probe(data):
    name = data.decode(errors="replace")
    assert not (is_safe(name) and ".." in name.split("/"))
    return is_safe(name)
"""


class Repository:
    """A git repository with one commit on main, and a branch to change."""

    def __init__(self, root, files):
        self.root = write(root, files)
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", ".")
        self.git("-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm", "Base")
        self.git("switch", "--quiet", "--create", "work")

    def git(self, *arguments, input=None):
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, input=input, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def change(self, files):
        return write(self.root, files)
