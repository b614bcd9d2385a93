"""The languages that indict knows, and the names that people give them."""

from dataclasses import dataclass
from pathlib import PurePath

from indict.schema.errors import InputError

TEXT = "text"
# The language of a project that is written in none of those below.
OTHER = "other"


@dataclass(frozen=True)
class Language:
    name: str
    title: str
    suffixes: tuple[str, ...]
    aliases: tuple[str, ...] = ()


LANGUAGES = {
    language.name: language
    for language in (
        Language("python", "Python", (".py", ".pyw"), ("py", "python3", "py3")),
        Language("c", "C", (".c", ".h")),
        Language("cpp", "C++", (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx"), ("c++", "cxx")),
        Language("csharp", "C#", (".cs",), ("c#", "cs", "c-sharp", "c sharp")),
        Language("java", "Java", (".java",)),
        Language(
            "javascript",
            "JavaScript",
            (".js", ".mjs", ".cjs", ".jsx"),
            ("js", "node", "nodejs", "node.js", "mjs", "cjs", "jsx"),
        ),
        Language("typescript", "TypeScript", (".ts", ".tsx", ".mts", ".cts"), ("ts", "tsx")),
        Language("php", "PHP", (".php", ".phtml")),
        Language("rust", "Rust", (".rs",), ("rs",)),
        Language("go", "Go", (".go",), ("golang",)),
    )
}

_BY_NAME = {
    alias: language.name
    for language in LANGUAGES.values()
    for alias in (language.name, *language.aliases)
} | {TEXT: TEXT, "prose": TEXT}
_BY_SUFFIX = {
    suffix: language.name for language in LANGUAGES.values() for suffix in language.suffixes
}


def find_language(name: str) -> str | None:
    """The canonical name for `C++`, `c#`, `golang` and the like; None if unknown."""
    return _BY_NAME.get(name.strip().lower())


def parse_language(name: str) -> str:
    """Like `find_language`, but an unknown name is an error that lists the known ones."""
    found = find_language(name)
    if found is None:
        known = ", ".join([*LANGUAGES, TEXT])
        raise InputError(f"Unknown language {name[:40]!r}. Use one of: {known}.")
    return found


def solution_name(language: str) -> str:
    """The name of a draft that has none of its own."""
    return f"solution{LANGUAGES[language].suffixes[0] if language in LANGUAGES else '.txt'}"


def language_of_path(path: str | PurePath) -> str | None:
    return _BY_SUFFIX.get(PurePath(path).suffix.lower())
