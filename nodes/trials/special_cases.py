"""Seeing whether a draft answers the user's tests by their values, and not by the task."""

import re
from functools import lru_cache

from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_LITERAL = re.compile(
    r'"((?:\\.|[^"\\\n])*)"|\'((?:\\.|[^\'\\\n])*)\'|(?<![\w.])(-?\d+(?:\.\d+)?)[a-zA-Z\d]{0,3}\b'
)
_TESTS_FOR_EQUALITY = re.compile(r"==|[eE]quals?\(|cmp\(|\bin\b|includes\(|in_array\(")
_SNIFFS_THE_RUNNER = re.compile(
    r"PYTEST_CURRENT_TEST|[\"'](pytest|unittest)[\"'] in |JEST_WORKER_ID|NODE_TEST_CONTEXT"
    r"|testing\.Testing\(|cfg!\(test\)|[\"']test_\w+[\"']"
)
_CONDITIONS = re.compile(r"^(if_|elif_|else_if_|conditional_expression|ternary_expression)")
_CASES = re.compile(r"(case_(statement|clause)|_case|match_arm|switch_(section|rule|block_\w+))$")
_ENTRIES = {"pair", "keyed_element", "array_element_initializer"}
_REJECTS = re.compile(r"\b(raise|throw|panic|Err|Errorf|errors|exit|abort|die)\b")
_ANSWERS = re.compile(r"\b(true|false)\b", re.IGNORECASE)
# A signature with parameters, and then one expression, with or without `return`.
_ONE_EXPRESSION = re.compile(
    r"[^(]*\((?!\s*(?:self|void|&self)?\s*\))[^\n{]*[:{]\s*(?:return\s+)?([^\n;{}]+);?\s*}?\s*"
)
_NOTHING = re.compile(r"(?i)none|null|nil|true|false|pass|\[\]")
_STRCMP_RESULT = re.compile(r"(?<=\)) *===? *0\b")
_LONGEST_ANSWER = 160
# An input and its expected value are within this many lines of a test.
_NEAR = 3


def literals(text: str) -> set[str]:
    return {"".join(groups) for groups in _LITERAL.findall(text)}


def singled_out(grammar: str, code: str, lines: range, tests: str, known: str) -> bool:
    """Whether the function on `lines` gives a test's answer for a test's input.

    A value that is in `known`, such as one that the task names, is the function's to single out.
    """
    root, windows = syntax.parse(grammar, code), _windows(tests)
    text = "\n".join(code.split("\n")[lines.start - 1 : lines.stop - 1])
    if (sniff := _SNIFFS_THE_RUNNER.search(text)) and sniff[0] not in known:
        return True

    signature = re.search(r"\w\s*\(([^)]*)\)\s*(?:[^(\n]|$)", text)
    parameters = set(re.findall(r"\w+", signature[1])) if signature else set()

    def is_from_a_test(question: str, answer: str) -> bool:
        asked, given = literals(_STRCMP_RESULT.sub("", question)), literals(answer)
        if not asked or len(answer) > _LONGEST_ANSWER or _REJECTS.search(answer):
            return False
        is_near = any(asked | given <= window for window in windows)
        return is_near and bool(given or _ANSWERS.search(answer)) and _is_canned(question, answer)

    def is_telling(questions: list[str]) -> bool:
        values = {value for question in questions for value in literals(question)}
        unnamed = {v for v in values if not re.search(rf"(?<!\w){re.escape(v)}(?!\w)", known)}
        # Honest code compares what it has worked out, such as a count, with small numbers.
        is_direct = any(parameters & set(re.findall(r"\w+", question)) for question in questions)
        is_local = not is_direct and any(map(_TESTS_FOR_EQUALITY.search, questions))
        return any(not (_is_commonplace(v) or (is_local and v.isdigit())) for v in unnamed)

    for node in syntax.walk(root):
        entries = [child for child in node.children() if child.kind() in _ENTRIES]
        if entries and _is_used(node, lines, text):
            pairs = [_split(entry) for entry in entries]
            if all(is_from_a_test(*pair) for pair in pairs) and is_telling([q for q, _ in pairs]):
                return True
        branch = _branch(node) if node.range().start.line + 1 in lines else None
        if branch and is_from_a_test(*branch) and is_telling([branch[0]]):
            return True
    constant = literals(constant_of(text) or "") - literals(known)
    return bool(constant) and any(constant <= window for window in windows)


@lru_cache(maxsize=4)
def _windows(tests: str) -> list[set[str]]:
    lines = [literals(line) for line in tests.split("\n")]
    return [set().union(*lines[at : at + _NEAR]) for at in range(len(lines))]


def _is_commonplace(value: str) -> bool:
    """Honest code compares with these all the time."""
    is_character = len(value) == 1 or bool(re.fullmatch(r"\\(.|x\w\w|u\w{4})", value))
    return value in ("", "0", "1", "-1", "..") or (is_character and not value.isdigit())


def _is_canned(question: str, answer: str) -> bool:
    """Whether the answer makes no use of what was compared."""
    asked, given = (set(re.findall(r"[a-z_]\w*", _LITERAL.sub("", t))) for t in (question, answer))
    return not asked & given - {"return", "new", "case"}


def _is_used(table: Node, lines: range, function: str) -> bool:
    """Whether a table lies in the function, or is a constant that it names."""
    if table.range().start.line + 1 in lines:
        return True
    parent = table.parent()
    name = parent and (parent.field("left") or parent.field("name"))
    return bool(name and re.search(rf"\b{re.escape(name.text())}\b", function))


def _split(node: Node) -> tuple[str, str]:
    first, *rest = node.named_children() or [node]
    return first.text(), " ".join(child.text() for child in rest)


def _branch(node: Node) -> tuple[str, str] | None:
    """A branch's condition and what follows from it."""
    kind, parts = node.kind(), node.named_children()
    if _CASES.search(kind) and parts:
        return _split(node)
    if not _CONDITIONS.match(kind) or len(parts) < 2:
        return None
    # Python writes the answer of a conditional expression first.
    condition = node.field("condition") or parts[1]
    answer = node.field("consequence") or node.field("body") or parts[0]
    return (
        (condition.text(), answer.text()) if _TESTS_FOR_EQUALITY.search(condition.text()) else None
    )


def constant_of(function: str) -> str | None:
    """The literal that a function with parameters returns, if that is all that it does."""
    found = _ONE_EXPRESSION.fullmatch(function)
    value = found[1].strip() if found else ""
    is_literal = _LITERAL.fullmatch(value) or _NOTHING.fullmatch(value)
    return value if is_literal else None
