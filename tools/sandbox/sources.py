"""What can be learnt from code, and done with it, without running it."""

import re
from collections.abc import Sequence

from indict.schema.errors import InputError
from indict.tools.sandbox import syntax
from indict.tools.sandbox.languages import TOOLCHAINS
from indict.tools.sandbox.languages.frameworks import needed_framework

# No grammar can parse every use of a macro.
_MACRO = re.compile(r"#\s*(define|if)|\b(va_arg|offsetof|_\w+|[A-Z][A-Z_\d]+)\s*\(|\bPRI\w+")


def validate_tests(language: str, tests: str) -> None:
    """Raise InputError if `tests` need a framework, do not parse, or hold no test."""
    if language not in TOOLCHAINS:
        raise InputError(f"Tests cannot be run on {language}. Name a programming language.")
    if framework := needed_framework(language, tests):
        raise InputError(
            f"The tests are written for {framework}, which runs only in a project. "
            "Use --project DIR, with --test-command if its own command is not detected."
        )
    outline = TOOLCHAINS[language].outline(tests)
    if outline.error:
        raise InputError(f"The tests have a syntax error on {outline.error}.")
    if not outline.tests and outline.uncalled:
        raise InputError(f"The tests define {outline.uncalled[0]}, but never call it.")
    if not outline.tests:
        expected = TOOLCHAINS[language].check_guide.splitlines()[0]
        raise InputError(f"The tests hold no test. {expected}")


def defined_names(language: str, code: str) -> set[str]:
    """The functions, classes and methods in `code`, even if it has syntax errors."""
    return syntax.defined_names(language, code) if language in TOOLCHAINS else set()


def merge_checks(language: str, checks: Sequence[tuple[str, str]]) -> str:
    """One test file from (name, code) pairs. It fails if any of them does."""
    if language not in TOOLCHAINS:
        raise InputError(f"There are no checks for {language}.")
    names = syntax.identifiers([name for name, _ in checks])
    return TOOLCHAINS[language].merge(
        [(name, code.strip("\n") + "\n") for name, (_, code) in zip(names, checks, strict=True)]
    )


def syntax_error(grammar: str, code: str) -> str | None:
    """Where `code` stops parsing, such as "line 3: invalid syntax". Nothing is built or run."""
    if grammar == "python":
        return TOOLCHAINS[grammar].outline(code).error
    has_macros = grammar in ("c", "cpp") and _MACRO.search(code)
    return syntax.syntax_error(syntax.parse(grammar, code), exact=not has_macros)
