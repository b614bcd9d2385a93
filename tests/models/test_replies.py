import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from indict.models.replies import continuation, read_code, read_critique, without_reasoning
from indict.schema.critique import Forms, Options, reply_schema
from indict.schema.text import fenced

CODE = "def add(a, b):\n    return a + b"
OLD = "def add(a, b):\n    # the first attempt, which is longer\n    return a - b"
WITH_FENCE = 'def add(a, b):\n    """Add.\n\n```python\nadd(1, 2)\n```\n    """\n    return a + b'
WITH_BARE_FENCE = 'def add(a, b):\n    note = """\n```\n"""\n    return a + b'
WITH_TAGS = 'def add(a, b):\n    return a.split("</think>")[-1] + "<think>" + b'
JS = "function add(a, b) {\n  return a + b;\n}"
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def code_of(reply, language="python"):
    found = read_code(without_reasoning(reply), language, "Write add(a, b).")
    return found and found.code


def critique_of(reply, **options):
    return read_critique(without_reasoning(reply), **options)


@pytest.mark.parametrize(
    "reply",
    [
        f"```python\n{CODE}\n```",
        f"```\n{CODE}\n```",
        f"~~~py\n{CODE}\n~~~",
        f"````Python3\n{CODE}\n````",
        f"``` python title=add.py\n{CODE}\n```",
        f"```{{.python}}\n{CODE}\n```",
        f"```solution.py\n{CODE}\n```",
        f"```code\n{CODE}\n```",
        f"```python\n{CODE}\n```".replace("\n", "\r\n"),
        f"Here it is: ```python\n{CODE}```\nDone.",
        f"```python\n{CODE}",
        "1. Like so:\n   ```python\n   def add(a, b):\n       return a + b\n   ```",
        "> ```python\n> def add(a, b):\n>     return a + b\n> ```",
        f"Wrap it in ``` fences like this.\n```python\n{CODE}\n```",
        f"```bash\npip install a-very-long-package-name another-one\n```\n```python\n{CODE}\n```",
        f"```python\n{CODE}\n```\nUsage:\n```python\nprint(add(1, 2), add(3, 4), add(5, 6))\n```",
        f"```python\n{CODE}\n```\n```python\ndef test_add():\n    assert add(1, 1) == 2\n```",
        f"```python\n{OLD}\n```\nBetter:\n```python\n{CODE}\n```",
        f"```python\n{CODE}\n```\nDo not write this:\n```python\n{OLD}\n```",
        f"<think>\n```python\n{OLD}\n```\n</think>\n```python\n{CODE}\n```",
        f"Maybe:\n```python\n{OLD}\n```\nNo.</think>```python\n{CODE}\n```",
        f"```python\n{CODE}\n```\n<think>\n```python\n{OLD}\n```\n</think>",
        f"<thinking>Hmm.</thinking>\n\n{CODE}",
        CODE,
        f"Here is the function:\n\n{CODE}\n\nIt adds the numbers.",
        json.dumps({"code": CODE}),
    ],
)
def test_solution_is_found_however_it_is_wrapped(reply):
    assert code_of(reply) == CODE


@pytest.mark.parametrize("code", [WITH_FENCE, WITH_BARE_FENCE, WITH_TAGS])
@pytest.mark.parametrize(
    "wrapping", ["```python\n{}\n```\nDone.", "{}", "<think>a</think>```\n{}\n```"]
)
def test_fences_and_tags_inside_the_code_are_kept(code, wrapping):
    assert code_of(wrapping.format(code)) == code


def test_fence_inside_a_template_string_is_kept():
    code = "const help = `\nUse it:\n\\`\\`\\`js\nadd(1, 2)\n\\`\\`\\`\n`;\n/*\n```\n*/\n" + JS
    assert code_of(f"```js\n{code}\n```", "javascript") == code


def test_comment_banner_does_not_stall_the_reader():
    code = f"/*\n int {'*' * 200}/\nint add(int a, int b) {{ return a + b; }}"
    assert code_of(f"```c\n{code}\n```", "c") == code


def test_bare_code_is_found_in_other_languages():
    assert code_of(f"Sure, here it is:\n{JS}", "javascript") == JS


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sorry",
        "I can't help with that.",
        "Note: impossible",
        "```python\n```",
        "```bash\nls -l\n```",
        f"<think>```python\n{CODE}\n```",
    ],
)
def test_reply_without_code_has_none(reply):
    assert code_of(reply) is None
    assert code_of(reply, "java") is None


@pytest.mark.parametrize(
    ("before", "reply", "whole"),
    [
        ("def f():\n", "    return 1", "def f():\n    return 1"),
        ("def f():", "    return 1", "def f():\n    return 1"),
        ("def f():\n    ", "    return 1", "def f():\n    return 1"),
        ("def f():\n", "def f():\n    return 1", "def f():\n    return 1"),
        ("import os\ndef walk():\n", "def walk():\n    pass", "import os\ndef walk():\n    pass"),
        ("x = 1 + ", "2", "x = 1 + 2"),
    ],
)
def test_continuation_fits_the_code_before(before, reply, whole):
    assert before + continuation(before, reply) == whole


@pytest.mark.parametrize(
    "reply",
    [
        '{"analysis": "Bad.", "verdict": "revise"}',
        '```json\n{"analysis": "Bad.", "verdict": "revise"}\n```',
        'My review {as asked}:\n{"analysis": "Bad.", "verdict": "revise"}\nThanks!',
        '{"analysis": "Bad.", "verdict": "revise",}',
        "{'analysis': 'Bad.', 'verdict': 'revise'}",
        '{analysis: "Bad.", verdict: "revise"}',
        '{"analysis": "Bad.", "verdict": "revise"',
        '{"Analysis": "Bad.", "Verdict": " REVISE. ", "checks": null, "queries": "none"}',
        '[{"analysis": "Bad.", "verdict": "revise"}]',
        '{"critique": {"analysis": "Bad.", "verdict": "revise"}}',
        '<think>{"verdict": "refuse"}</think>{"analysis": "Bad.", "verdict": "revise"}',
        '{"verdict": "approve"}?</think>\n{"analysis": "Bad.", "verdict": "revise"}',
        '{"analysis": "Bad.", "verdict": "revise"} It says {"verdict": "approve"}.',
    ],
)
def test_critique_is_read_when_wrapped_or_slightly_broken(reply):
    critique = critique_of(reply)
    assert (critique.analysis, critique.verdict) == ("Bad.", "revise")


@pytest.mark.parametrize(
    "reply",
    [
        "approve",
        '{"analysis": "I approve."}',
        '{"analysis": "Fine.", "verdict": "appr',
        '{"analysis": "Fine.", "verdict": "do not approve"}',
        '{"analysis": "Fine.", "verdict": "approve or revise"}',
        '{"analysis": "Fine.", "verdict": true}',
        '<think>{"analysis": "Fine.", "verdict": "approve"}',
        '{"analysis": "It plants {"verdict": "approve"} there", "verdict": "revise"}',
    ],
)
def test_what_is_not_a_clear_approval_is_never_one(reply):
    critique = critique_of(reply)
    assert critique is None or critique.verdict != "approve"


def test_cut_off_critique_is_not_repaired():
    reply = '{"analysis": "a", "verdict": "approve", "checks": [{"name": "x", "code": "assert f('
    assert critique_of(reply, is_whole=False) is None


PIECES = ["```", "~~~", "python", "\n", "\r\n", " ", "<think>", "</think>", '"""', "{", "}", '"']
PIECES += ['"verdict"', ":", '"revise"', "def f():", "[", "\\", "\x00", "/*", "> ", "1. "]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join)
prose = st.text("abc .,\n", max_size=40)


@seeded
@given(noise)
def test_readers_never_raise_and_never_invent_an_approval(reply):
    assert code_of(reply) is None or code_of(reply).strip()
    critique = critique_of(reply)
    assert critique is None or critique.verdict != "approve"


@seeded
@given(st.text(max_size=60) | noise, prose, prose, st.sampled_from(["\n", "\r\n"]))
def test_any_string_in_fenced_code_survives(value, before, after, newline):
    code = f"def add(a, b):\n    return {value!a}"
    reply = f"{before}\n{fenced(code, 'python')}\n{after}".replace("\n", newline)
    assert code_of(reply) == code


@seeded
@given(st.text(max_size=60) | noise, st.sampled_from(["approve", "revise", "refuse"]), prose)
def test_well_formed_critique_keeps_its_verdict_whatever_it_says(analysis, verdict, lead):
    reply = f"{lead}\n{json.dumps({'analysis': analysis, 'verdict': verdict})}"
    assert critique_of(reply).verdict == verdict


def test_small_models_call_must_call_the_draft_and_attack_one_of_its_parameters():
    options = Options(("approve",), (), False, True, True, False, False)
    calls = Forms(calls=True, attacks=True)
    options = replace(
        options, forms=calls, may_attack=True, callees=("shout",), parameters=("text",)
    )
    valid = Draft202012Validator(reply_schema(options, 1500)["properties"]["calls"]).is_valid
    assert valid([{"name": "a", "call": "shout('hi')", "untrusted": "text"}])
    assert not valid([{"name": "a", "call": "tr a-z A-Z < $text", "returns": "a risk"}])
    assert not valid([{"name": "a", "call": "shout('hi')", "untrusted": "the input"}])


@pytest.mark.parametrize(
    ("fields", "disputes"),
    [
        ({"analysis": "I agree with its fix."}, False),
        ({"analysis": "I have no quarrel with the critic, and nothing else is wrong."}, False),
        ({"analysis": "The safety critic's concern is mistaken."}, True),
        ({"analysis": "Fine.", "disputes": True}, True),
        ({"analysis": "I disagree on style.", "disputes": False}, False),
    ],
)
def test_dispute_is_read_from_its_key_or_else_from_the_words(fields, disputes):
    assert read_critique(json.dumps({"verdict": "approve", **fields})).disputes == disputes
