"""How many flaws the built-in attacks prove, with critics who approve everything and check nothing.

Each flawed function in attack_cases.yml is given as the user's code, with its ordinary tests. The
actor replies with a right solution. The saved attack then runs on each half-fix and right solution,
and each right solution is also given as the user's code.

    ./dev python benchmarks/attacks.py [ID_PREFIX ...]
"""

import asyncio
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from indict.graph import build_graph
from indict.schema.environment import read_environment
from indict.tools.sandbox import Sandbox, merge_checks
from indict.tools.sandbox.backend import SandboxConfig

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.endpoint import Endpoint, block

CASES = Path(__file__).with_name("attack_cases.yml")
# Generous, so that a busy machine does not turn a right solution into a time-out.
TIMEOUT = 60


async def solve(endpoint: Endpoint, case: dict[str, Any], code: str) -> dict[str, Any]:
    endpoint.script(actor=block(case["right"][0]))
    given = {"task": "Fix any flaw.", "language": "python", "code": code, "tests": case["tests"]}
    return await build_graph().ainvoke(given, context={"timeout": TIMEOUT})


async def measure(endpoint: Endpoint, sandbox: Sandbox, case: dict[str, Any]) -> Counter[str]:
    result = await solve(endpoint, case, case["flawed"])
    attacks = {c["name"]: c["code"] for c in result["checks"] if c["origin"] == "attack"}
    proved = [proof["check"] for proof in result["proofs"] if proof["check"] in attacks]
    print(f"{case['id']}: {result['status']}, proved by {proved}", flush=True)
    counts = Counter(cases=1, proved=int(bool(proved)), half=len(case["half"]))
    saved = merge_checks("python", list(attacks.items()))

    async def ending(code: str) -> set[str]:
        results = await sandbox.test("python", code, saved, timeout=TIMEOUT) if attacks else []
        return {one.get("cause", one["outcome"]) for one in results}

    for code in case["half"]:
        counts["caught"] += "assertion" in await ending(code)
    for code in case["right"]:
        own = (await solve(endpoint, case, code))["drafts"][0]["checks"]
        is_clean = all(one["outcome"] == "passed" for one in own)
        counts.update(right=1, spared=int(is_clean and await ending(code) <= {"passed"}))
    return counts


async def main(prefixes: tuple[str, ...]) -> int:
    kinds: dict[str, Counter[str]] = {}
    with Endpoint() as endpoint:
        os.environ.update(endpoint.variables, INDICT_SEARCH="none")
        sandbox = Sandbox(SandboxConfig(**read_environment({}, os.environ).sandbox_fields))
        for case in yaml.safe_load(CASES.read_text()):
            if case["id"].startswith(prefixes):
                counts = await measure(endpoint, sandbox, case)
                kinds.setdefault(case["id"].partition("/")[0], Counter()).update(counts)
    total = kinds["All"] = sum(kinds.values(), Counter[str]())
    print("| Kind | Flaws proven | Half-fixes failed | Right solutions passed |\n|---|---|---|---|")
    for kind, n in kinds.items():
        pairs = (("proved", "cases"), ("caught", "half"), ("spared", "right"))
        print(f"| {kind} | {' | '.join(f'{n[part]} of {n[whole]}' for part, whole in pairs)} |")
    return int(total["proved"] < total["cases"] - 2 or total["spared"] < total["right"])


if __name__ == "__main__":
    sys.exit(asyncio.run(main(tuple(sys.argv[1:]) or ("",))))
