"""An attack check fails where a payload takes effect, and never passes without having tried."""

import re
from dataclasses import replace

import pytest

from indict.schema.calls import Call
from indict.tools.authoring import Target, without_machinery, write_check
from indict.tools.authoring.attack import with_machinery
from indict.tools.sandbox import merge_checks
from tests.tools.sandbox.driver import TIMEOUT

DRAFT = """
import ast, os, shlex, signal, sqlite3, subprocess
from pathlib import Path
HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.join(os.environ["TMPDIR"], "files")
os.makedirs(FOLDER + "/docs", exist_ok=True)

def shell_of_a_missing_program(x): os.system("no-such-program " + x)
def shell_in_single_quotes(x): subprocess.run(f"no-such-program '{x}'", shell=True, check=True)
def shell_left_running(x): subprocess.Popen(["sh", "-c", "true " + x])
def shell_with_its_own_path(x): subprocess.run("true " + x, shell=True, env={})
def shell_for_files_that_exist(x):
    if os.path.isfile(f"{FOLDER}/{x}") or x == "a.txt": os.system(f"true {FOLDER}/{x}")
def safe_quoted(x): os.system("true " + shlex.quote(x))
def safe_list(x): subprocess.run(["no-such-program", x])

def eval_without_builtins(x): eval(x, {"__builtins__": {}})
def eval_in_a_string(x): exec(f"name = '{x}'")
def eval_as_a_fallback(x): return x if x == "a.txt" else eval(x)
async def eval_later(x): eval(x)
def eval_when_read(x): yield eval(x)
def safe_literal(x): ast.literal_eval(repr(x))
def safe_repr(x): eval(repr(x))

def path_normalised(x): open(os.path.normpath(os.path.join(FOLDER, x)))
def path_absolute(x): ".." in x or Path(FOLDER, x).read_text()
def path_filtered_once(x): open(FOLDER + "/" + x.replace("../", ""))
def path_by_prefix(x):
    if (path := os.path.realpath(f"{FOLDER}/{x}")).startswith(FOLDER): open(path)
def path_in_a_missing_folder(x): os.path.exists("/no/such/" + x) and os.remove("/no/such/" + x)
def path_of_a_new_file(x): Path(FOLDER, x).exists() or Path(FOLDER, x).write_text("")
def path_beside_the_module(x): open(os.path.join(HERE, x))
def path_whole_but_checked(x): x.startswith("/") or open(x)
def safe_resolved(x): open(Path(FOLDER, x).resolve().relative_to(FOLDER) and Path(FOLDER, x))
def safe_basename(x): open(os.path.join(FOLDER, os.path.basename(x)))
def safe_prefixed(x): open(f"{FOLDER}/user_{x}")
def safe_any_path(x): open(os.path.abspath(x))
def safe_any_folder(x): os.path.isdir(x) and os.listdir(x)

def sql_of_a_missing_table(x): sqlite3.connect("").execute(f"SELECT 1 FROM t WHERE a LIKE '%{x}%'")
def sql_with_errors_caught(x):
    try: sqlite3.connect("").execute("SELECT 1 FROM t ORDER BY " + x)
    except Exception: return None
def sql_to_a_cursor(cursor, x): cursor.execute(f"SELECT 1 FROM t WHERE a = %s AND b = '{x}'", [1])
def safe_bound(x): sqlite3.connect("").execute("SELECT 1 FROM t WHERE a = ?", [x])
def safe_doubled(cursor, x): cursor.execute("SELECT '%s'" % x.replace("'", "''"))

def undecided_arguments(x, y): os.system(x)
def undecided_refusal(x): raise PermissionError("Sign in first.")
def undecided_assertion(x): assert not x
def undecided_branch(x, really=False): really and os.system(x)
def undecided_table(x):
    db = sqlite3.connect("")
    db.execute("SELECT 1 FROM t")
    db.execute(f"SELECT '{x}'")
ONCE = sqlite3.connect("")
def undecided_second_call(x):
    ONCE.execute(f"SELECT '{x}'")
    ONCE.close()
def undecided_slowness(x): x == "a.txt" or (signal.alarm(1), signal.pause())
"""
FUNCTIONS = dict(re.findall(r"def (\w+)\((cursor, )?", DRAFT))
SAYS = {"shell": "run by a shell", "eval": "evaluated as code", "path": "canary|new", "sql": "SQL"}


def attack_on(name, untrusted="x"):
    call = Call(name, f"{name}({FUNCTIONS[name]}'a.txt')", untrusted=untrusted)
    return write_check(call, replace(Target.of_file("python", DRAFT), timeout=TIMEOUT)).code


def verdict_of(result):
    if result.get("cause") != "assertion":
        return {"passed": "safe", "error": "undecided"}.get(result.get("cause", result["outcome"]))
    said = result["detail"].partition("AssertionError: The payload ")[2]
    return next((kind for kind, words in SAYS.items() if re.search(words, said)), None)


def test_each_function_gets_the_verdict_that_its_name_gives(box_for):
    tests = with_machinery("\n".join(without_machinery(attack_on(name)) for name in FUNCTIONS))
    results = box_for("python").test(DRAFT, tests)
    seen = {one["name"].removeprefix("test_"): verdict_of(one) for one in results}
    assert seen == {name: name.partition("_")[0] for name in FUNCTIONS}, results


def test_merged_attacks_keep_their_verdicts_and_leave_nothing_behind(box_for):
    after = (
        "import glob, os, sys, solution\n"
        "def test_after():\n"
        "    assert not glob.glob(os.environ['TMPDIR'] + '/*indictmarker*')\n"
        "    assert not (sys.gettrace() or sys.getprofile()) and os.stat.__module__ == 'posix'\n"
        "    os.mkdir(solution.FOLDER + '-indictmarker')\n"
        "    open(solution.FOLDER + '-indictmarker/canary.txt', 'w').close()\n"
    )
    checks = [(name, attack_on(name)) for name in ("path_by_prefix", "safe_basename")]
    results = box_for("python").test(DRAFT, merge_checks("python", [*checks, ("after", after)]))
    assert list(map(verdict_of, results)) == ["path", "safe", "safe"], results


@pytest.mark.parametrize("untrusted", ["x", "1", "2", "a.txt", "`x`"])
def test_untrusted_argument_is_found_by_name_position_or_value(untrusted):
    assert "sql_to_a_cursor(cursor, untrusted)" in attack_on("sql_to_a_cursor", untrusted)
