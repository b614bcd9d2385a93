"""Inferring the language when the caller names none."""

import re

from indict.schema.languages import TEXT, language_of_path
from indict.tools.project.literals import bare_code, literals

# "C", "Go" and "Rust" are ordinary words too, so they need a capital or a telling neighbour.
_NAMES = {
    "python": r"(?i:python3?|pytest|flask|django|fastapi|pandas|numpy)",
    "cpp": r"(?i:c\+\+\d*|cpp)",
    "csharp": r"(?i:c#|csharp|asp\.net)",
    "javascript": r"(?i:javascript|node\.?js|express\.js)|JS|Express|Node(?= script| app)",
    "java": r"(?i:java|spring boot)",
    "php": r"(?i:php|laravel)",
    "rust": r"Rust|rust(?= (?:code|function|program))|(?<=in )rust",
    "go": r"(?i:golang)|(?<=[a-z] )Go|(?i:go)(?= (?:code|function|program|package))|(?<=in )go",
    "c": r"C(?:99|11|17)|(?:(?<=in )|(?<=to )|(?<=using ))C"
    r"|(?i:c(?= (?:code|function|program|library|language)))|(?<=in )c(?=[.,]| that|$)",
}
_MENTION = re.compile(
    "|".join(rf"(?<![\w.+#-])(?P<{name}>{words})(?![\w+#:-])" for name, words in _NAMES.items())
)
_AS_TARGET = re.compile(r"\b(?:in|into|to|using) (?:plain |modern |pure )?$", re.IGNORECASE)
_PORTS = re.compile(
    r"\b(?:port|translate|convert|rewrite|reimplement|migrate) (?:(?:this|the|my|following) )*"
    r"(?:it |(?:(?!\w*(?:put|data|string|value)s? )\S+ )??(?:code|function|module|class|script|file"
    r"|program|library) |(?-i:[A-Z])\S* |\S+\.\w+ )?(?:from \S+ )?(?:in|into|to) (?:\w+ )?$",
    re.IGNORECASE,
)
# "Fix this Python module" says what the code is. "Escape this JavaScript" need not.
_AS_SUBJECT = re.compile(
    r"(?:(?:^|[.!?]\s+|\b(?:fix|review|debug|harden|secure|improve|refactor|repair|audit|finish"
    r"|complete|continue|optimi[sz]e|(?:bugs?|flaws?|\w+ion) in) )(?:this|my|the(?: following)?) "
    r"|\b(?:(?:this|it|code|file|module) is(?: written in)?|language:) )$",
    re.IGNORECASE,
)
_OF_CODE = re.compile(
    r"(?: \d[\d.]*)?(?: \w+)?? (?:code|function|method|class|module|file|program|script|snippet"
    r"|source|library|package|app|handler|service)s?\b|\s*(?:[.,:;!?]|$)"
)
_FILE_NAME = re.compile(
    r"(?<![\w.])(?!(?i:node|express|next|vue|react)\.js)[\w/-]+\.\w+\b(?![.(]\w)"
)
_LONGEST_READ = 20_000
# No grammar can be trusted to find the docstrings of code that does not parse.
_LITERAL = re.compile(r'("""|\'\'\').*?(?:\1|\Z)|"[^"\n]*"|(?:# |//)[^\n]*', re.DOTALL)
# In order: the first that matches wins.
_SIGNS = {
    "php": r"\A\s*(?:#!.*\n)?<\?php|\A\s*<(?s:.*)<\?php",
    "go": r"^package \w+\s*$",
    "csharp": r"^using System\b|\bConsole\.Write|\bstatic \w+ Main\(|\{ get;"
    r"|\b(?:public|private) (?:static )?(?:string|bool) \w+\(|^namespace [A-Z][\w.]*;",
    "cpp": r"^#include (?:<\w+>|\"solution\.cpp\")|\bstd::\w+.*;(?s:.*)\bint main\("
    r"|^#include\b(?s:.*)\bstd::|^using namespace \w|^template ?<",
    "c": r"^#include\b",
    "rust": r"^\s*(?:pub )?fn \w+|^use \w+::|#\[test\]",
    "java": r"^import java\.|\bpublic (?:final )?class \w+|\bstatic void main\(",
    "python": r"^\s*(?:def \w+\(|from [\w.]+ import |import [\w.]+\s*$|assert )",
    "javascript": r"\brequire\(|^(?:export |import .* from |const |let |(?:async )?function\b)",
}
_ASKS_FOR_PROSE = re.compile(
    r"\s*(?:what|why|who|when|where|which|is|are|explain|describe|summari[sz]e|compare|discuss"
    r"|tell me|hi|hello|(?:write|draft|give me) (?:\w+ ){1,3}?"
    r"(?:essay|poem|story|letter|email|summary|paragraph|article|speech)(?! \w+(?:er|or)\b))\b",
    re.IGNORECASE,
)
_ASKS_FOR_CODE = re.compile(r"\b(?:code|function|script|program|class|implement)\b|\w\(", re.I)


def infer_language(task: str, source: str | None) -> str | None:
    """The language that the task states, or else that the code is in, or that the task mentions."""
    mentions = list(_MENTION.finditer(task))
    of_code = [mention for mention in mentions if _OF_CODE.match(task, mention.end())]
    if stated := _after(_PORTS, mentions) or (source and _after(_AS_SUBJECT, of_code)):
        return stated[0]
    files = [found for name in _FILE_NAME.findall(task) if (found := language_of_path(name))]
    targets = _after(_AS_TARGET, mentions)
    named = [*targets, *(mention.lastgroup or "" for mention in mentions)]
    if not source:
        return next(iter(named + files), None)
    source = source[:_LONGEST_READ]
    parsing = _parsing(source)
    guess = _by_signs(source, parsing)
    # C parses as C++, and much Java as C#, so a name that fits the code settles it.
    said = [mention.lastgroup or "" for mention in of_code]
    close = [name for name in said if {guess, name} in ({"c", "cpp"}, {"java", "csharp"})]
    if "php" in said + targets and re.search(r"\bfunction \w+\([^)]*\$\w", source):
        return "php"  # Without its tag, PHP passes for JavaScript.
    fitting = [name for name in files + targets + close if name in parsing]
    fitting += [guess] if guess else [name for name in named if name in parsing]
    plain = [] if "python" in parsing else parsing
    return next(iter(fitting + plain + files + ([] if parsing else named)), None)


def is_translation(task: str, source: str, language: str) -> bool:
    """Whether the task is to put `source`, which is in another language, into `language`."""
    targets = _after(_PORTS, list(_MENTION.finditer(task)))
    return language in targets and infer_language("", source) not in (None, language)


def names_a_language(task: str) -> bool:
    return bool(_after(_AS_TARGET, list(_MENTION.finditer(task))))


def _after(lead: re.Pattern[str], mentions: list[re.Match[str]]) -> list[str]:
    """The languages that are mentioned straight after the words `lead`."""
    return [
        mention.lastgroup or ""
        for mention in mentions
        if lead.search(mention.string, max(0, mention.start() - 80), mention.start())
    ]


def _parsing(source: str) -> list[str]:
    """The languages whose grammars take the source. PHP's takes any text, so it needs its tag."""
    order = ("python", "javascript", "c", "cpp", "go", "rust", "java", "csharp")
    found = [language for language in order if not literals(language, source).unparsed]
    return ["php"] if re.search(_SIGNS["php"], source) else found


def _by_signs(source: str, parsing: list[str]) -> str | None:
    """The language whose signs stand in the code itself, outside its comments and strings."""
    for language, sign in _SIGNS.items():
        if language in parsing and re.search(sign, _code_as(language, source), re.MULTILINE):
            return language
    if parsing:
        return None
    nearest = min(sorted({*_SIGNS} - {"php"}), key=lambda one: literals(one, source).unparsed)
    code = (
        _LITERAL.sub(" ", source) if re.search("\"{3}|'{3}", source) else bare_code(nearest, source)
    )
    return next((one for one, sign in _SIGNS.items() if re.search(sign, code, re.MULTILINE)), None)


def _code_as(language: str, source: str) -> str:
    return source if language == "php" else bare_code(language, source)


def guess_language(task: str) -> str:
    return TEXT if _ASKS_FOR_PROSE.match(task) and not _ASKS_FOR_CODE.search(task) else "python"
