"""The cause of a failure in C, C++, Go and Rust, from what the test's process printed."""

import re

from indict.schema.evidence import Cause
from indict.tools.sandbox.causes import EXIT
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.causes.statements import disputes_the_error, text_at

_EXITED = re.compile(rf"{EXIT}(?: at (.+):(\d+))?")
_PLACE = re.compile(r"([^\s'(:]+):\d+")
_C_CAP = re.compile(
    r"hard rss limit|Sanitizer: (out.of.memory|allocator is out)|of 'std::bad_alloc"
)
_C_REPORT = re.compile(r"ERROR: AddressSanitizer[\s\S]*|^\S+(?=: runtime error: )", re.MULTILINE)
_C_ASSERT = re.compile(r"program: (\S+):(\d+): .*Assertion [`'].* failed\.")
_GO_FATAL = re.compile(r"^fatal error: (stack overflow|concurrent map)|^WARNING: DATA RACE", re.M)
_GO_FRAME = re.compile(r"^\s+(\S+\.go):(\d+)(?: \+0x.*)?$", re.MULTILINE)
_GO_MESSAGE = re.compile(r"^ +(\S+\.go):(\d+):(.*)", re.MULTILINE)
_GO_FAILS = re.compile(r"\.(Error|Fatal)f?\(|\b(assert|require)\.")
_GO_PASSES_ON = re.compile(r"\b(must\w*|\w*(No|Equal|check)Err\w*|Error(Is|As|Contains))\(")
# An abort may be a way to refuse. These words before one come from the allocator, or from Rust.
_CORRUPTED = re.compile(
    r"\b(free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): |double free or corruption"
    r"|corrupted (size|double-linked)|unsafe precondition\(s\) violated|Fatal glibc error: malloc"
)
_RUST_PANIC = re.compile(r"panicked at (?:'[\s\S]*?', )?(\S+?):(\d+):(\d+):?\n?(.*)")


def _judged(language: str, files: Files, path: str, line: int, *, absent: bool = False) -> Cause:
    """With `absent`, the failure showed that there was no error for the test to dispute."""
    code = files.test(path)
    is_own = code and (absent or not disputes_the_error(language, code, line))
    return "assertion" if is_own else "error"


def _exit_cause(language: str, files: Files, found: re.Match[str]) -> Cause:
    return _judged(language, files, found[1], int(found[2])) if found[1] else "assertion"


def _crash_cause(files: Files, report: str) -> Cause:
    """A report that names the test's code, and none under test, is the test's own slip."""
    named = {files.test(path) is None for path in _PLACE.findall(report) if path in files}
    return "error" if named == {False} else "crash"


def c_cause(language: str, files: Files, output: str) -> Cause | None:
    if found := _EXITED.fullmatch(output):
        return _exit_cause(language, files, found)
    if _C_CAP.search(output):
        return "cap"
    if found := _C_REPORT.search(output):
        # UBSan names one place. In a system header, it does not tell who called.
        is_placed = "Sanitizer" in found[0] or found[0].partition(":")[0] in files
        return _crash_cause(files, found[0]) if is_placed else "error"
    if found := _C_ASSERT.search(output):
        return _judged(language, files, found[1], int(found[2]))
    return None


def go_cause(files: Files, output: str, package: str = "") -> Cause | None:
    if found := _EXITED.fullmatch(output):
        return _exit_cause("go", files, found)
    if re.search(r"^(panic: test timed out|fatal error: .*out of memory)", output, re.MULTILINE):
        return "cap"
    if found := _GO_FATAL.search(output):
        return _crash_cause(files, output[found.start() :])
    before, *panic = re.split(r"(?m)^(?:panic|fatal error): ", output, maxsplit=1)
    has_failed = "--- FAIL" in before and not panic
    causes = set()
    for name, line, message in _GO_MESSAGE.findall(before):
        path = files.nearest(f"{package}/{name}")
        text = text_at("go", files.test(path) or "", int(line))
        # A line that only logs looks the same, and so does a call of a helper that logs.
        if _GO_FAILS.search(text) or (has_failed and not re.search(r"\.(Log|Skip)", text)):
            cause = _judged("go", files, path, int(line), absent=_shows_nil(text, message))
            causes.add("error" if _GO_PASSES_ON.search(text) else cause)
    if "assertion" in causes or (has_failed and not causes):
        return "assertion"
    if not panic:
        return "error" if causes else None
    places = [
        p for p in _GO_FRAME.findall(panic[0]) if not re.search("/src/(runtime|testing)/", p[0])
    ]
    path, line = places[0] if places else ("", "0")
    is_meant = "panic(" in text_at("go", files.test(path) or "", int(line))
    if is_meant and not panic[0].startswith(("runtime error", "interface conversion")):
        return _judged("go", files, path, int(line))
    return "error"


def _shows_nil(statement: str, message: str) -> bool:
    """Whether a message shows that `err` was nil, since that is the only value that it prints."""
    return "<nil>" in message and bool(re.search(r"'', err(, (\w+\.)?Err\w+)?\)", statement))


def rust_cause(files: Files, output: str) -> Cause | None:
    if found := _EXITED.fullmatch(output):
        return _exit_cause("rust", files, found)
    if re.search(r"^memory allocation of \d+ bytes failed", output, re.MULTILINE):
        return "cap"
    if re.search(r"has overflowed its stack|\(signal: \d+, SIG(SEGV|BUS|FPE|ILL)", output):
        return "crash"
    if _CORRUPTED.search(output):
        return "crash"
    if "note: test did not panic as expected" in output:
        return "assertion"
    panics = list(_RUST_PANIC.finditer(output))
    if not panics:
        return None
    # The earlier panics were caught.
    path, line, column, message = panics[-1].groups()
    code, after = files.test(path), output[panics[-1].start() :]
    other_error = r"^Error: |left: `?Err\(.*\n *right: `?Err\("
    if (
        not code
        or "did not contain expected string" in output
        or re.search(other_error, after, re.M)
    ):
        return "error"
    text = "".join(code.split("\n")[int(line) - 1 : int(line)])[int(column) - 1 :]
    if re.match(r"(unwrap|expect)_err\b", text):
        return "assertion"
    macros = "|".join([r"assert\w*|panic|unreachable", *re.findall(r"macro_rules! *(\w+)", code)])
    if not re.match(rf"(std::)?({macros})!", text) or message.startswith("called `"):
        return "error"
    return _judged("rust", files, path, int(line), absent=bool(re.search(r"left: `?Ok\(", after)))
