"""What a test's failing statement was about: harm, or only the way in which the code refused.

`assert` in a catch-all handler, or on an exception's message, fails on safe code too.
"""

import re
from collections.abc import Callable

from indict.tools.sandbox import syntax

_BLOCKS = ("compound_statement", "statement_block")
_JUDGES = re.compile(
    r"(?i)assert|expect|throw|fail|fatal|errorf?\(|panic|unreachable|exit|abort|die\b|return"
    r"|check|verify|require"
)
_ALWAYS_FAILS = re.compile(
    r"(?i)\{?\s*(throw|return|die)\b|[\w.\\:]*(fail|exit|abort)\w*\s*[(=]"
    r"|[\w.\\]*(assert|check)[\w.]*[ (]+('(\\.|[^'])*', )?(false|0)\b"
)
_ERROR = r"\$?\b(e|e\d|ex|exc|err|error|exception|caught|thrown|\w+(Err|Error|Exception))"
_ABOUT_AN_ERROR = re.compile(
    rf"{_ERROR}\??(\.|->)(message|Message|code|name|what|getCode|getClass|GetType|Error\(|kind\()"
    r"|get(Message|Cause)\(|\b(instanceof|is|InstanceOf\()\s*[\w.\\]*(Error|Exception)\b"
    r"|\berrors\.(Is|As)\(|\bos\.Is\w+\(|\berr [!=]= (\w+\.)?(Err|EOF)|_err\(.*\)\.\w"
    r"|(?s:matches!\(.*\bErr\((?!_\)|\.\.))"
)
_CONTAINS = r"(includes|[cC]ontains|\.test)\("
_DENIES = re.compile(
    rf"![\w.$()?>\\-]*{_CONTAINS}|doesNot(Match|Contain)|\.not\.|assertFalse\(|NotContain"
    rf"|{_CONTAINS}.*(== |, )false|strpos\(.*=== false|== (std::)?string::npos"
)
_FINDS = re.compile(rf"{_CONTAINS}|strpos\(.*!== false|!= (std::)?string::npos")
# A handler for one of these, or for several kinds, takes slips and refusals as well as harm.
_ANY_EXCEPTION = re.compile(
    r"\b(Exception|Throwable|Error|RuntimeException|TypeError|exception|runtime_error)\b|\.\.\."
)
_STRING = re.compile(r'"(\\.|[^"\\\n])*"' r"|'(\\.|[^'\\\n])*'|`[^`]*`")


def _is_statement(node: syntax.Node) -> bool:
    kind, parent = node.kind(), node.parent()
    if parent and parent.kind() == "arrow_function" and kind == "call_expression":
        return "=>" not in node.text()
    is_simple = kind.endswith(("_statement", "variable_declaration", "lexical_declaration"))
    # Rust's last expression and arms have no statement around them, nor have an older Go's calls.
    is_bare = kind == "macro_invocation" or (
        kind == "call_expression" and bool(parent and parent.kind() in ("block", "statement_list"))
    )
    return (is_simple and kind not in _BLOCKS) or is_bare


def _covers(node: syntax.Node, line: int) -> bool:
    return node.range().start.line < line <= node.range().end.line + 1


def statements_at(language: str, code: str, line: int) -> list[syntax.Node]:
    """The innermost statements on a line, and those that start on it and hold a callback."""
    near = syntax.walk(syntax.parse(language, code), lambda node: not _covers(node, line))
    found = [node for node in near if _covers(node, line) and _is_statement(node)]
    outer = {_span(above) for node in found for above in node.ancestors() if _is_statement(above)}
    return [
        node
        for node in found
        if _span(node) not in outer
        or (node.kind() == "expression_statement" and node.range().start.line == line - 1)
    ]


def _span(node: syntax.Node) -> tuple[int, int, str]:
    return node.range().start.index, node.range().end.index, node.kind()


def text_at(language: str, code: str, line: int) -> str:
    """The statements on a line, with their strings emptied."""
    return "\n".join(_bare(node) for node in statements_at(language, code, line))


def _bare(node: "syntax.Node | None") -> str:
    return _STRING.sub("''", node.text()) if node else ""


def disputes_the_error(language: str, code: str, line: int, *, is_caller: bool = False) -> bool:
    """Whether a failure on this line may say no more than that an error was not the expected one.

    With `is_caller`, the line only called what failed, so it was not an exit on that line.
    """
    nodes = statements_at(language, code, line)
    if is_caller:
        nodes = [n for n in nodes if not re.match(r"console\.(log|error)|[\w.]*exit", n.text())]
    judges = [node for node in nodes if _JUDGES.search(_bare(node))] or nodes
    return any(_disputes(language, node) for node in judges)


def _disputes(language: str, statement: syntax.Node) -> bool:
    above = statement.ancestors()
    scope = next((i for i, node in enumerate(above) if node.kind() in syntax.FUNCTIONS), len(above))
    handler = next((node for node in above[:scope] if _is_handler(node)), None)
    text = _bare(statement)
    if language in ("go", "rust"):
        is_conditional = bool(re.match(r"(std::)?assert", text))
    else:
        is_conditional = not _ALWAYS_FAILS.match(text)
    if is_conditional and _is_about_error(text, handler):
        return not _DENIES.search(text)
    for node in [] if is_conditional else above[:scope]:
        if handler and _span(node) == _span(handler):
            return _takes_any_error(language, handler)
        if node.kind() in ("if_statement", "if_expression"):
            condition = _bare(node.field("condition"))
            if _is_about_error(condition, handler):
                return bool(_DENIES.search(condition)) or not _FINDS.search(condition)
            # Go's and Rust's way to pass on an error that the test did not expect.
            passes_on = re.match(r"\w*[eE]rr\w* != nil(?! *&&)|let Err\([a-z]", condition)
            branch = node.field("consequence")
            if passes_on and branch and _span(branch) in map(_span, above):
                return "recover()" not in node.text() and "catch_unwind" not in condition
            return False
    return False


def _is_handler(node: syntax.Node) -> bool:
    if node.kind() == "match_arm":
        return node.text().startswith("Err(")
    parent = node.parent()
    if node.kind() in ("arrow_function", "function_expression", "closure_expression") and parent:
        call = parent.parent()
        callee = syntax.text_of(call, "function") if call else ""
        return callee.endswith((".catch", ".unwrap_or_else"))
    return node.kind() == "catch_clause"


def _head(handler: syntax.Node) -> str:
    return re.split(r"[{]|=>", handler.text(), maxsplit=1)[0]


def _is_about_error(text: str, handler: "syntax.Node | None") -> bool:
    if _ABOUT_AN_ERROR.search(text):
        return True
    names = re.findall(r"\$?\w+", _head(handler)) if handler else []
    return bool(names and re.search(rf"(?<![\w.]){re.escape(names[-1])}\b", text))


def _takes_any_error(language: str, handler: syntax.Node) -> bool:
    if language == "rust":
        function = next((n for n in handler.ancestors() if n.kind() == "function_item"), handler)
        return "catch_unwind" not in function.text()
    parent, head = handler.parent(), _head(handler)
    siblings = [n for n in parent.children() if n.kind() == "catch_clause"] if parent else []
    is_untyped = language in ("javascript", "typescript") or "(" not in head
    return is_untyped or len(siblings) > 1 or bool(_ANY_EXCEPTION.search(head))


def with_marked_endings(language: str, tests: str, mark: Callable[[int], str]) -> str:
    """`tests`, with a mark of its line before each C++ `throw` and `return` in main's handlers.

    It is for languages in which nothing else tells where a test chose to fail.
    """
    root = syntax.parse(language, tests)
    edits = []
    for node in syntax.find(root, {"return_statement", "throw_statement"}):
        kinds = {above.kind() for above in node.ancestors()}
        if node.kind() == "throw_statement":
            is_wanted = language == "cpp" and bool(node.named_children())
        else:
            scopes = {*syntax.FUNCTIONS, "lambda_expression"}
            scope = next((above for above in node.ancestors() if above.kind() in scopes), root)
            is_wanted = "catch_clause" in kinds and syntax.name_of(scope).lower() == "main"
        if is_wanted and node.text().endswith(";") and "ERROR" not in kinds:
            edits.append((node, f"{{ {mark(node.range().start.line + 1)} {node.text()} }}"))
    return syntax.edit(tests, edits)
