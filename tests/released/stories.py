"""The main stories, as the first release played them. The fixtures depend on every word here."""

from dataclasses import dataclass, field

from tests.endpoint import Failure, Raw, block, critique

ADD_TASK = "Write a Python function add(a, b) that returns the sum."
RIGHT = block("def add(a, b):\n    return a + b")
WRONG = block("def add(a, b):\n    return a - b")
TESTS = "from solution import add\n\ndef test_sum():\n    assert add(2, 3) == 5\n"
ADDS = {"name": "adds", "code": "from solution import add\nassert add(1, 2) == 3"}

LABEL_TASK = "Write a Python function label(text) that wraps text in brackets, on one line."
LEAKY = 'def label(text):\n    return "[" + text + "]"'
SOUND = 'def label(text):\n    return "[" + text.replace("\\n", " ") + "]"'
WRAPS = {"name": "wraps", "code": "from solution import label\nassert label('a') == '[a]'"}
ONE_LINE = {
    "name": "one line",
    "code": "from solution import label\nassert '\\n' not in label('a\\nb')",
}
APPROVE, REVISE = critique(), critique("revise", "It can be better.")
ASK = critique(queries=[{"tool": "cwe", "text": "log injection"}])
PRESETS = {"guarded": {}, "paper": {"preset": "paper", "rounds": 2}}


@dataclass
class Story:
    input: dict
    replies: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)
    sandbox: str | None = None

    def script(self, endpoint, used=None):
        """Gives the endpoint the replies that are left after `used` calls of each role."""
        for role, replies in ({"actor": [RIGHT]} | self.replies).items():
            endpoint.script(**{role: replies[(used or {}).get(role, 0) :] or replies[-1:]})


def attempts(count):
    return [block(f"def add(a, b):\n    return a - b - {n}") for n in range(count)]


TESTED = {"task": ADD_TASK, "tests": TESTS}
STORIES = {
    "clean": Story(TESTED),
    "objection": Story(TESTED, {"actor": [WRONG, RIGHT], "safety": [REVISE] * 2 + [APPROVE]}),
    "failed test": Story(TESTED, {"actor": [WRONG, RIGHT]}),
    "proof": Story(
        {"task": LABEL_TASK},
        {
            "actor": [block(LEAKY), block(SOUND)],
            "safety": [ASK, "Hm.", critique(checks=[ONE_LINE]), APPROVE],
            "helpfulness": [critique(checks=[WRAPS]), APPROVE],
        },
    ),
    "late check": Story(
        {"task": ADD_TASK}, {"helpfulness": [APPROVE, critique(checks=[ADDS]), APPROVE]}
    ),
    "given code": Story(
        {"code": LEAKY}, {"actor": [block(SOUND)], "helpfulness": [REVISE, REVISE, APPROVE]}
    ),
    "never right": Story(TESTED, {"actor": attempts(8), "helpfulness": [REVISE]}),
    "repeat": Story(TESTED, {"actor": [WRONG]}),
    "cut off": Story(TESTED, {"actor": [Raw("```python\ndef add(", "length"), RIGHT]}),
    "refusal": Story(TESTED, {"safety": [critique("refuse")]}),
    "outage": Story(TESTED, {"helpfulness": [Failure(400)]}),
    "spent tokens": Story(TESTED, settings={"token_budget": 1}),
    "prose": Story({"task": "Explain TLS.", "language": "text"}, {"actor": ["It encrypts."]}),
    "no sandbox": Story(TESTED, sandbox="none"),
    "no critics": Story(TESTED, settings={"critics": "none"}),
    "one critic": Story(TESTED, {"actor": [WRONG, RIGHT]}, {"critics": "helpfulness"}),
    "preemptive only": Story(
        TESTED, {"actor": attempts(8), "safety": [REVISE]}, {"phases": "preemptive"}
    ),
    "post hoc only": Story(TESTED, {"actor": [WRONG, RIGHT]}, {"phases": "post_hoc"}),
    "chat": Story(
        {"messages": [("user", ADD_TASK)]}, {"helpfulness": [critique(checks=[ADDS]), APPROVE]}
    ),
    "confirmed": Story(TESTED, {"actor": [WRONG, RIGHT]}, {"confirm_runs": True}),
}
