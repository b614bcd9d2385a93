"""Comments and ellipses that stand where code has vanished."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum

from indict.tools.project.alignment import changed_blocks
from indict.tools.project.literals import bare_code, blanked, literals, span_of
from indict.tools.sandbox import syntax

_DOTS = r"(?:\.{3,}|\u2026|\. \. \.)"
_MARKS = re.compile(
    r"^(?:<!--|\{#|[#/*;%!\"'\s(\[<{-]|rem\b)+|(?:-->|#\}|[#/*\"'\s)\]>};,-])+$", re.IGNORECASE
)
_SIGN = re.compile(
    r"\b(?:un(?:changed|modified|touched|altered)|(?:as|like|from) (?:before|above|previous\w*"
    r"|earlier|is|it was|they were|(?:in )?(?:the )?original)|as-is|same|rest|remain(?:s|der|ing)?"
    r"|existing|original|previous|omit(?:ted)?|elided|snip(?:ped)?|truncated|not shown|left out"
    r"|no changes?|(?:goes|go|code|logic|implementation|body) here|other|others|more|etc"
    r"|and so on|continue[sd]|keep|kept|brevity)\b",
    re.IGNORECASE,
)
# A remark made only of these words speaks of the code's text, and not of what the code does.
_OF_THE_TEXT = re.compile(
    r"(?:the|a|all|of|and|is|are|as|in|it|was|were|they|this|your|to|for|from|no|not|so|on|like"
    r"|here|there|below|above|before|earlier|else|everything|exactly|go(?:es)?|stays?|left|out"
    r"|remain(?:s|der|ing)?|un(?:changed|modified|touched|altered)|same|rest|existing|original"
    r"|previous(?:ly)?|omit(?:ted)?|elided|snip(?:ped)?|truncated|shown|changes?|others?|more|etc"
    r"|continue[sd]|keep|kept|brevity|code|file|logic|implementation|body|class(?:es)?|module"
    r"|(?:function|method|import|constant|field|line|case|route|handler|helper|setting|definition"
    r"|test|member|rule|step|section|content|option|item|value|check|script|program)s?|entries"
    r"|config(?:uration)?|dependencies|properties|version)"
)
_SAYS_SO = re.compile(
    r"\b(?:(?:rest|remainder) of (?:the |this |your )?(?:\w+ )?(?:code|file|function|method|class"
    r"|module|logic|implementation|body|script)|(?:existing|original|previous|remaining) "
    r"(?:\w+ ){0,2}"
    r"(?:code|logic|implementation)|(?:code|logic|implementation) (?:goes here|omitted|unchanged)"
    r"|(?:as before|not shown|omitted|is shown)$)|^no changes? (?:needed |required )?(?:below|here)"
    r"|^(?:todo|unimplemented)!",
    re.IGNORECASE,
)
_NOT_WRITTEN = re.compile(r"\b(?:todo|unimplemented)!\(")
_EXPLAINS = re.compile(
    r"\b(?:because|since|so(?! on)|if|when|unless|must|never|cannot|no longer|removed|instead|now"
    r"|already|by|only|needed|otherwise|but|than|we|should|will)\b",
    re.IGNORECASE,
)
_LONGEST = 12
_TO_DO = re.compile(r"\b(?:todo|fixme|implement(?:ed|ation)?|stub|placeholder)\b", re.IGNORECASE)
_BARE_LINE = re.compile(
    rf"^[ \t]*((?:[(\[<][ \t]*)?{_DOTS}(?:[ \t,;)\]>][^\n]*)?"
    r"|[(\[<][A-Za-z][A-Za-z ,]+[.\u2026]*[)\]>]"
    rf"|[A-Za-z]+(?: [a-z]+){{2,}} ?{_DOTS}?)[ \t]*$",
    re.MULTILINE,
)
_ENDS_A_LIST = re.compile(rf"[,{{][ \t]*({_DOTS})[ \t]*[,}}\]]")
_ANY_COMMENT = re.compile(
    r"<!--.*?-->|/\*.*?\*/|\{#.*?#\}|(?:(?<=\s)|^)(?:#|//|--|;|%|REM\b)[^\n]*", re.DOTALL
)
_FILLER = re.compile(r"pass|return(?: +(?:None|null|nil|0|false|False))?;?")


class Wording(IntEnum):
    """How surely a remark's words alone say that code is left out."""

    PLAIN = 0
    SUGGESTIVE = 1
    DECISIVE = 2
    ELLIPSIS = 3


@dataclass(frozen=True)
class Remark:
    # Counted from 1.
    line: int
    text: str


def wording_of(remark: str) -> Wording:
    text = _MARKS.sub("", remark.strip()[:400])
    words = re.findall(r"[^\W\d]+", text.lower())
    has_sign = bool(_SIGN.search(text))
    opens, closes = re.match(_DOTS, text), re.search(rf"{_DOTS}$", text)
    if "brevity" in words or (opens and closes):
        return Wording.ELLIPSIS
    if len(words) <= 2 * _LONGEST and _SAYS_SO.search(text.rstrip(". ")):
        return Wording.ELLIPSIS if opens or closes else Wording.DECISIVE
    if len(words) > _LONGEST or _EXPLAINS.search(text):
        return Wording.PLAIN
    is_of_the_text = has_sign and all(map(_OF_THE_TEXT.fullmatch, words))
    if (has_sign and opens) or (is_of_the_text and closes):
        return Wording.ELLIPSIS
    if is_of_the_text:
        return Wording.DECISIVE
    if remark.startswith(('"', "'")):
        return Wording.PLAIN  # A docstring says what the code does.
    return Wording.SUGGESTIVE if has_sign or opens or closes else Wording.PLAIN


def puts_off(remark: str) -> bool:
    """Whether a remark says that the code is elsewhere, or is yet to be written."""
    return bool(_TO_DO.search(remark) or wording_of(remark))


def stand_ins(grammar: str | None, old: str, new: str, users: str = "") -> list[Remark]:
    """The remarks of `new` that replace code of `old`. Those that `users` has are the user's."""
    spans, old_spans = _remarks(grammar, new), _remarks(grammar, old)
    had = _counted(old, old_spans)
    if users != old:
        had |= _counted(users, _remarks(grammar, users))
    fresh = _counted(new, spans) - had
    suspects = [(s, wording_of(said)) for s in spans if (said := _said(new, s)) in fresh]
    if not any(wording for _, wording in suspects):
        return []
    before, after = _code_lines(old, old_spans), _code_lines(new, spans)
    lines, bare = new.split("\n"), blanked(new, spans).split("\n")
    found = []
    for span, wording in suspects:
        number = new.count("\n", 0, span.start)
        if wording and _replaces_code(wording, number, lines, bare, before, after):
            found.append(Remark(number + 1, _said(new, span)))
    return found


def _said(text: str, span: range) -> str:
    return " ".join(text[span.start : span.stop].split())


def _counted(text: str, spans: list[range]) -> Counter[str]:
    return Counter(_said(text, span) for span in spans)


def _remarks(grammar: str | None, text: str) -> list[range]:
    if grammar:
        comments, code = list(literals(grammar, text).comments), bare_code(grammar, text)
    else:
        comments = [range(*found.span()) for found in _ANY_COMMENT.finditer(text)]
        code = blanked(text, comments)
    bare = [range(*found.span(1)) for found in _BARE_LINE.finditer(code)]
    # Words alone are code or prose, unless they can only be about the text.
    least = Wording.SUGGESTIVE if grammar and literals(grammar, text).unparsed else Wording.DECISIVE
    bare = [span for span in bare if wording_of(_said(text, span)) >= least]
    # A long string, such as a template, can be abridged too.
    lines = (range(*found.span(1)) for found in _BARE_LINE.finditer(blanked(text, comments + bare)))
    bare += [s for s in lines if _SIGN.search(said := _said(text, s)) and re.match(_DOTS, said)]
    bare += [range(*found.span()) for found in _NOT_WRITTEN.finditer(code)]
    inline = [
        span for span in _ellipses(grammar, text, code) if all(span[0] not in b for b in bare)
    ]
    return sorted(comments + bare + inline, key=lambda span: span.start)


def _ellipses(grammar: str | None, text: str, code: str) -> Iterator[range]:
    """Those within a line. Python's are code in a subscript, a type or an argument."""
    if grammar != "python":
        yield from (range(*found.span(1)) for found in _ENDS_A_LIST.finditer(code))
    elif "..." in code:
        for node in syntax.parse(grammar, text).find_all(kind="ellipsis"):
            holder = parent.kind() if (parent := node.parent()) else ""
            if holder in ("list", "set", "dictionary", "tuple", "pair", "assignment", "ERROR"):
                yield span_of(node)


def _code_lines(text: str, remarks: list[range]) -> list[tuple[int, str]]:
    """The lines that do something, each with its place from 0."""
    lines = enumerate(" ".join(line.split()) for line in blanked(text, remarks).split("\n"))
    return [(at, line) for at, line in lines if re.search(r"\w", line) and line != "pass"]


def _replaces_code(
    wording: Wording,
    number: int,
    lines: list[str],
    bare: list[str],
    before: list[tuple[int, str]],
    after: list[tuple[int, str]],
) -> bool:
    """Whether enough code vanished at line `number`. The vaguer the words, the more it takes."""
    olds, news = [line for _, line in before], [line for _, line in after]
    place = sum(at < number for at, _ in after)
    is_beside_code = place < len(after) and after[place][0] == number
    is_beside_code = is_beside_code and not _FILLER.fullmatch(news[place])
    surplus = Counter(olds) - Counter(news)
    slack = wording == Wording.ELLIPSIS
    for old_block, new_block in changed_blocks(olds, news):
        if not new_block.start - slack - is_beside_code <= place <= new_block.stop + slack:
            continue
        removed = [olds[at] for at in old_block if olds[at] in surplus]
        added = [news[at] for at in new_block if not _FILLER.fullmatch(news[at])]
        gone = [line for line in removed[:200] if not any(_is_like(line, x) for x in added[:200])]
        fresh = [line for line in added[:200] if not any(_is_like(x, line) for x in removed[:200])]
        is_last = place == new_block.stop and _ends_its_block(number, lines, bare)
        if is_beside_code:
            lost, gained = _words(removed) - _words(added), _words(added) - _words(removed)
            is_cut = lost.total() > 1 and not gained
            is_enough = {
                Wording.ELLIPSIS: lost.total() > gained.total(),
                Wording.DECISIVE: is_cut or len(gone) > len(added) + 1,
                Wording.SUGGESTIVE: False,
            }[wording]
        else:
            is_shorter = len(removed) > len(added)
            is_cut = is_shorter and (not fresh or (is_last and len(gone) > len(fresh) + 1))
            is_enough = {
                Wording.ELLIPSIS: bool(gone) or is_shorter,
                Wording.DECISIVE: is_shorter or (bool(gone) and is_last),
                Wording.SUGGESTIVE: is_cut,
            }[wording]
        if is_enough:
            return True
    return False


def _is_like(old: str, new: str) -> bool:
    """Whether `new` is `old` rewritten."""
    matcher = SequenceMatcher(None, old[:200], new[:200])
    return matcher.quick_ratio() > 0.7 and matcher.ratio() > 0.7


def _words(lines: list[str]) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(lines)))


def _ends_its_block(number: int, lines: list[str], bare: list[str]) -> bool:
    """Whether no code follows that the remark could be describing."""
    following = (line for line in bare[number + 1 :] if line.strip())
    below = next((line for line in following if not _FILLER.fullmatch(line.strip())), None)
    return below is None or _depth(below) < _depth(lines[number])


def _depth(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
