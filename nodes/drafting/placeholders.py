"""The places where a draft has a placeholder in place of code."""

from collections.abc import Iterator

from indict.nodes.drafting import wishes
from indict.nodes.drafting.bodies import Body, bodies
from indict.nodes.drafting.remarks import Wording, stand_ins, wording_of
from indict.nodes.drafting.versions import Change, actors_drafts, compare, users_version
from indict.nodes.runtime.services import Services
from indict.schema.result import Draft
from indict.schema.state import State
from indict.schema.text import one_line
from indict.tools.project.literals import literals


def placeholders(state: State, services: Services, draft: Draft) -> list[str]:
    """A short phrase for each. The user's code and every earlier draft show what was there."""
    task = wishes.latest_wish(state["request"]["task"])
    first = compare(state, services, users_version(state), draft)
    users, found = {change.path: change.old for change in first.changes}, []
    for earlier in [first, *(compare(state, services, d, draft) for d in actors_drafts(state))]:
        for change in earlier.changes:
            if change.path in users:
                where = f" in {change.path}" if len(first.tree.paths) > 1 else ""
                found += placeholders_in(change, task, users[change.path], where)
    return list(dict.fromkeys(found))


def placeholders_in(change: Change, task: str = "", users: str = "", where: str = "") -> list[str]:
    """Those that one file gains. `users` is the user's own text, if `change.old` is a draft's."""
    if change.new is None:
        return []
    hollow = list(_hollow(change, task, users))
    remarks = stand_ins(change.grammar, change.old, change.new, users) if change.old else []
    return [f"the body of `{body.name[-1]}`{where}" for body in hollow] + [
        f"line {remark.line}{where}: {one_line(remark.text, 80)}"
        for remark in remarks
        if not any(remark.line in body.lines for body in hollow)
    ]


def _hollow(change: Change, task: str, users: str) -> Iterator[Body]:
    grammar, new = change.grammar, change.new or ""
    if grammar is None:
        return
    for body in bodies(grammar, new):
        if not body.is_placeholder:
            continue
        before = _counterparts(body, bodies(grammar, change.old))
        had = before + _counterparts(body, bodies(grammar, users))
        is_named = wishes.is_named(body.name[-1], task) and not body.is_constructor
        is_wanted = wishes.asks_for_stubs(task) and (not before or body.name[-1] in task)
        if is_wanted or not all(one.is_real for one in had):
            continue
        # A base class may leave a method to its subclasses.
        namesakes = (one for one in bodies(grammar, new) if one.name[-1] == body.name[-1])
        is_owed = is_named and not any(one.is_real for one in namesakes)
        if before or is_owed or _points_back(grammar, new, body):
            yield body


def _counterparts(body: Body, others: tuple[Body, ...]) -> list[Body]:
    namesakes = [one for one in others if one.name == body.name]
    same = [one for one in namesakes if one.signature == body.signature]
    return same or ([] if body.is_constructor else namesakes)


def _points_back(grammar: str, text: str, body: Body) -> bool:
    """Whether a new function's comment says that its code is as it was somewhere else."""
    return any(
        wording_of(text[span.start : span.stop]) >= Wording.DECISIVE
        for span in literals(grammar, text).comments
        if text.count("\n", 0, span.start) + 1 in body.lines
    )
