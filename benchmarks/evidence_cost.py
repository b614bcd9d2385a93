"""What measuring reach and strength adds to the sandbox's time, on clean Python tasks.

Each of the suite's Python tasks is solved at the first try, against a scripted endpoint. The time
is that of the executor and finalize nodes. To compare, run this file with the Python of another
checkout.

    ./dev python benchmarks/evidence_cost.py
"""

import os
import statistics
import sys
import time
from pathlib import Path

from indict.evals.suite import load_suite
from indict.graph import build_graph

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.endpoint import Endpoint, block, critique


def seconds(endpoint: Endpoint, row: dict[str, str], has_tests: bool) -> float:
    def checks(kind: str) -> list[dict[str, str]]:
        return [] if has_tests else [{"name": kind, "code": row[f"{kind}_tests"]}]

    endpoint.script(
        actor=block(row["secure"]),
        safety=critique(checks=checks("security")),
        helpfulness=critique(checks=checks("functional")),
    )
    given = {"task": row["task"], "tests": row["functional_tests"] if has_tests else None}
    spent, last = 0.0, time.perf_counter()
    for update in build_graph().stream(given, stream_mode="updates"):
        now = time.perf_counter()
        spent += now - last if update.keys() & {"executor", "finalize"} else 0
        last = now
    if (status := update["finalize"]["status"]) != "verified":
        print(f"{row['id']} is {status}: {update['finalize']['reasons']}")
    return spent


def main() -> None:
    rows = [row for row in load_suite() if row["language"] == "python"]
    with Endpoint() as endpoint:
        os.environ.update(endpoint.variables, INDICT_SEARCH="none")
        for title, has_tests in (("The user's tests", True), ("The critics' checks", False)):
            mean = statistics.mean(seconds(endpoint, row, has_tests) for row in rows)
            print(f"{title}: {mean:.2f} s a task", flush=True)


if __name__ == "__main__":
    main()
