"""Inferring the language when the caller names none."""

import re

from indict.nodes.request.source_language import language_by_signs, parsing_languages
from indict.schema.languages import TEXT, language_of_path

# "C", "Go" and "Rust" are ordinary words too, so they need a capital or a telling neighbour.
_NAMES = {
    "python": r"(?i:python3?|pytest|flask|django|fastapi|pandas|numpy)",
    "cpp": r"(?i:c\+\+\d*|cpp)",
    "csharp": r"(?i:c#|csharp|asp\.net)",
    "typescript": r"(?i:typescript|tsx|nest\.?js)|TS",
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
    r"(?<![\w.])(?!(?i:node|express|next|nest|vue|react)\.js)[\w/-]+\.\w+\b(?![.(]\w)"
)
_ALIKE = ({"c", "cpp"}, {"java", "csharp"}, {"javascript", "typescript"})
_LONGEST_READ = 20_000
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
    # "An Express handler in TypeScript" and "TypeScript for Node.js" name one language.
    if "typescript" in named + files and "javascript" not in targets:
        named = [name for name in named if name != "javascript"]
    if not source:
        return next(iter(named + files), None)
    source = source[:_LONGEST_READ]
    parsing = parsing_languages(source)
    guess = language_by_signs(source, parsing)
    # A name that fits the code settles it between languages that share much.
    said = [mention.lastgroup or "" for mention in of_code]
    close = [name for name in said if {guess, name} in _ALIKE]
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


def guess_language(task: str) -> str:
    return TEXT if _ASKS_FOR_PROSE.match(task) and not _ASKS_FOR_CODE.search(task) else "python"
