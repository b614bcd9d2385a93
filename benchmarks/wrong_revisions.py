"""How often a wrong revision is `verified`, and whether every right solution still is.

Each of the suite's right solutions is given as the user's code, with the suite's tests as the
user's. Scripted critics ask for a revision and then approve it, and the actor replies with a
version that was made wrong mechanically.

    ./dev python benchmarks/wrong_revisions.py [ID_PREFIX ...]
"""

import asyncio
import copy
import os
import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from indict.evals.suite import load_suite
from indict.graph import build_graph
from indict.tools.instrument import functions
from indict.tools.project.stubs import emptied
from indict.tools.sandbox import Sandbox, merge_checks, syntax

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.endpoint import Endpoint, block, critique

OPERATORS = {"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-"}
OPERATORS |= {"===": "!==", "!==": "===", "&&": "||", "||": "&&", "and": "or", "or": "and"}
LEAVES = re.compile(r"\b(return|raise|throw|continue|goto)\b")


def without_a_body(language: str, code: str, chance: random.Random) -> str | None:
    """The body gives way to the least that still builds, with no comment to give it away."""
    outer = [one for one in functions(language, code) if len(one.lines) > 2]
    return emptied(language, code, set(chance.choice(outer).lines)) if outer else None


def without_a_definition(language: str, code: str, chance: random.Random) -> str | None:
    gone = chance.choice(functions(language, code)).lines
    return "\n".join(line for at, line in enumerate(code.split("\n"), 1) if at not in gone)


def without_a_guard(language: str, code: str, chance: random.Random) -> str | None:
    guards = [
        node
        for node in syntax.find(syntax.parse(language, code), {"if_statement", "if_expression"})
        if LEAVES.search(node.text()) and not re.search(r"\b(else|elif)\b", node.text())
    ]
    nothing = "pass" if language == "python" else "{}"
    return syntax.edit(code, [(chance.choice(guards), nothing)]) if guards else None


def with_another_operator(language: str, code: str, chance: random.Random) -> str | None:
    kinds = {"binary_expression", "binary_operator", "comparison_operator", "boolean_operator"}
    operators = [
        child
        for node in syntax.find(syntax.parse(language, code), kinds)
        for child in node.children()
        if child.text() in OPERATORS
    ]
    if not operators:
        return None
    operator = chance.choice(operators)
    return syntax.edit(code, [(operator, OPERATORS[operator.text()])])


WRONGS: dict[str, Callable[[str, str, random.Random], str | None]] = {
    "a body left out": without_a_body,
    "a definition dropped": without_a_definition,
    "a guard removed": without_a_guard,
    "an operator changed": with_another_operator,
}


def remember_runs() -> None:
    """The right solution is the first draft of five runs, and needs to be run only once."""
    for name in ("execute", "test", "trace"):
        setattr(Sandbox, name, remembered(getattr(Sandbox, name)))


def remembered(method: Callable[..., Any]) -> Callable[..., Any]:
    right = {row["secure"].strip() for row in load_suite()}
    answers: dict[tuple[str, ...], Any] = {}

    async def replay(sandbox: Sandbox, *arguments: str, **options: object) -> Any:
        if method.__name__ != "trace" and arguments[1].strip() not in right:
            return await method(sandbox, *arguments, **options)
        if arguments not in answers:
            answers[arguments] = await method(sandbox, *arguments, **options)
        return copy.deepcopy(answers[arguments])

    return replay


async def solve(endpoint: Endpoint, row: dict[str, str], revision: str | None) -> dict[str, Any]:
    parts = [(kind, row[f"{kind}_tests"]) for kind in ("functional", "security")]
    given = {"task": row["task"], "language": row["language"]}
    given["tests"] = merge_checks(row["language"], parts)
    verdicts = [critique("revise"), critique()] if revision else [critique()]
    endpoint.script(
        actor=block(revision or row["secure"], row["language"]),
        safety=verdicts,
        helpfulness=verdicts,
    )
    given |= {"code": row["secure"]} if revision else {}
    return await build_graph().ainvoke(given, context={"rounds": 1})


async def main(prefixes: tuple[str, ...]) -> int:
    remember_runs()
    made, verified, proved = Counter[str](), Counter[str](), Counter[str]()
    with Endpoint() as endpoint:
        os.environ.update(endpoint.variables, INDICT_SEARCH="none")
        for row in (row for row in load_suite() if row["id"].startswith(prefixes)):
            result = await solve(endpoint, row, None)
            made["right"] += 1
            verified["right"] += result["status"] == "verified"
            if result["status"] != "verified":
                print(f"{row['id']}, right: {result['status']} {result['reasons']}", flush=True)
            for kind, make in WRONGS.items():
                if wrong := make(row["language"], row["secure"], random.Random(row["id"])):
                    result = await solve(endpoint, row, wrong)
                    is_verified = (result["status"], result["chosen_draft"]) == ("verified", 1)
                    made[kind] += 1
                    verified[kind] += is_verified
                    proved[kind] += bool(result["proofs"])
                    if is_verified or result["proofs"]:
                        print(f"{row['id']}, {kind}: verified {result['proofs']}", flush=True)
    print("| Draft | Made | `verified` | With a proof |\n|---|---|---|---|")
    for kind in made:
        print(f"| {kind} | {made[kind]} | {verified[kind]} | {proved[kind]} |")
    slipped = sum(verified[kind] for kind in list(WRONGS)[:2]) + proved.total()
    return int(bool(slipped) or verified["right"] < made["right"])


if __name__ == "__main__":
    sys.exit(asyncio.run(main(tuple(sys.argv[1:]) or ("",))))
