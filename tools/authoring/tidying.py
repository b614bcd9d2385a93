"""Reading a call as its author meant it, in any language. Small models dress it in many ways."""

import re
import textwrap
from collections.abc import Iterable

from indict.schema.calls import Call
from indict.tools.authoring.target import BadCall

ANY = "any"
_FENCE = re.compile(r"\A\s*```[\w+#]*\n(.*?)\n?```\s*\Z|\A\s*`([^`\n]*\))`\s*\Z", re.DOTALL)
_NOTHING = re.compile(
    r"(?i)(none|null|nil|no|nothing|false|n/?a|-|no (error|exception)s?|\"\"|'')?"
)
_ANY_ERROR = re.compile(r"(?i)(an?y? )?(error|exception|throwable|err|panic)|any|true|yes")
_STRING = r'"(?:\\.|[^"\\])*"' r"|'(?:\\.|[^'\\])*'"
_TOKEN = re.compile(rf"{_STRING}|===?|.", re.DOTALL)
_PRINTS = re.compile(
    r"(?:print|console\.log|System\.out\.println|Console\.WriteLine|fmt\.Println|var_dump)\((.*)\)"
    r"|echo (.*)",
    re.DOTALL,
)
_ASSERTS = re.compile(r"assert(?:!|\.ok)?(?=[ (])(.*)", re.DOTALL)
_ASSERTS_EQUAL = re.compile(r"(?:self\.)?assert(?:_eq!|\.?\w*Equals?)\((.*)\)", re.DOTALL)
_ASSIGNS = re.compile(r"(?:[\w<>\[\]]+ +)?\$?\w+ *:?=(?![=>]) *(.*)")
_EXPRESSION = re.compile(
    r"-?(\d+(\.\d+)?(e-?\d+)?|0x\w+)[a-zA-Z]?|[-\d.()]+( [-+*/<>]+ [-\d.()]+)+"
    # A literal, a call or a constructor; Go's several results; a constant from a library.
    r'|(""|[\[{(`]|new |[\w.:!<>&]+[({\[]).*|.*, (nil|true|false)'
    r"|\w+(::\w+)+|[A-Z]\w*\.[A-Z]\w*|\w+_(MAX|MIN)",
    re.DOTALL,
)


def tidied(call: Call, language: str) -> Call:
    """`call` as one bare expression, with exactly one of `returns`, `raises` and `untrusted`."""
    text, setup = _unfenced(call.call).removeprefix(">>> ").rstrip("; \n"), _unfenced(call.setup)
    *before, last = _split(text, ("\n", ";"))
    # An indented last line continues the one before it.
    if before and not ("\n" in text and last[:1].isspace()):
        setup, text = f"{setup}\n{text.removesuffix(last)}".strip(), last.strip()
    text, stated = _unwrapped(text)
    if "(" not in text:
        raise BadCall('`call` must be one call with its arguments, such as `slug("A b")`.')

    returns, raises = call.returns.strip().rstrip(";"), _error_name(call.raises)
    # Beside `f(1) == 2`, "true" speaks of the comparison.
    if stated and returns.lower() == "false":
        raise BadCall("Put only the call in `call`, and its value in `returns`.")
    if stated and not raises and returns.lower() in ("", "true"):
        returns = stated
    untrusted = "" if _NOTHING.fullmatch(call.untrusted.strip()) else call.untrusted.strip(" `'\"")
    if raises and not _NOTHING.fullmatch(returns) and raises not in returns:
        raise BadCall("Give `returns` or `raises`, but not both.")
    # A call that is meant to be refused is no ordinary one.
    if raises:
        return Call(call.name, text, raises=raises, setup=setup)
    if untrusted and language == "python":
        return Call(call.name, text, untrusted=untrusted, setup=setup)
    if not returns:
        raise BadCall("Give the value that the call `returns`, or the error that it `raises`.")
    return Call(call.name, text, returns=returns, setup=setup)


def outside_strings(code: str) -> str:
    """`code` with its strings emptied."""
    return re.sub(_STRING, '""', code)


def with_words(code: str, words: dict[str, str]) -> str:
    """`code` with some words replaced, but not inside its strings."""
    return re.sub(rf"{_STRING}|(?<![\w.$])\w+", lambda m: words.get(m[0], m[0]), code)


def is_bare_text(value: str, code: str, constants: Iterable[str]) -> bool:
    """Whether an expected value is a string without its quotes, and no expression."""
    if not value or value in constants or _EXPRESSION.fullmatch(outside_strings(value)):
        return False
    name = re.escape(value)
    declares = rf"(const|define) +{name}\b|(?<![\w$]){name} *:?=[^=]|enum\b[^}}]*\b{name}\b"
    is_constant = not value.islower() or value.startswith("$")
    return not (is_constant and re.search(declares, outside_strings(code)))


def _unfenced(text: str) -> str:
    found = _FENCE.match(text)
    return textwrap.dedent(found[1] or found[2] or "" if found else text).strip()


def _split(text: str, separators: tuple[str, ...]) -> list[str]:
    """The parts of `text` between the separators that stand outside all brackets and strings."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token in separators and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _unwrapped(text: str) -> tuple[str, str]:
    """The call inside a print, an assignment or an assertion, and the value that this expects."""
    if found := _PRINTS.fullmatch(text) or _ASSIGNS.fullmatch(text):
        return _unwrapped((found[1] or found[found.lastindex or 1]).strip())
    sides, stated = _split(text, ("==", "===")), ""
    if found := _ASSERTS_EQUAL.fullmatch(text):
        sides = _split(found[1], (",",))[:2]
    elif found := _ASSERTS.fullmatch(text):
        text = _split(found[1].strip(), (",",))[0]
        if text.startswith("(") and len(_split(text.replace(")", ")\0"), ("\0",))) == 2:
            text = text[1:-1] if text.endswith(")") else text
        sides, stated = _split(text, ("==", "===")), "true"
    if len(sides) != 2:
        return text, stated
    call, value = sides if "(" in outside_strings(sides[0]) else reversed(sides)
    return call.strip(), value.strip()


def _error_name(text: str) -> str:
    text = text.strip(" `\n")
    if _NOTHING.fullmatch(text):
        return ""
    text = re.sub(r"^(raises?|throws?|new) ", "", text.strip("'\""))
    found = re.match(r"\\?[A-Za-z_]\w*((\.|::|\\)\w+)*(?=$|\(|:)", text)
    return found[0] if found and not _ANY_ERROR.fullmatch(found[0]) else ANY
