"""libFuzzer's files and options, which atheris shares.

Every engine leaves what libFuzzer does: `suspect`, the folder `corpus`, and a `log`.
"""

import math
import re

from indict.tools.probes.driver import FOLDER, STALL_SECONDS, Driver
from indict.tools.probes.engine import Found, Search
from indict.tools.probes.mutator import LONGEST

_MOST_KEPT = 100
_COUNT = re.compile(rb"(?:^#|executed_units: |execs: )(\d+)", re.MULTILINE)


def files_for(search: Search) -> dict[str, bytes]:
    words = ("".join(f"\\x{byte:02x}" for byte in word) for word in search.dictionary)
    # libFuzzer refuses a word of more than 64 bytes.
    dictionary = "".join(f'"{word}"\n' for word in words if 0 < len(word) <= 4 * 64)
    corpus = {f"corpus/seed-{index}": data for index, data in enumerate(search.corpus)}
    return {**corpus, "dictionary": dictionary.encode()}


def options_for(driver: Driver, search: Search) -> list[str]:
    return [
        # The seed 0 would ask for a random one, and libFuzzer runs into the second after its limit.
        f"-seed={search.seed % (2**31 - 1) + 1}",
        f"-max_total_time={max(1, math.floor(search.seconds) - 1)}",
        f"-timeout={STALL_SECONDS:.0f}",
        f"-max_len={LONGEST}",
        f"-dict={driver.folder}/dictionary",
        f"-exact_artifact_path={driver.folder}/suspect",
        *("-rss_limit_mb=900", "-use_value_profile=1", "-detect_leaks=0", "-reload=0"),
        *("-print_final_stats=1", "-verbosity=0", "-close_fd_mask=3"),
        f"{driver.folder}/corpus",
    ]


async def collect(driver: Driver, corpus: str = "corpus") -> Found:
    sizes = await driver.box.sizes(f"{FOLDER}/{corpus}", 5000)
    names = sorted((name for name in sizes if "seed-" not in name), key=lambda n: (sizes[n], n))
    step = math.ceil(len(names) / _MOST_KEPT) or 1
    kept = [await driver.read(f"{corpus}/{name}") or b"" for name in names[::step]]
    counts = _COUNT.findall(await driver.read("log", 4_000_000) or b"")
    return Found(max(map(int, counts), default=0), await driver.read("suspect"), kept)
