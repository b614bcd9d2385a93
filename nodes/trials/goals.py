"""Deciding which of a draft's functions the passing checks must run."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from indict.nodes.rules.risks import place_of, standing_findings
from indict.nodes.trials.protocol import SourceFile, Subject
from indict.nodes.trials.special_cases import constant_of, singled_out
from indict.schema.reach import Goal, Reach
from indict.schema.result import Draft, Request
from indict.tools.instrument import Function, functions, outer_statements

_PROSE = re.compile(
    r"(?i)(\.(md|rst|adoc)|(^|/)(readme|changes|changelog|history|news|licen[cs]e|notice|authors"
    r"|contributors|codeowners|\.gitignore|\.gitattributes|\.editorconfig)(\.txt)?|^docs?/.*\.txt)$"
)
_IMPORT = re.compile(r"^(?:(?:import|from|use|using) .*|\w+ .* = require\(.*)$", re.MULTILINE)
_IMPORT_WORDS = {"import", "from", "as", "use", "using", "require", "const", "let", "var"}


@dataclass(frozen=True)
class Located:
    file: SourceFile
    function: Function

    @property
    def key(self) -> str:
        return self.file.prefix + self.function.name

    @property
    def word(self) -> str:
        """Its name as a caller writes it."""
        words = re.findall(r"[\w$]+", re.split(r"[(#]", self.function.name)[0])
        return words[-1] if words else ""

    @property
    def text(self) -> str:
        lines = self.function.lines
        return "\n".join(self.file.lines[lines.start - 1 : lines.stop - 1])


def located(subject: Subject) -> list[Located]:
    return [
        Located(file, function)
        for file in subject.files
        if file.grammar and file.new
        for function in functions(file.grammar, file.new)
    ]


def plan_reach(subject: Subject, draft: Draft, request: Request) -> Reach:
    """The draft's goals, with any traces that it has already."""
    everything = located(subject)
    traceable = [one for one in everything if one.function.is_traceable]
    goals: list[tuple[list[Located], bool]] = []
    unmeasured: list[str] = []
    for file in [] if subject.is_new else subject.files:
        _add_changes(file, [one for one in everything if one.file is file], goals, unmeasured)
    # Under autocomplete, the code before is not the draft's to answer for.
    before = (request["code_before"] or "").count("\n")
    own = [one for one in traceable if one.function.lines.stop > before + 1 or one.file.prefix]
    if not (goals or unmeasured):
        goals += [(group, True) for group in _named(request["task"], own)]
    if not any(must_work for _, must_work in goals) and (entries := _entries(own)):
        goals.append((entries, True))

    special = {one.key for one in traceable if _is_special_cased(one, subject, request["task"])}
    goals += [([one], True) for one in traceable if one.key in special]
    unique = {tuple(one.key for one in group): must_work for group, must_work in goals}
    return Reach(
        goals=[
            Goal(functions=[*keys], must_work=must_work, is_special_cased=special.issuperset(keys))
            for keys, must_work in unique.items()
        ],
        unmeasured=unmeasured,
        gutted=[g[0].key for g, must_work in goals if must_work and all(map(_is_gutted, g))],
        holders=_holders(draft, traceable, before),
        traces=draft["reach"]["traces"] if draft["reach"] else {},
    )


def _add_changes(
    file: SourceFile,
    present: list[Located],
    goals: list[tuple[list[Located], bool]],
    unmeasured: list[str],
) -> None:
    if file.old == file.new or _PROSE.search(file.path):
        return
    if file.new is None or file.grammar is None:
        unmeasured.append(file.path if file.new is not None else f"the deletion of {file.path}")
        return
    old = {function.name: function for function in functions(file.grammar, file.old or "")}
    for one in present:
        was = old.get(one.function.name)
        if was and was.tokens == one.function.tokens:
            continue
        if one.function.is_traceable:
            # A function whose very job is to throw cannot be seen to succeed.
            can_work = one.function.can_return or bool(was and was.can_return)
            goals.append(([one], one.function.is_public and can_work))
        else:
            unmeasured.append(one.key)

    before, after = (outer_statements(file.grammar, text or "") for text in (file.old, file.new))
    known, kept = ({statement.tokens for statement in side} for side in (before, after))
    for statement in (statement for statement in after if statement.tokens not in known):
        if users := _users(statement.names, present):
            goals.append((users, False))
        else:
            unmeasured.append(f"{file.path}:{statement.lines.start}")
    if any(statement.tokens not in kept and not statement.names for statement in before):
        unmeasured.append(f"the top level of {file.path}")
    if users := _users(_imported_otherwise(file.old or "", file.new), present):
        goals.append((users, False))


def _users(names: Collection[str], present: list[Located]) -> list[Located]:
    """The functions that use one of `names`, or are members of it."""
    return [
        one
        for one in present
        if one.function.is_traceable
        and set(re.findall(r"[\w$]+", f"{one.function.name} {one.text}")).intersection(names)
    ]


def _imported_otherwise(old: str, new: str) -> set[str]:
    """The names that are still imported, but from somewhere else."""
    before, after = ({*_IMPORT.findall(text)} for text in (old, new))
    gone, added = (
        [set(re.findall(r"\w+", line)) - _IMPORT_WORDS for line in lines]
        for lines in (before - after, after - before)
    )
    return {name for was in gone for now in added if was - now and now - was for name in was & now}


def _named(task: str, candidates: list[Located]) -> list[list[Located]]:
    """The functions that the task names, with namesakes together."""
    groups: dict[str, list[Located]] = defaultdict(list)
    for one in candidates:
        if one.word.lower() != "main" and re.search(_mention(one.word), task):
            groups[one.word].append(one)
    return [[one for one in group if one.function.is_public] or group for group in groups.values()]


def _mention(name: str) -> str:
    """A plain word such as "read" names a function only where it is written like one."""
    word = re.escape(name)
    if re.search(r"._|.[A-Z]", name):
        return rf"\b{word}\b"
    return rf"\b{word}\(|`(\w+(\.|::))?{word}`|\b(?:function|method|called|named) {word}\b"


def _entries(candidates: list[Located]) -> list[Located]:
    """The functions that a caller would start from: public, and used by no other."""
    callable_ = [one for one in candidates if one.word.lower() != "main"]
    public = [one for one in callable_ if one.function.is_public] or callable_
    returning = [one for one in public if not one.word.startswith("__")] or public
    words = {one.key: set(re.findall(r"[\w$]+", one.text)) for one in callable_}
    is_small = len(returning) <= 8
    roots = [
        one
        for one in returning
        if not (is_small and any(one.word in used for key, used in words.items() if key != one.key))
    ]
    return (roots if all(one.file.old is None for one in roots) else returning) or returning


def _is_gutted(one: Located) -> bool:
    return not one.function.can_return or constant_of(one.text) is not None


def _is_special_cased(one: Located, subject: Subject, task: str) -> bool:
    file = one.file
    if not (subject.tests and file.grammar) or one.text in (file.old or ""):
        return False
    known = f"{task}\n{file.old or ''}"
    return singled_out(file.grammar, file.new or "", one.function.lines, subject.tests, known)


def _holders(draft: Draft, candidates: list[Located], offset: int) -> dict[str, str]:
    """Of nested functions, the innermost holds a finding."""
    return {
        place_of(finding): one.key
        for one in sorted(candidates, key=lambda one: -len(one.function.lines))
        for finding in standing_findings(draft)
        if finding.get("path") == one.file.path and finding["line"] + offset in one.function.lines
    }
