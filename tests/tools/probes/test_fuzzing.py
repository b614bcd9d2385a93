"""What counts as a failure, which engine runs, and what two versions are seen to differ in."""

import asyncio
from importlib.util import find_spec

import pytest

from indict.tools.probes import FileTarget, compare, fuzz, replay
from indict.tools.probes.availability import EngineChoice, engine_choices
from indict.tools.probes.languages import python
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from tests.slow import with_slow

CALLS = "from solution import f\ndef probe(data):\n    return f(data)\n"


def fuzzed(sandbox, code, probe, seeds=(b"a",), *, language="python", seconds=5, **target):
    target = FileTarget(sandbox, language, code, **target)
    return asyncio.run(fuzz(target, probe, seeds, seconds=seconds, seed=0))


@pytest.fixture
def without(monkeypatch):
    def hide(*modules):
        monkeypatch.setattr(python, "find_spec", lambda m: None if m in modules else find_spec(m))

    return hide


# No rule of the mutator and no literal gives these three bytes, but each is a step of coverage.
STEPS = [f"data[{at}] % 251 == {ord(char)}" for at, char in enumerate("zq7")]
DEEP = {
    "python": (
        "atheris",
        "def probe(data):\n    data = data.ljust(3)\n"
        + "".join(f"    if not {step}: return\n" for step in STEPS)
        + "    assert False\n",
    ),
    "c": (
        "libFuzzer",
        "void probe(const uint8_t *data, size_t size) {\n    if (size < 3) return;\n"
        + "".join(f"    if (!({step})) return;\n" for step in STEPS)
        + "    assert(0);\n}",
    ),
    "go": (
        "go test -fuzz",
        "package main\nfunc probe(data []byte) {\n\tif len(data) < 3 { return }\n"
        + "".join(f"\tif !({step}) {{ return }}\n" for step in STEPS)
        + '\tpanic("deep")\n}',
    ),
}


@pytest.mark.parametrize("language", with_slow(["python", "c"], ["go"]))
def test_coverage_leads_each_engine_to_what_the_mutator_misses(language, sandbox, require):
    require({"python": "python3", "c": "clang", "go": "go"}[language])
    engine, probe = DEEP[language]
    code = "package main" if language == "go" else ""
    found = fuzzed(sandbox, code, probe, [b"aaa"], language=language, seconds=300)
    assert (found.outcome, found.engine, found.fallback) == ("failed", engine, ""), found
    assert found.failure == b"zq7"


@pytest.mark.parametrize(
    ("hidden", "engine"),
    with_slow([(["atheris"], "Hypothesis")], [(["atheris", "hypothesis"], "mutator")]),
)
def test_absent_engine_falls_back_and_says_so(hidden, engine, sandbox, without):
    without(*hidden)
    code = "import sys\ndef f(data):\n    assert data\n    sys.exit(1) if data == b'/' else 1\n"
    found = fuzzed(sandbox, code, CALLS, seconds=0.2)
    assert (found.outcome, found.engine, found.failure) == ("clean", engine, None), found
    assert "atheris does not load" in found.fallback and "indict[fuzz]" in found.fallback
    assert found.corpus[0] == b"a" and found.inputs > 1


def test_doctor_is_told_which_engine_would_run(sandbox, without, require):
    require("clang")
    without("atheris")
    choices = asyncio.run(engine_choices(sandbox))
    assert choices["c"] == choices["cpp"] == EngineChoice("libFuzzer", True, "")
    assert choices["python"].engine == "Hypothesis" and "atheris" in choices["python"].fallback


@pytest.mark.parametrize(
    ("probe", "told"),
    [
        ("def test(data): pass", "defines no probe"),
        ("from solution import g\ndef probe(data): g(data)", "cannot import name 'g'"),
        ("def probe(data):\n    if data == b'/': undefined()", "NameError"),
        ("from solution import f\ndef probe(data): f(data, 1)", "TypeError"),
        ("def probe(data): assert len(data) < 0", "fails on every input"),
        (
            "from solution import f\ndef probe(data):\n    try: f(data)\n"
            "    except Exception as error: assert 'bad' in str(error)",
            "only disputes how the code refused",
        ),
    ],
)
def test_probe_at_fault_is_broken_and_is_told_why(probe, told, sandbox):
    found = fuzzed(sandbox, "def f(data):\n    return 1 / (data != b'\\\\')\n", probe)
    assert (found.outcome, found.failure) == ("broken", None), found
    assert told in found.detail


def test_sanitizer_is_a_failure_in_the_code_and_a_fault_in_the_probe(sandbox):
    code = "#include <string.h>\nvoid keep(const char *name) { char to[6]; strcpy(to, name); }"
    probe = "void probe(const char *data, size_t size) { keep(data); }"
    found = fuzzed(sandbox, code, probe, [b"a" * 9], language="c")
    assert found.failure == b"a" * 6 and "stack-buffer-overflow" in found.detail
    careless = "int probe(const char *data, size_t size) { return data[3]; }"
    found = fuzzed(sandbox, code, careless, [b"a"], language="c", seconds=0.2)
    assert found.outcome == "broken" and "the probe itself" in found.detail


def test_hang_is_a_failure_once_it_has_passed_the_checks_time_limit(sandbox):
    code = "import time\ndef f(data):\n    while data == b'x': time.sleep(1)\n"
    found = fuzzed(sandbox, code, CALLS, [b"a", b"x"], timeout=2)
    assert (found.outcome, found.failure) == ("failed", b"x"), found
    assert "still running after 2 s" in found.detail


def test_failure_that_does_not_come_again_alone_is_none(sandbox, require):
    require("php")
    probe = "function probe($data) { static $all; $all[] = $data; assert($all !== ['a', 'b']); }"
    found = fuzzed(sandbox, "<?php ", probe, [b"a", b"b"], language="php", seconds=0.2)
    assert found.outcome == "clean" and "but not when run alone" in found.detail


def test_sandbox_that_cannot_run_is_unavailable_and_gives_no_difference():
    target = FileTarget(Sandbox(SandboxConfig("none")), "python", "")
    assert asyncio.run(fuzz(target, CALLS, [], seconds=1, seed=0)).outcome == "unavailable"
    assert asyncio.run(replay(target, CALLS, [b"a"])).answers == [None]
    assert asyncio.run(compare(target, target, "p", CALLS, [b"a"], [])) == []


def test_replay_answers_each_input_whatever_the_one_before_did(sandbox):
    code = (
        "import os\nspoilt = []\ndef f(data):\n"
        "    open(os.environ['INDICT_MARKS'], 'a').write('1 entered\\n')\n"
        "    if data == b'exit': os._exit(3)\n"
        "    if data == b'spoil': spoilt.append(1)\n"
        "    return int(data) if data == b'word' else (not spoilt, os.getcwd(), object())\n"
    )
    probe = (
        "from solution import f\ndef probe(data):\n    r = f(data)\n    assert r[0]\n    return r"
    )
    target, fine = FileTarget(sandbox, "python", code), "(True, '.', <object object at ...>)"
    replayed = asyncio.run(replay(target, probe, [b"a", b"word", b"exit", b"b"]))
    assert replayed.answers == [fine, "raises ValueError", "ends the process", fine]
    assert replayed.marks.startswith(b"1 entered\n")
    replayed = asyncio.run(replay(target, probe, [b"a", b"spoil", b"b"]))
    assert replayed.answers == [fine, "fails the probe", fine]


def test_differences_on_ordinary_input_come_first_and_chance_is_none(sandbox):
    luck = "import os\ndef f(data):\n    if data == b'luck': return os.urandom(8)\n"
    strict = "    if not data.isascii() or b'../' in data: raise ValueError\n"
    before, after = (
        FileTarget(sandbox, "python", f"{luck}{fix}    return len(data)\n") for fix in ("", strict)
    )
    inputs, seeds = [b"../\x00", b"../../a", b"luck"], [b"../a", b"a.txt"]
    assert asyncio.run(compare(before, after, "size", CALLS, inputs, seeds)) == [
        {"probe": "size", "input": "José", "before": "5", "after": "raises ValueError"},
        {"probe": "size", "input": "../\\x00", "before": "4", "after": "raises ValueError"},
    ]
