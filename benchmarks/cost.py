"""What a run costs, against a scripted loopback endpoint: calls, prompt size, caching and time.

Usage: ./dev python benchmarks/cost.py [LOCAL_MODEL]

With a model, the one-fix prompts are also sent to it, to see how much of them it has cached.
"""

import asyncio
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import chain, count, repeat
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest.mock import patch

from langchain_core.messages import convert_to_messages

from indict.graph import build_graph
from indict.models.source import Ask, ModelConfig, ModelSource
from indict.tools.sandbox import Sandbox

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.endpoint import MODELS, Call, Endpoint, block, critique

TASK = ("Write a Python function total(prices) that adds up the prices of an order. " * 7)[:500]
TESTS = "from solution import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
SENTENCE = "the function adds each price once and keeps its stated signature intact"
REPEATS = 3
ONE_FIX = "one fix that only the run shows"


def draft(number: int, is_right: bool) -> str:
    """Thirty lines. Drafts differ on their second line, so that little of them can be cached."""
    steps = [f"    subtotal_{n + 1} = subtotal_{n} + 0  # step {n}" for n in range(27)]
    first = f"    subtotal_0 = sum(prices) + {0 if is_right else number + 1}"
    return block("\n".join(["def total(prices):", first, *steps, "    return subtotal_27"]))


def words(many: int, reply: Callable[[str], str]) -> Callable[[Call], str]:
    """Replies of `many` words, no two alike."""
    numbers = count()
    sentence = SENTENCE.split()
    return lambda _: reply(" ".join([f"Point{next(numbers)}", *(sentence * 20)[: many - 1]]))


def script(endpoint: Endpoint, wrong_drafts: int, flaw: str = "") -> None:
    """The first draft's `flaw` is "syntax", or "seen" by a critic. Else a test finds it."""
    numbers, verdicts = count(), chain(["revise"] * (flaw == "seen"), repeat("approve"))

    def actor(_: Call) -> str:
        text = draft(number := next(numbers), number >= wrong_drafts)
        return text.replace("):", ")", 1) if flaw == "syntax" and not number else text

    endpoint.calls.clear()
    endpoint.script(
        actor=actor,
        safety=words(100, lambda text: critique(next(verdicts), text)),
        helpfulness=words(100, lambda text: critique("approve", text)),
        summarizer=words(150, str),
    )


def shared_start(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071


def repeated_share(prompts: list[str]) -> float:
    """How much of the prompts repeats the start of an earlier one."""
    repeated = sum(
        max((shared_start(prompt, old) for old in prompts[:index]), default=0)
        for index, prompt in enumerate(prompts)
    )
    return repeated / sum(map(len, prompts))


def remembered(method: Callable[..., Any]) -> Callable[..., Any]:
    """The real sandbox's answers, given again at once, so that its time is left out."""
    answers: dict[tuple[object, ...], Any] = {}

    async def replay(sandbox: Sandbox, *arguments: object, **options: object) -> Any:
        if arguments not in answers:
            answers[arguments] = await method(sandbox, *arguments, **options)
        return answers[arguments]

    return replay


async def cases() -> list[Call]:
    """Prints the table, and returns the calls of the one-fix case."""
    one_fix: list[Call] = []
    print(f"{'case':<42}status        calls  characters  repeated  own ms")
    lean = {"preset": "lean"}
    table: list[tuple[str, int, str, dict[str, Any]]] = [
        ("clean", 0, "", {}),
        ("does not parse", 1, "syntax", {}),
        ("one fix that a critic asks for", 1, "seen", {}),
        (ONE_FIX, 1, "", {}),
        ("never converges", 1000, "", {}),
        ("never converges, 30 rounds", 1000, "", {"rounds": 30}),
        ("lean, clean", 0, "", lean),
        ("lean, one fix that a critic asks for", 1, "seen", lean),
        (f"lean, {ONE_FIX}", 1, "", lean),
        ("paper", 1, "", {"preset": "paper"}),
    ]
    with (
        Endpoint() as endpoint,
        patch.object(Sandbox, "execute", remembered(Sandbox.execute)),
        patch.object(Sandbox, "test", remembered(Sandbox.test)),
        patch.object(Sandbox, "trace", remembered(Sandbox.trace)),
    ):
        graph = build_graph(base_url=endpoint.url)
        for name, wrong_drafts, flaw, settings in table:
            seconds = []
            for _ in range(REPEATS):
                script(endpoint, wrong_drafts, flaw)
                started = time.perf_counter()
                given = {"task": TASK, "tests": TESTS}
                result = await graph.ainvoke(given, context=MODELS | settings)
                seconds.append(time.perf_counter() - started)
            prompts = [call.prompt for call in endpoint.calls]
            one_fix = list(endpoint.calls) if name == ONE_FIX else one_fix
            print(
                f"{name:<42}{result['status']:<13}{len(prompts):>6}{sum(map(len, prompts)):>12,}"
                f"{repeated_share(prompts):>10.0%}{statistics.median(seconds) * 1000:>8.0f}"
            )
    return one_fix


async def cached_by(local_model: str, calls: list[Call]) -> None:
    models = ModelSource(ModelConfig(local_model=local_model))
    replies = [
        await models.ask(convert_to_messages(call.body["messages"]), Ask(max_tokens=1))
        for call in calls
    ]
    cached, sent = sum(r.cached_tokens for r in replies), sum(r.input_tokens for r in replies)
    print(f"one fix on {local_model}: {cached:,} of {sent:,} tokens cached ({cached / sent:.0%})")


def serve_slowly(pipe: Connection) -> None:
    with Endpoint() as endpoint:
        script(endpoint, 0)
        endpoint.delay = 1
        pipe.send(endpoint.url)
        pipe.recv()


async def concurrency(url: str) -> None:
    graph = build_graph(base_url=url, sandbox="none")

    async def seconds_for(runs: int) -> float:
        started = time.perf_counter()
        await asyncio.gather(*(graph.ainvoke({"task": TASK}, context=MODELS) for _ in range(runs)))
        return time.perf_counter() - started

    await seconds_for(1)
    one, hundred = await seconds_for(1), await seconds_for(100)
    print(f"at 1 s a call: one run {one:.2f} s, 100 at once {hundred:.2f} s ({hundred / one:.2f}x)")


def help_seconds() -> float:
    started = time.perf_counter()
    subprocess.run(["indict", "--help"], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    one_fix = asyncio.run(cases())
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve_slowly, args=(theirs,))
    server.start()
    try:
        asyncio.run(concurrency(ours.recv()))
    finally:
        ours.send(None)
        server.join()
    print(f"indict --help: {statistics.median(help_seconds() for _ in range(REPEATS)):.2f} s")
    for local_model in sys.argv[1:]:
        asyncio.run(cached_by(local_model, one_fix))


if __name__ == "__main__":
    main()
