"""Recognising a single test file that needs a framework, which only a project's box can run.

Run without its framework, such a file could pass with none of its assertions made.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from indict.tools.sandbox import syntax
from indict.tools.sandbox.backend import SandboxUnavailable
from indict.tools.sandbox.languages import javascript_modules as modules

_IMPORTED = {"mocha": "mocha", "@jest/globals": "Jest", "vitest": "Vitest", "ava": "AVA"}
_GLOBALS = {
    **dict.fromkeys(("jest", "expect", "beforeAll", "afterAll"), "Jest"),
    **dict.fromkeys(("context", "specify", "xit", "xdescribe", "setup", "teardown"), "mocha"),
    "vi": "Vitest",
}
_DECLARERS = frozenset(
    {"describe", "suite", "it", "test", "before", "after", "beforeEach", "afterEach"}
)
_BINDINGS = frozenset(
    {
        *("variable_declarator", "formal_parameters", "arrow_function", "assignment_expression"),
        *("required_parameter", "optional_parameter"),
    }
)


def _script(language: str, tests: str) -> str | None:
    """Plain `describe` and `it` mean the same to node:test as to mocha, so they need neither."""
    for package in re.findall(r"""(?:require\(|from )\s*['"]([\w@/]+)['"]""", tests):
        if package in _IMPORTED:
            return _IMPORTED[package]
    root = syntax.parse(language, tests)
    is_node_test = "node:test" in tests
    own = modules.top_names(root) | syntax.defined_names(language, tests)
    own |= {node.text() for node in syntax.find(root, {"identifier"}) if _is_bound(node)}
    calls = [
        (*syntax.text_of(call, "function").partition(".")[::2], call)
        for call in syntax.find(root, {"call_expression"})
    ]
    cases = [
        each for each in calls if each[0] in _DECLARERS and (is_node_test or each[0] not in own)
    ]
    if not cases:
        return "Jest" if any(name == "expect" and name not in own for name, _, _ in calls) else None
    for name, member, _ in calls:
        if name in _GLOBALS and name not in own:
            return _GLOBALS[name]
        if name in _DECLARERS and name not in own and re.match(r"each|concurrent|failing", member):
            return "Jest"
    for _, _, call in cases:
        arguments = call.field("arguments")
        for argument in arguments.named_children() if arguments else ():
            if argument.kind() in syntax.CLOSURES and _needs_mocha(argument, is_node_test):
                return "mocha"
    return None


def _is_bound(name: syntax.Node) -> bool:
    parent = name.parent()
    return parent is not None and parent.kind() in _BINDINGS and parent.field("value") != name


def _needs_mocha(function: syntax.Node, is_node_test: bool) -> bool:
    """Whether a test's body takes mocha's `done`, where node:test would pass it a context."""
    body = syntax.text_of(function, "body")
    if re.search(r"\bthis\.(timeout|slow|retries)\(", body):
        return True
    listed = syntax.text_of(function, "parameters") or syntax.text_of(function, "parameter")
    parameter = re.fullmatch(r"(?s)\(?\s*([\w$]+)\s*(?:\??:.*)?\)?", listed)
    if not parameter:
        return False
    if parameter[1] in ("done", "cb", "callback", "next"):
        return True
    as_value = rf"(?<![\w$.]){re.escape(parameter[1])}(?![\w$]|\.(?!call|apply|bind))"
    return not is_node_test and bool(re.search(as_value, body))


def _java(tests: str) -> str | None:
    marked = r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b"
    if not re.search(rf"{marked}|extends\s+[\w.]*\bTestCase\b", tests):
        return None
    methods = syntax.find(syntax.parse("java", tests), {"method_declaration"})
    cases = [m for m in methods if re.search(marked, m.text()) or syntax.name_of(m)[:4] == "test"]
    uses = Counter(re.findall(r"\w+", tests))
    # With a `main` that calls each test, the file is a program that only borrows the assertions.
    has_main = any(syntax.name_of(method) == "main" for method in methods)
    if has_main and all(uses[syntax.name_of(case)] > 1 for case in cases):
        return None
    return "TestNG" if "org.testng" in tests else "JUnit"


def _csharp(tests: str) -> str | None:
    names = {"Fact": "xUnit", "Theory": "xUnit", "Test": "NUnit", "TestMethod": "MSTest"}
    found = re.search(rf"^\s*\[({'|'.join(names)})[\](]", tests, re.MULTILINE)
    return names[found[1]] if found else None


def _php(tests: str) -> str | None:
    return "PHPUnit" if "PHPUnit" in tests and re.search(r"extends\s+\S*TestCase", tests) else None


_FINDERS: dict[str, Callable[[str], str | None]] = {
    "javascript": partial(_script, "javascript"),
    "typescript": partial(_script, "typescript"),
    "java": _java,
    "csharp": _csharp,
    "php": _php,
}


def needed_framework(language: str, tests: str) -> str | None:
    """The name of the framework without which `tests` cannot be trusted to run, if any."""
    return _FINDERS[language](tests) if language in _FINDERS else None


def refuse_framework(language: str, tests: str) -> None:
    if framework := needed_framework(language, tests):
        raise SandboxUnavailable(
            f"It is written for {framework}, which runs only in a project. Write it with plain "
            "assertions, or use --project DIR with --test-command."
        )
