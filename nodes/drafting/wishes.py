"""Reading from a task's wording which definitions it names, and which it wants gone."""

import re

_REMOVE = (
    r"renam(?:e|ing)|remov(?:e|ing)|delet(?:e|ing)|drop(?:ping)?|replac(?:e|ing)|inlin(?:e|ing)"
    r"|merg(?:e|ing)|get rid of|eliminate|unexport|stop exporting"
)
_ORDER = re.compile(
    rf"(?P<not>(?:n't|\bnot|\bnever|\bwithout) +(?:\w+ +(?:or|nor) +)?)?\b(?P<verb>{_REMOVE})\b"
    r"(?=(?P<rest>(?:[^.;!?\n]|\.(?=\w)|\n\s*[-*] )*))",
    re.IGNORECASE,
)
# What follows these says where or how, and no longer what is to go.
_END_OF_OBJECT = re.compile(
    r"\b(?:in|inside|within|from|of|with|to|into|as|by|for|on|at|so|that|which|because|since|when"
    r"|if|but|before|after|then|while|used|using|around|between|without|except)\b"
    r"|(?:,|\band) +(?:also +)?(?:fix|make|keep|leave|add|update|change|use|call|let|have|do|check"
    r"|rewrite|improve|harden|ensure|move|return)\b(?![(`])",
    re.IGNORECASE,
)
_A_PART = re.compile(
    r"[\w.]+(?:\(\))?`?(?:['\u2019]s\b| +(?:calls?|body|implementation|logic|bug|flaw|docstring)\b)"
)
_NEXT_RENAME = re.compile(r"(?:,|\band) +`?([\w.]+)(?:\(\))?`? +(?:to|with|as)\b")
_NAME = r"[\w$]+(?:(?:\.|::)[\w$]+)*"
_PASSIVE = re.compile(
    rf"({_NAME})(?:\(\))?`?(?: +(?:function|method|class|constant|field))? +"
    r"(?:(?:should|must|can|is to|needs to|has to) +(?:go\b|be +(?:removed|deleted|dropped|renamed"
    r"|inlined|private|called|named))|is +(?:no longer|not) +(?:needed|used)"
    r"|is +\w+[,;:.]? +(?:so +|please +)?(?:remove|delete|drop) it)"
    rf"|\bmake +(?:the +)?(?:\w+ +)?`?({_NAME})(?:\(\))?`?(?: +\w+)? +(?:private|static|internal)"
    rf"|\bchange +the +name +of +(?:the +)?`?({_NAME})",
    re.IGNORECASE,
)
_RENAMES_UNNAMED = re.compile(
    r"\b(?:rename +(?:it|this|that|them|all|every\w*|the +(?:function|method|class|variable"
    r"|constant|field)s?(?= +(?:to|as|so)\b|\W*$))|(?:call|name) +(?:it|the +\w+) +`?\w+`?"
    r"(?: instead)?\W*$|(?:snake|camel|pascal)[_ ]?case|(?:better|clearer|descriptive) +names?"
    r"|change +(?:its|the(?: +\w+)?) +name)",
    re.IGNORECASE,
)
_UNUSED = re.compile(
    r"\b(?:remove|delete|drop|clean up) +(?:\w+ +){0,2}(?:dead|unused) +"
    r"(?:code|functions|methods|definitions|constants|variables|classes|fields)\b",
    re.IGNORECASE,
)
_REGROUPS = re.compile(
    r"\b(?:make|turn|convert|move|wrap|put|refactor|rewrite|split|extract)\b[^.\n]*"
    r"\b(?:an?|into|to|as) +(?:\w+ +){0,2}(?:class|classes|method|struct|module|functions)\b",
    re.IGNORECASE,
)
_STUB = re.compile(
    r"\b(?:stub(?:s|bed)?|skeleton|no-?op|abstract|(?:do|does) nothing"
    r"|empty (?:body|function|method)"
    r"|placeholder (?:function|method)|(?:raises?|throws?) (?:an? )?`?NotImplemented\w*)\b",
    re.IGNORECASE,
)


def latest_wish(task: str) -> str:
    """The last follow-up. What the earlier ones asked for has been done."""
    return task.rpartition("\n\nFollow-up: ")[2]


def names_to_go(task: str) -> set[str]:
    """The words that a task asks to remove or rename. An owner is joined on with a dot."""
    names = [name for found in _PASSIVE.findall(task) for name in found if name]
    for order in _ORDER.finditer(task):
        if not order["not"]:
            rest = _A_PART.sub(" of ", order["rest"])
            is_merged = order["verb"].lower().startswith("merg")
            rest = rest.replace(" with ", " and ") if is_merged else rest
            names += re.findall(_NAME, _END_OF_OBJECT.split(rest)[0]) + _NEXT_RENAME.findall(rest)
    return {name.replace("::", ".").removeprefix("$") for name in names}


def asks_for_new_names(task: str) -> bool:
    """Whether a task renames something that it does not spell out, as "rename it" does."""
    return bool(_RENAMES_UNNAMED.search(task))


def asks_to_drop_unused(task: str) -> bool:
    return bool(_UNUSED.search(task))


def asks_to_regroup(task: str) -> bool:
    """Whether a task moves functions into a class, or out of one."""
    return bool(_REGROUPS.search(task))


def asks_for_stubs(task: str) -> bool:
    return bool(_STUB.search(task))


def is_named(name: str, task: str) -> bool:
    """A plain word such as "read" names a function only where it is written like one."""
    word = re.escape(name)
    if "_" in name or not name.islower():
        return bool(re.search(rf"\b{word}\b", task))
    written = rf"\b{word}\(|[`'\"]{word}\b|\b(?:function|method|class|called|named) {word}\b"
    return bool(re.search(written, task))
