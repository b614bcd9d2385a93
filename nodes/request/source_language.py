"""Telling a piece of code's language by which grammars take it, and by what its tree holds."""

from typing import Any, cast

from indict.tools.parsing import parse
from indict.tools.project.literals import bare_code, literals

Rule = dict[str, Any]
_HAS_ERRORS: Rule = {"has": {"kind": "ERROR", "stopBy": "end"}}


def _kinds(*kinds: str) -> list[Rule]:
    return [{"kind": kind} for kind in kinds]


def _with(kind: str, field: str, text: str) -> Rule:
    return {"kind": kind, "has": {"field": field, "regex": text}}


def _shaped(kind: str, text: str) -> Rule:
    """In code that does not parse, a grammar makes such nodes of much else too."""
    return {"kind": kind, "regex": text}


def _unfinished(start: str) -> Rule:
    """A definition that breaks off, for which a grammar has no node but that of an error."""
    return {"kind": "ERROR", "has": {"regex": f"^({start})$", "precedes": {"kind": "identifier"}}}


_SCRIPTS = [
    *_kinds("export_statement", "lexical_declaration", "function_declaration"),
    _shaped("import_statement", "['\"];?$"),
    _with("call_expression", "function", "^require$"),
    _unfinished("function|const|let"),
]
# What code has only in that language, or in those before it. The first that fits wins.
_SIGNS: dict[str, list[Rule]] = {
    "go": [{"kind": "package_clause", "not": {"precedes": {"regex": "^[.;]"}}}],
    "csharp": [
        _shaped("using_directive", r"^(global )?using (static )?[A-Z]"),
        _shaped("accessor_declaration", "^get;"),
        _shaped("method_declaration", r"^(public|private) (static )?(string|bool) "),
        _with("file_scoped_namespace_declaration", "name", "^[A-Z]"),
        _with("method_declaration", "name", "^Main$"),
        _with("member_access_expression", "expression", "^Console$"),
    ],
    "rust": [
        *_kinds("function_item", "attribute_item"),
        _shaped("use_declaration", "::"),
        _unfinished("fn"),
    ],
    "cpp": [
        _with("preproc_include", "path", r'^(<\w+>|"solution\.cpp")$'),
        _with("qualified_identifier", "scope", "^std$"),
        _shaped("using_declaration", "^using namespace "),
        *_kinds("template_declaration"),
    ],
    "c": _kinds("preproc_include"),
    "java": [
        _shaped("import_declaration", r"^import (static )?\w+\.[\w.*]+;$"),
        _shaped("package_declaration", ";$"),
        _with("method_declaration", "name", "^main$") | {"regex": r"\bstatic void "},
        {"kind": "modifiers", "regex": r"\bpublic\b", "precedes": {"regex": "^class$"}},
    ],
    "python": [
        *_kinds("function_definition", "import_from_statement"),
        _shaped("assert_statement", "^assert "),
        _unfinished("def"),
        # JavaScript's imports pass for Python's, where the rest does not parse anyway.
        {"kind": "import_statement", "not": {"inside": _HAS_ERRORS | {"stopBy": "end"}}},
    ],
    "javascript": _SCRIPTS,
    "typescript": [*_SCRIPTS, *_kinds("type_alias_declaration", "interface_declaration")],
}
# These grammars take some faulty code of a neighbour, which the neighbour's own refuses.
_LENIENT = {"c": "cpp", "java": "csharp"}
# Where nothing else decides, as for a line that several grammars take.
_LIKELIEST_FIRST = (
    "python",
    "javascript",
    "c",
    "cpp",
    "go",
    "rust",
    "java",
    "csharp",
    "typescript",
)


def parsing_languages(source: str) -> list[str]:
    """The languages whose grammars take the source. PHP's takes any text, so it needs its tag."""
    if _is_php(source):
        return ["php"]
    return [language for language in _LIKELIEST_FIRST if not literals(language, source).unparsed]


def language_by_signs(source: str, parsing: list[str]) -> str | None:
    """The first language that has signs in the source, among those that parse it if any does."""
    if parsing == ["php"]:
        return "php"
    if not parsing:
        # Code to be continued often lacks only its closing braces.
        code = bare_code("javascript", source)
        source += "\n}" * (code.count("{") - code.count("}"))
    candidates = {*(parsing or parsing_languages(source) or _SIGNS)}
    candidates |= {_LENIENT[language] for language in candidates & _LENIENT.keys()}
    signed = (
        language
        for language, signs in _SIGNS.items()
        if language in candidates
        and parse(language, source).find({"rule": cast(Any, {"any": signs})})
    )
    found = next(signed, None)
    is_typed = literals("typescript", source).unparsed < literals("javascript", source).unparsed
    if (
        found == "javascript"
        and is_typed
        and parse("typescript", source).find(kind="type_annotation")
    ):
        return "typescript"
    return found


def _is_php(source: str) -> bool:
    """Whether it has PHP's tag, with nothing before that but markup or a line for the shell."""
    tag = parse("php", source).find(kind="php_tag", regex="(?i)php")
    before = source[: tag.range().start.index].strip() if tag else "none"
    return not before or before.startswith("<") or (before.startswith("#!") and "\n" not in before)
