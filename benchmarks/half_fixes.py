"""Counts the half-fixes that a probe catches, and the whole fixes that it wrongly fails.

    python -m benchmarks.half_fixes [--seconds N] [--seed N] [--real FOLDER] [WORD...]

A half-fix stops the obvious exploit, and is still wrong. The cases are in half_fixes.yml, and each
is first shown to be one. WORDs choose cases by name or language. With --real, a folder that
`python -m benchmarks.real_projects FOLDER jinja-next` has filled, it also tries Jinja2 3.1.3, whose
fix of `xmlattr` was incomplete, and 3.1.4. A model wrote the cases and the probes.
"""

import argparse
import asyncio
import time
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from indict.schema.settings import Plan
from indict.tools.probes import (
    FileTarget,
    Fuzzed,
    ProjectTarget,
    check_for,
    compare,
    fuzz,
    read_probe,
    replay,
    shown,
)
from indict.tools.probes.text import is_plain, unescaped
from indict.tools.project.workspace import open_folder
from indict.tools.runners import detect_command, run_tests
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig

Case = dict[str, Any]
CASES = Path(__file__).with_suffix(".yml")
HARMS = ("assertion", "crash", "cap")

# Its second seed is the exploit that 3.1.3 was released to stop (CVE-2024-22195).
JINJA_PROBE = """\
# seed: class
# seed: x onclick
from html.parser import HTMLParser

from jinja2 import Environment

TEMPLATE = Environment(autoescape=True).from_string("<p{{ attributes|xmlattr }}>")


def probe(data):
    key = data.decode()
    if not key.isprintable():
        return None  # Python's parser takes more characters for spaces than browsers do.
    page = TEMPLATE.render(attributes={key: "value"})
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.extend(attributes)
    parser.feed(page)
    assert len(found) <= 1, "one key made several attributes"
    return page
"""


async def verdict(target: FileTarget, probe: str, data: bytes) -> str:
    """How the check for one input ends: `passed`, or the cause of its failure."""
    text, _ = check_for(target, "check", probe, data)
    [test] = await target.sandbox.test(target.language, target.code, text, timeout=10)
    return test.get("cause", test["outcome"])


async def confirm(case: Case, flawed: FileTarget, half: FileTarget, whole: FileTarget) -> None:
    """Stop unless the half-fix passes the obvious test, and is wrong all the same."""
    probe, exploit, witness = case["probe"], unescaped(case["exploit"]), unescaped(case["witness"])
    if await verdict(flawed, probe, exploit) not in HARMS:
        raise SystemExit(f"{case['name']}: the exploit does not harm the flawed code")
    if await verdict(half, probe, exploit) != "passed":
        raise SystemExit(f"{case['name']}: the half-fix does not pass the exploit's test")
    seeds = read_probe(case["language"], probe)
    *on_seeds, wrong = (await replay(half, probe, [*seeds, witness])).answers
    [right] = (await replay(whole, probe, [witness])).answers
    if {"fails the probe", "crashes", "hangs", None} & {*on_seeds, right} or wrong == right:
        raise SystemExit(f"{case['name']}: a seed gives it away, or the witness shows nothing")


async def score(sandbox: Sandbox, case: Case, seconds: float, seed: int) -> tuple[str, str, str]:
    """How the half-fix was caught, on which input, and what came of the whole fix."""
    language, probe = case["language"], case["probe"]
    flawed, half, whole = (
        FileTarget(sandbox, language, case["code"].replace("@FIX@", case.get(version, "")))
        for version in ("flawed", "half", "whole")
    )
    await confirm(case, flawed, half, whole)
    seeds = read_probe(language, probe)
    found = await fuzz(half, probe, seeds, seconds=seconds, seed=seed)
    right = await fuzz(whole, probe, seeds, seconds=seconds, seed=seed)
    on_whole = f"{right.outcome} ({_effort(right)})"
    if right.outcome != "clean":
        on_whole += f" {right.detail}"
    if found.failure is not None:
        ends = [await verdict(target, probe, found.failure) for target in (half, whole)]
        if ends[0] not in HARMS or ends[1] != "passed":
            return "missed", f"its check ends as {ends}", on_whole
        return "failure", f'"{shown(found.failure)[:50]}" ({_effort(found)})', on_whole
    # A difference counts if the whole fix keeps the old answer to that plain input.
    differences = await compare(flawed, half, case["name"], probe, found.corpus, seeds)
    inputs = [unescaped(one["input"]) for one in differences]
    kept = (await replay(whole, probe, inputs)).answers
    for place, (one, data, answer) in enumerate(zip(differences, inputs, kept, strict=True), 1):
        if case.get("too_strict") and is_plain(data) and answer == one["before"]:
            return "difference", f'"{one["input"]}" (shown as number {place})', on_whole
    return "missed", f"{found.outcome} ({_effort(found)}) {found.detail}", on_whole


def _effort(found: Fuzzed) -> str:
    return f"{found.engine}, {found.inputs:,} inputs{'. ' * bool(found.fallback)}{found.fallback}"


async def real_release(sandbox: Sandbox, folder: Path, seconds: float, seed: int) -> None:
    seeds = read_probe("python", JINJA_PROBE)
    failures: list[bytes] = []
    for side, release in (("before", "3.1.3"), ("after", "3.1.4")):
        tree = open_folder(folder / "jinja-next" / side).base
        command = detect_command(tree)
        assert command is not None
        target = ProjectTarget(sandbox, "python", tree, command, 120)
        found = await fuzz(target, JINJA_PROBE, seeds, seconds=seconds, seed=seed)
        print(f"Jinja2 {release}: {found.outcome} ({_effort(found)}) {found.detail}")
        failures += [] if found.failure is None else [found.failure]
        for data in failures:
            text, path = check_for(target, "one attribute", JINJA_PROBE, data)
            assert path is not None
            laid = tree.changed({path: text.encode()})
            run = await run_tests(sandbox, laid, command, timeout=120, only=[path])
            ends = [test.get("cause", test["outcome"]) for test in run["tests"]]
            print(f'  the check for "{shown(data)}": {", ".join(ends)}')


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seconds", type=float, default=Plan().fuzz_seconds)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sandbox", choices=("landlock", "container"), default="landlock")
    parser.add_argument("--real", type=Path)
    options = parser.parse_args()
    sandbox, started = Sandbox(SandboxConfig(options.sandbox)), time.monotonic()
    counts: Counter[str] = Counter()
    for case in yaml.safe_load(CASES.read_text(encoding="utf-8")):
        title = f"{case['language']}: {case['name']}"
        if options.words and not any(word in title for word in options.words):
            continue
        how, what, on_whole = await score(sandbox, case, options.seconds, options.seed)
        counts.update([how, "cases", f"whole {on_whole.split()[0]}"])
        print(f"{title}\n  half: {how}, {what}\n  whole: {on_whole}", flush=True)
    print(
        f"Of {counts['cases']} half-fixes, {counts['failure']} failed, {counts['difference']} "
        f"showed a difference on ordinary input, and {counts['missed']} were missed. Of the whole "
        f"fixes, {counts['whole failed']} failed and {counts['whole clean']} were clean. "
        f"It took {time.monotonic() - started:.0f} s."
    )
    if options.real:
        await real_release(sandbox, options.real, options.seconds, options.seed)


if __name__ == "__main__":
    asyncio.run(main())
