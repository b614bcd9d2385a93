"""The cause of a failure in JavaScript, Java, C# and PHP, from its exception's stack trace.

Our harnesses tell of a test's own `exit` in the same form, as an exception named `exit`.
"""

import re
from collections.abc import Sequence

from indict.schema.evidence import Cause
from indict.schema.languages import language_of_path
from indict.tools.sandbox.causes import EXIT
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.causes.statements import disputes_the_error, text_at
from indict.tools.sandbox.toolchain import HARNESS

Frame = tuple[str, int]

_JS_FRAME = re.compile(
    r"^ +at (?:.*? \(|async )?(?:file://)?([^()\n]+?):(\d+):\d+\)?(?: \{)?$", re.M
)
_JS_PROXY = re.compile(
    rf"^node:(internal/)?assert|^{HARNESS}/|node_modules/(chai[\w-]*|expect|tape|should|sinon"
    r"|assert|@vitest/expect|@jest/expect[\w-]*|call-bind[\w-]*)/"
)
_JS_CAP = re.compile(
    r"\A(\w*Error: )?(thrown: \")?(Exceeded timeout of|[Tt]est timed out (in|after)"
    r"|Timeout of \d+ms"
    r"|.* timed out after \d+ms\n(.*\n)? +at Test\.assert|Array buffer allocation failed"
    r"|Script execution timed out after)"
    r"|^FATAL ERROR: .*heap out of memory",
    re.MULTILINE,
)
_JS_EXPECTS_ERROR = re.compile(
    r"\.(throws?|rejects|rejectedWith|toThrow\w*|doesNot(Throw|Reject)|ifError)\b|\bt\.error\("
    r"|\b(throws|rejects)\("
)
_JS_NO_ERROR = re.compile(
    r"Missing expected (exception|rejection)|function did not throw|didn't throw"
    r"|but it didn't|instead of reject"
    r"|^\w*Error: expected .* to throw (?!.* but ).*$|but it was fulfilled|^actual: undefined$",
    re.MULTILINE,
)
_JAVA_FRAME = re.compile(r"^\s+at (?:\S*/)?([\w.$]+)\.[^.(]+\(([^:)]*):?(\d*)\)", re.MULTILINE)
_JAVA_PROXY = re.compile(
    r"^(org/(junit|opentest4j|hamcrest|assertj|mockito)|junit|com/google/common/truth)/"
    r"|(^|/)IndictHarness\.java"
)
_JAVA_CAP = re.compile(r"OutOfMemoryError|TestTimedOutException|\S+: .*timed out after \d+ m?\w+$")
_JAVA_OTHER_ERROR = re.compile(r"(?i)unexpected exception")
_JAVA_EXPECTS_ERROR = re.compile(r"assertThat\w*(Thrown|Exception|Code)")
_JAVA_NO_ERROR = re.compile(r"\S+ (Expected exception: |Expected test to throw)")
# .NET cannot catch this. It prints the frames, and aborts.
DOTNET_OVERFLOW = r"Stack overflow\.\n(Repeat\w* \d+ times:| +at )"
_DOTNET_FRAME = re.compile(r"^ *(?:\d+\) +)?at (.*?)(?: in (.+):line (\d+))? *$", re.MULTILINE)
_DOTNET_PROXY = re.compile(
    r"Xunit\.|NUnit\.|Microsoft\.VisualStudio\.Test|(Fluent|Awesome)Assertions\.|Shouldly\.|Moq\."
    r"|NSubstitute\."
)
# The frameworks put the class of an exception before its message, unless it is their assertion.
_DOTNET_THROWN = re.compile(
    r"\A(?:Test method \S+ threw exception: *\n)?(?:\w+[.+])+([A-Z]\w*) ?: "
)
_DOTNET_ASSERTS = re.compile(r"\w*Assert\w*Exception|XunitException|MockException|Received\w+")
_DOTNET_CAP = re.compile(
    r"\A(System\.OutOfMemoryException|Test execution timed out after|Test exceeded \w+ value"
    r"|Test '.*' (exceeded execution timeout|timed out after))"
)
_DOTNET_EXPECTS_ERROR = re.compile(r"\b(Not|DoesNot|Should)?Throws?\w*\b|Assert\.Catch|Exception>")
_DOTNET_NO_ERROR = re.compile(r"(?i)no exception (was )?thrown|But was: +null\b|but did not$")
_ASSERTS = re.compile(rf"Assertion\w*|Comparison\w*|MultipleFailuresError|{EXIT}")


def _judged(language: str, kind: str, frames: Sequence[Frame], files: Files) -> Cause:
    """`assertion` if the innermost frame is the test's, and asserts or makes the exception."""
    code = files.test(frames[0][0]) if frames else None
    if code is None:
        return "error"
    is_made = re.search(rf"\b{re.escape(kind)}\s*[(;]", text_at(language, code, frames[0][1]))
    if not (_ASSERTS.fullmatch(kind) or (kind and is_made)) or kind.startswith("NotImplemented"):
        return "error"
    for depth, (path, line) in enumerate(frames):
        code = files.test(path)
        if code and disputes_the_error(language, code, line, is_caller=depth > 0):
            return "error"
    return "assertion"


def _without(proxy: re.Pattern[str], frames: Sequence[Frame]) -> Sequence[Frame]:
    """`frames` from the first that is not an assertion library's."""
    first = next((i for i, (path, _) in enumerate(frames) if not proxy.search(path)), len(frames))
    return frames[first:]


def _kind(trace: str) -> str:
    found = re.match(r"\s*(?:[\w$]+[.\\$+])*(\w+)", trace)
    return found[1] if found else ""


def _script_language(path: str) -> str:
    return "typescript" if language_of_path(path) == "typescript" else "javascript"


def javascript_cause(files: Files, trace: str) -> Cause | None:
    if _JS_CAP.search(trace):
        return "cap"
    every = [(path, int(line)) for path, line in _JS_FRAME.findall(trace)]
    frames = _without(_JS_PROXY, every)
    if not every:
        return None
    header = re.search(rf"^(\w*(?:Error|Exception)|{EXIT})\b", trace, re.MULTILINE)
    kind = header[1] if header else "Error"
    own = [
        text_at(_script_language(path), code, n) for path, n in frames if (code := files.test(path))
    ]
    if "Matcher error" in trace or "Invalid Chai property" in trace:
        return "error"
    if own and _JS_EXPECTS_ERROR.search(own[0]) and _JS_NO_ERROR.search(trace):
        return "assertion" if files.test(frames[0][0]) else "error"
    if any(map(_JS_EXPECTS_ERROR.search, own[:1] if kind == EXIT else own)):
        return "error"
    # Jest and tape assert with a plain Error, which the language itself never throws.
    is_plain = kind == "Error" and own and re.search(r"expect|assert|\bnew |^t\w*\.", own[0])
    is_tapes = kind == "Error" and "/tape/" in every[0][0]
    language = _script_language(frames[0][0] if frames else "")
    return _judged(language, "Assertion" if is_plain or is_tapes else kind, frames, files)


def java_cause(files: Files, trace: str) -> Cause | None:
    outer, *inner = re.split(r"(?m)^Caused by: ", trace.strip())
    head = outer.partition("\n")[0]
    if _JAVA_CAP.search(head):
        return "cap"
    if _JAVA_NO_ERROR.match(head):
        return "assertion"
    if _JAVA_OTHER_ERROR.search(head):
        return "error"
    # An executor, or the code under test, may wrap an assertion that failed in a callback.
    for part in (outer, *(one for one in inner if _ASSERTS.fullmatch(_kind(one)))):
        every = [
            ("/".join([*owner.split(".")[:-1], file]), int(line or 0))
            for owner, file, line in _JAVA_FRAME.findall(part)
        ]
        frames = _without(_JAVA_PROXY, every)
        is_mocks = part.startswith("org.mockito.exceptions.verification")
        frames = [(files.nearest(path), line) for path, line in frames]
        code = files.test(frames[0][0]) if frames else None
        if code and _JAVA_EXPECTS_ERROR.search(text_at("java", code, frames[0][1])):
            return "assertion" if "Expecting code to raise a throwable" in part else "error"
        if _judged("java", "Assertion" if is_mocks else _kind(part), frames, files) == "assertion":
            return "assertion"
    return "error" if _JAVA_FRAME.search(trace) else None


def csharp_cause(files: Files, trace: str) -> Cause | None:
    if _kind(trace) == "OutOfMemoryException":
        return "cap"
    if re.search(DOTNET_OVERFLOW, trace):
        return "crash"
    if trace.strip() == EXIT:
        return "assertion"
    places = re.findall(r"^ *at .*?(?: in (.+):(?:line )?(\d+))? *$", trace, re.MULTILINE)
    frames = [(path, int(line or 0)) for path, line in places]
    if not frames:
        return None
    # A runtime's line for a throw is not exact, so the harness itself names those of the test.
    if _kind(trace) not in ("Assertion", EXIT):
        return "error"
    return _judged("csharp", "Assertion", _without(re.compile(f"^{HARNESS}/"), frames), files)


def dotnet_test_cause(files: Files, message: str, trace: str) -> Cause:
    """From a failure as `dotnet test` reports it."""
    if _DOTNET_CAP.search(message):
        return "cap"
    thrown = _DOTNET_THROWN.match(message)
    kind = thrown[1] if thrown and not _DOTNET_ASSERTS.fullmatch(thrown[1]) else "Assertion"
    frames = [
        (path, int(line or 0))
        for method, path, line in _DOTNET_FRAME.findall(trace)
        if files.test(path) or not _DOTNET_PROXY.match(method)
    ]
    statements = [text_at("csharp", code, n) for path, n in frames if (code := files.test(path))]
    if kind == "Assertion" and any(map(_DOTNET_EXPECTS_ERROR.search, statements)):
        is_own = files.test(frames[0][0]) and _DOTNET_NO_ERROR.search(message.strip())
        return "assertion" if is_own else "error"
    # `Assert.Null(Record.Exception(...))` fails on any exception, and shows it.
    if kind == "Assertion" and re.search(r"(?m)^ *(Actual|But was): +<?[\w.]+Exception\b", message):
        return "error"
    return _judged("csharp", kind, frames, files)


def php_cause(files: Files, trace: str) -> Cause | None:
    if re.search(r"Fatal error: +(Allowed memory size of|Maximum execution time)", trace):
        return "cap"
    frames = [(path, int(n)) for path, n in re.findall(r"^  at (.+):(\d+)$", trace, re.MULTILINE)]
    if not frames:
        return None
    # A test's error handler turns any warning into an ErrorException.
    kind = _kind(trace)
    return "error" if kind == "ErrorException" else _judged("php", kind, frames, files)
