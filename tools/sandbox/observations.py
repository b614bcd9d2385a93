"""Output cut down to what a critic needs, and the same from one run to the next."""

import re

from indict.schema.text import shorten
from indict.tools.sandbox.toolchain import HARNESS

OUTPUT_LIMIT = 4000
DETAIL_LIMIT = 1500

_NOISE = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        # Sanitizers: the memory map, process ids, addresses and the C library's frames.
        (r"^Shadow bytes around[\s\S]*", ""),
        (r"^(={20,}|AddressSanitizer:DEADLYSIGNAL|==\d+==ABORTING)\n", ""),
        (
            r"^(HINT: this may| +\(longjmp and) .*\n",
            "",
        ),
        (r"^==\d+== ?", ""),
        (r" (at )?\(?pc 0x\w+ bp 0x\w+ sp 0x\w+( T\d+\))?", ""),
        (r"^ +#\d+ 0x\w+ +(in (__libc_start|_start)\w*|\(/).*\n", ""),
        (r"^( +#\d+) 0x\w+ in ", r"\1 "),
        (r"\b0x(?!0{8})[0-9a-f]{12}\b", "0x..."),
        (r"(\.\./)+src/libsanitizer/\S+", ""),
        (r"(\S*/)?cc\w{6}\.o\b", "object file"),
        # Frames of runtimes and of our harness.
        (
            r"^[ \t]+at .*(\(node:|node:internal/|/jdk\.internal|System\.Reflection\.).*\n",
            "",
        ),
        (r"^\s+at java\.base/java\.lang\.reflect.*\n", ""),
        (r"^ +at (System\.RuntimeMethodHandle\.|InvokeStub_).*\n", ""),
        (r"^ +at System\.(Runtime\.CompilerServices|Threading)\.\S+\(.*\)\n", ""),
        (r"^--- End of stack trace from previous location ---\n", ""),
        (rf"^\s*(at |#\d+ ).*({HARNESS}/|IndictHarness).*\n", ""),
        (r'^  File "(<frozen (runpy|importlib).*>|<string>)", line.*\n', ""),
        (r" ?(<0x\w+ \+ 0x\w+>|\[0x\w{5}\])( in <\w{32}>:0)?", ""),
        (r"^(Node\.js v\d.*|note: run with `RUST_BACKTRACE.*)\n?", ""),
        (r"^(thread '.*') \(\d+\)", r"\1"),
        (
            r"^(running \d+ tests?|test result: .*|failures:(\n {4}.*)*|indict_\S+ --- FAILED)\n+",
            "",
        ),
        (r"^( *--- FAIL: TestIndictHarness.*|FAIL|\.( \d+/\d+)?)\n", ""),
        (r"^.*(indict_harness_test\.go|TestIndictHarness|/src/testing/|testing\.tRunner).*\n", ""),
        (r"indict_tests::|(?<![\w./'\"])\./(?=\w)", ""),
        (r"(?<=[\s(\"'])/\S*/(site-packages|dist-packages|lib/python3\.\d+)/(site-packages/)?", ""),
    )
]


def relative(text: str, folder: str) -> str:
    """`text` without the sandbox folder's path."""
    for prefix in (f"file://{folder}/", f"{folder}/"):
        text = text.replace(prefix, "")
    return text.replace(folder, ".")


def tidy(errors: str, limit: int = OUTPUT_LIMIT) -> str:
    # Long lines are cut first: they say little, and they make the patterns slow.
    text = "".join(
        line if len(line) <= 1000 else f"{line[:600]} ... {line[-300:]}"
        for line in errors.splitlines(keepends=True)
    )
    text += "\n"
    for pattern, replacement in _NOISE:
        text = pattern.sub(replacement, text)
    return shorten(text.strip("\n"), limit)


def with_assertion(detail: str, tests: str) -> str:
    """`detail` with the assertion that failed, where the runtime gives only its line's number."""
    found = re.search(
        r"Assertion(?:Error| failed\.).*\n\s+at .*\.(?:java|cs):(?:line )?(\d+)", detail
    )
    lines = tests.split("\n")[int(found[1]) - 1 :] if found else []
    if lines and "assert" in lines[0].lower():
        return f"{lines[0].strip()[:300]}\n{detail}"
    return detail


def first_errors(errors: str, limit: int = DETAIL_LIMIT) -> str:
    """The start of a compiler's output, since later errors mostly follow from the first."""
    text = tidy(errors, len(errors)).strip()
    if len(text) <= limit:
        return text
    return text[:limit].rsplit("\n", 1)[0] + "\n[... more errors left out ...]"
