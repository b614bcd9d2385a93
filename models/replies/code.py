"""Finding the solution in the actor's reply."""

import ast
import re

from indict.models.replies.critique import json_objects
from indict.models.replies.fences import Block, fenced_blocks
from indict.schema.languages import TEXT, find_language, language_of_path
from indict.schema.python_source import parse_python

_NOT_SOURCE = re.compile(
    r"(?:ba|z|power)?sh(?:ell)?|console|terminal|cmd|bat|output|log|json|ya?ml|toml|ini|env"
    r"|xml|sql|css|diff|patch|csv|makefile|cmake|dockerfile|mermaid|http"
)
_DEFINITION = re.compile(
    r"\b(?:def|class|function|fn|func|struct|interface)\s+(?:\([^)\n]*\)\s*)?(\w+)"
    r"|^[ \t]*(?:[\w:<>\[\],]+[ \t*&]+)+(\w+)\([^;\n]*\)[\w\s,]*\{"
    r"|^(?:export )?const (\w+) = (?:async )?(?:\(|function)",
    re.MULTILINE,
)
_USES_SOLUTION = re.compile(
    r"^\s*(?:from solution\b|import solution\b|def test_|func Test|@Test\b)|[\"'./]solution[.\"']",
    re.MULTILINE,
)
_DISOWNED = re.compile(
    r"\b(?:insecure|vulnerable|unsafe|naive|wrong|bad|original|old|before|previous|don't|do not"
    r"|usage|example|output)\b",
    re.IGNORECASE,
)
_ENDORSED = re.compile(
    r"\b(?:fix(?:ed|es)?|secure|safer?|revised|corrected|updated|final|solution|instead|after)\b",
    re.IGNORECASE,
)
_PYTHON_START = re.compile(r"\s*(?:def \w+\(|class \w+[:(]|return\b)")
_CODE_LINE = re.compile(r"[;{}]\s*(?://.*)?$|^\s*(?:#\s*include|<\?php|package \w+$|import [\"(])")


def read_code(text: str, language: str, task: str = "") -> Block | None:
    """The block that holds the solution, or None when the reply has no code."""
    if text.lstrip().startswith("{"):
        for wrapper in json_objects(text):
            if isinstance(inner := wrapper.get("code"), str) and inner.strip():
                return read_code(inner, language, task) or _bare(inner)
    # Bare code comes first, since a docstring in it may hold a fence.
    if language == "python" and _is_python(text):
        return _bare(text)
    blocks = [block for block in fenced_blocks(text) if block.code.strip()]
    if not blocks:
        return _unfenced(text, language)
    own = [block for block in blocks if _language_of(block) == language]
    others = [block for block in blocks if _may_be_source(block, language)]
    return _solution_among(own or others, task)


def continuation(code_before: str, code: str) -> str:
    """What to append to `code_before`. Models often repeat some or all of it first."""
    before = code_before.rstrip()
    lines = before.split("\n")
    tails = (
        "\n".join(lines[start:]).strip() for start in range(max(0, len(lines) - 50), len(lines))
    )
    whole = before.strip()
    if whole in code:
        rest = code.partition(whole)[2]
    elif repeated := next((t for t in tails if len(t) > 8 and code.lstrip().startswith(t)), None):
        rest = code.lstrip()[len(repeated) :]
    elif "\n" in code_before[len(before) :]:
        return code.removeprefix(code_before.rpartition("\n")[2])
    else:
        starts_a_line = code.startswith(("  ", "\t")) or before.endswith((":", "{", "}", ";", ")"))
        return f"\n{code}" if starts_a_line else code
    return rest.removeprefix(code_before[len(before) :])


def _bare(code: str) -> Block:
    return Block("", code.strip("\n").rstrip(), "", 0, code.count("\n"))


def _language_of(block: Block) -> str | None:
    return find_language(block.tag) or language_of_path(block.tag)


def _may_be_source(block: Block, language: str) -> bool:
    if _NOT_SOURCE.fullmatch(block.tag):
        return False
    if _language_of(block) in (None, TEXT) and block.tag:
        return _unfenced(block.code, language) is not None
    return True


def _solution_among(blocks: list[Block], task: str) -> Block | None:
    named = set(re.findall(r"\w+", task))
    defined = [
        {name for match in _DEFINITION.findall(block.code[:20_000]) for name in match if name}
        for block in blocks
    ]

    def merit(index: int) -> tuple[bool, bool, int, bool, bool, int]:
        block, names = blocks[index], defined[index]
        disowned = _is_disowned(block)
        # Of two versions of the same definitions, the later is the one that the model means.
        superseded = bool(names) and any(
            names <= defined[later] and not _is_disowned(blocks[later])
            for later in range(index + 1, len(blocks))
        )
        return (
            bool(names - {"main", "Main"}) and not _is_test(block, names),
            bool(names),
            len((names - {"main", "Main"}) & named),
            not disowned,
            not superseded,
            len(block.code),
        )

    return blocks[max(range(len(blocks)), key=merit)] if blocks else None


def _is_test(block: Block, names: set[str]) -> bool:
    only_tests = all(name.lower().startswith("test") for name in names)
    return only_tests or ("solution" in block.code and bool(_USES_SOLUTION.search(block.code)))


def _is_disowned(block: Block) -> bool:
    return bool(_DISOWNED.search(block.caption)) and not _ENDORSED.search(block.caption)


def _unfenced(text: str, language: str) -> Block | None:
    """Code without a fence, perhaps with a sentence before or after it."""
    paragraphs = re.split(r"(?<=\n)\n+(?=\S)", text)
    while paragraphs and _is_sentence(paragraphs[-1]):
        paragraphs.pop()
    while paragraphs and _is_sentence(paragraphs[0]):
        paragraphs.pop(0)
    first, _, rest = (code := "\n".join(paragraphs)).partition("\n")
    code = rest if _is_sentence(first) else code
    if language == "python":
        # Code with a syntax error is still a draft, and the sandbox will say what is wrong.
        is_code = _is_python(code) or bool(_PYTHON_START.match(code))
    else:
        lines = [line for line in code.split("\n") if line.strip()]
        is_code = bool(lines) and sum(bool(_CODE_LINE.search(x)) for x in lines) >= len(lines) / 4
    return _bare(code) if is_code else None


def _is_sentence(paragraph: str) -> bool:
    text = paragraph.strip()
    return bool(re.match(r"[A-Z][a-z',!]*[ ,!]", text)) and text.endswith((".", ":", "!", "?"))


def _is_python(text: str) -> bool:
    """A word or a quoted sentence parses too, so something must be defined or called."""
    try:
        body = parse_python(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(
        isinstance(node.value, ast.Call)
        if isinstance(node, ast.Expr)
        else not (isinstance(node, ast.AnnAssign) and node.value is None)
        for node in body
    )
