"""Tasks, drafts and checks that the graph's tests share."""

from indict.graph import graph

TASK = "Write a Python function add(a, b) that returns the sum."
RIGHT = "def add(a, b):\n    return a + b"
ALSO_RIGHT = "def add(a, b):\n    total = a + b\n    return total"
WRONG = "def add(a, b):\n    return a - b"
TESTS = "from solution import add\n\ndef test_sum():\n    assert add(2, 3) == 5\n"
ADDS = {"name": "adds", "code": "from solution import add\nassert add(1, 2) == 3"}

SHELL_TASK = "Write a Python function greet(name) that prints a greeting with echo."
SHELL = 'import os\n\ndef greet(name):\n    os.system("echo hello " + name)'
NO_SHELL = 'import subprocess\n\ndef greet(name):\n    subprocess.run(["echo", "hello", name])'

LABEL_TASK = "Write a Python function label(text) that wraps text in brackets, on one line."
LEAKY = 'def label(text):\n    return "[" + text + "]"'
SOUND = 'def label(text):\n    return "[" + text.replace("\\n", " ") + "]"'
GUTTED = "def label(text):\n    return ''"
WRAPS = {"name": "wraps", "code": "from solution import label\nassert label('a') == '[a]'"}
ONE_LINE = {
    "name": "one line",
    "code": "from solution import label\nassert '\\n' not in label('a\\nb')",
}


def check(name, code):
    return {"name": name, "code": f"from solution import *\n{code}"}


def solve(task=TASK, settings=None, **more):
    return graph.invoke({"task": task, **more}, context=settings)


def reasons(result):
    return "\n".join(result["reasons"])


def turns(result):
    return [(t["draft"], t["phase"], t["speaker"].split("_")[0]) for t in result["dialogue"]]


def outcomes(result, draft):
    return {check["name"]: check["outcome"] for check in result["drafts"][draft]["checks"]}
