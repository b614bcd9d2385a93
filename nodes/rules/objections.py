"""Whether an objection has an input or a check behind it. After one revision, it needs one."""

import re

from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import unrun_checks
from indict.schema.result import Turn

_NOT_AN_INPUT = re.compile(
    r"(?im)\b(cwe|cve|lines?|drafts?|python|java|pep|rfc|owasp|step|utf|sha|md)[ -]?[\d.-]+"
    r"|\[E[\dE, ]+\]|(^|(?<=[\s:]))\(?\d+[.)](?= )|`[A-Za-z_][\w.]*(\(\))?`"
)
_INPUT = re.compile(
    r"""(?<!\w)[bru]?(["'`\u201c])[^\n]*?["'`\u201d](?!\w)|(?<![\w.])-?\d|\.\./|\[\]|\{\}|<\w"""
    r"|\b(None|null|NULL|nil|NaN|undefined|[Ee]mpty|[Nn]egative|zero|newline|[A-Z]+_M(AX|IN))\b"
)


def names_an_input(text: str) -> bool:
    """Whether `text` holds something that could be passed in: a literal, or a word for one."""
    return bool(_INPUT.search(_NOT_AN_INPUT.sub(" ", text)))


def has_only_idle_objections(one: Assessment) -> bool:
    """Whether all that stands against the draft is words that nobody could act on or test."""
    if one.faults or one.terms.is_prose or not one.is_usable:
        return False
    return bool(one.objections) and not any(_is_backed(turn, one) for turn in one.objections)


def _is_backed(turn: Turn, one: Assessment) -> bool:
    """A check that has run and passed backs nothing. One that has failed is a fault already."""
    critic = turn["speaker"]
    if turn["verdict"] == "refuse" or (critic == "safety_critic" and one.unanswered_findings):
        return True
    waiting = [
        c["origin"] for c in unrun_checks(one.draft, one.checks) if c.get("draft") == one.index
    ]
    # A critic that has made its case need not make it again in every turn.
    said = (t["text"] for t in one.turns if (t["speaker"], t["verdict"]) == (critic, "revise"))
    return (critic in waiting and one.terms.sandbox_problem is None) or any(
        map(names_an_input, said)
    )
