"""Whose fault a failure is: the code's, or that of a sandbox with no input and no network."""

import re
import signal

from indict.schema.evidence import Execution, Outcome, TestResult
from indict.schema.text import shorten
from indict.tools.sandbox.backend import NO_LOOPBACK, NO_SHARED_MEMORY, Completed
from indict.tools.sandbox.observations import OUTPUT_LIMIT, first_errors, tidy
from indict.tools.sandbox.toolchain import Source, Symptoms, Toolchain

NO_NETWORK = "It needs the network, which the sandbox does not have. Test it without a connection."
NO_POOLS = "It needs shared memory, which Landlock lacks on this system. Use --sandbox container."
MAY_WANT_INPUT = "It failed when run without the arguments or input that it reads."

_LISTENS = re.compile(
    r"\b(listen|ListenAndServe\w*|serve_forever|run_forever|start_server|run_app|createServer"
    r"|stream_socket_server|socket_listen|ServerSocket\w*|DatagramSocket|HttpServer|HTTPServer"
    r"|TCPServer|HttpListener|TcpListener|recvfrom|ListenUDP|UdpSocket)\b *[.(:<]"
    r"|\b(app|application|server|uvicorn|socketio)\.run\(|\bapp\.Run(Async)?\(|\bnet\.Listen\("
)
_CONNECTS = re.compile(
    r"socket|urllib|requests|httpx?\b|smtplib|ftplib|fetch\(|https?://|java\.net|System\.Net"
    r"|[\"':]net[\"'/:]|fsockopen|\bdns\b",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    r"(socket|bind|listen|connect|urlopen|dial)[^\n]*"
    r"(denied|not permitted|not supported|EACCES|EPERM|refused|unreachable|fail)"
    r"|(fail|error|unable|could not|cannot)[^\n]*\b(socket|bind|listen|connect)"
    r"|\.(bind|connect|listen|sendto)\(.*\n(.*\n)?(Permission|OS|Connection\w+)Error"
    r"|socket\.py.*\n.*\n(.*\n)?(Permission|OS)Error"
    r"|name resolution|getaddrinfo|Name or service not known|EAI_AGAIN|ENOTFOUND|fetch failed"
    r"|UnknownHost|(Socket|Bind|Connect|HttpListener)Exception|NameResolutionFailure"
    r"|Network is unreachable|lookup \S+ on ",
    re.IGNORECASE,
)
_DENIED = re.compile(r"Permission ?denied|not permitted", re.IGNORECASE)
_RETRIES_CONNECTING = re.compile(r"\b(My|Npg)?[Ss]qlConnection\b|MongoClient|SmtpClient")
_VARIABLE = re.compile(r"(?i:env\w*)(?:\.get|::var)?(?:\.|[\[(]\s*[\"'])([A-Z][A-Z0-9_]+)")
_NO_SUCH_FILE = re.compile(r".*(No such file|Could not find file|NoSuchFile).*", re.IGNORECASE)
_ELSEWHERE = {
    NO_SHARED_MEMORY: NO_POOLS,
    r"no display name|HeadlessException|Could not open display": (
        "It needs a display. Test it without opening a window."
    ),
    r"cmd\.exe|powershell|EntryPointNotFoundException": (
        "It needs Windows, and the sandbox is Linux."
    ),
}
_CAPS = {
    "memory": "It ran out of memory.",
    "processes": "It started too many processes.",
    "output": "It wrote too much output.",
    "disk": "It filled its disk space.",
}


def unavailable(note: str) -> Execution:
    return Execution(
        outcome="unavailable", exit_code=None, stdout="", stderr="", seconds=0.0, note=note
    )


def failed_build(done: Completed, toolchain: Toolchain, source: Source, tests: str) -> Execution:
    errors = f"{done.stderr}\n{done.stdout}"
    if done.stopped_by:
        return unavailable(f"The build went over the sandbox's {done.stopped_by} limit.")
    lacking = toolchain.lacks(errors, source, tests)
    return Execution(
        outcome="unavailable" if lacking else "build_error",
        exit_code=done.exit_code,
        stdout="",
        stderr=first_errors(errors),
        seconds=round(done.seconds, 3),
        note=lacking or "",
    )


def finished_run(
    done: Completed, toolchain: Toolchain, source: Source, timeout: float
) -> Execution:
    outcome, note = _judge(done, toolchain, source, timeout)
    return Execution(
        outcome=outcome,
        exit_code=done.exit_code,
        stdout=shorten(done.stdout, OUTPUT_LIMIT),
        stderr=tidy(done.stderr),
        seconds=round(done.seconds, 3),
        note=note,
    )


def tried_out(results: list[TestResult], runs: list[Completed]) -> Execution:
    """A snippet that ran as a test, told as an execution."""
    problems = [one for one in results if one["outcome"] != "passed"]
    if lacking := [one for one in problems if one["outcome"] == "unavailable"]:
        return unavailable(lacking[0]["detail"])
    return Execution(
        outcome="failed" if problems else "ok",
        exit_code=runs[-1].exit_code if runs else None,
        stdout=shorten("".join(run.stdout for run in runs), OUTPUT_LIMIT),
        stderr=problems[0]["detail"] if problems else "",
        seconds=round(sum(run.seconds for run in runs), 3),
        note="",
    )


def how_it_ended(done: Completed, timeout: float) -> str:
    if done.stopped_by == "time":
        return f"It was still running after {timeout:g} s."
    if done.stopped_by:
        return _CAPS[done.stopped_by]
    if done.exit_code is not None and -done.exit_code in set(signal.Signals):
        return f"It was killed by {signal.Signals(-done.exit_code).name}."
    return f"It exited with status {done.exit_code}."


def needed_network(test: TestResult, code: str, tests: str) -> bool:
    """Whether a test failed because it serves, or because the draft connects as it loads."""
    if test["started"]:
        return bool(_LISTENS.search(tests)) and _was_refused_network(test["detail"], tests)
    return _was_refused_network(test["detail"], code)


def _was_refused_network(errors: str, code: str) -> bool:
    if re.search(NO_LOOPBACK, errors):
        return True
    if _LISTENS.search(code) and _DENIED.search(errors) and "Error" not in errors:
        return True  # Flask and perror() print nothing but the reason.
    return bool((_LISTENS.search(code) or _CONNECTS.search(code)) and _REFUSED.search(errors))


def _judge(
    done: Completed, toolchain: Toolchain, source: Source, timeout: float
) -> tuple[Outcome, str]:
    if done.exit_code == 0:
        return "ok", ""
    symptoms, code = toolchain.symptoms, source.code
    errors = tidy(f"{done.stderr}\n{done.stdout[-1000:]}", 20_000)
    if done.stopped_by == "memory" or re.search(symptoms.out_of_memory, errors):
        return "out_of_memory", _CAPS["memory"]
    if done.stopped_by in ("time", "output"):
        if _LISTENS.search(code):
            return "ok", "It is a server, and ran until it was stopped."
        if _RETRIES_CONNECTING.search(code):
            return "unavailable", NO_NETWORK
        if _loops_on_input(code):
            return "ok", "It kept asking for standard input, which is empty here."
    if done.stopped_by:
        return "timeout" if done.stopped_by == "time" else "failed", how_it_ended(done, timeout)
    if lacking := toolchain.lacks(errors, source, ""):
        return "unavailable", lacking
    if re.search(symptoms.unparsed, done.stderr):
        return "build_error", ""
    if _was_refused_network(errors, code):
        if _LISTENS.search(code):
            return "ok", "It is a server, and got as far as listening, which the sandbox forbids."
        return "unavailable", NO_NETWORK
    if wanting := _wanted_surroundings(errors, code):
        return "unavailable", wanting
    if _wanted_input(done, errors, code, symptoms):
        return "ok", "It stopped for want of input or arguments, of which it gets none here."
    if (done.exit_code or 0) < 0:
        return "failed", how_it_ended(done, timeout)
    return "failed", MAY_WANT_INPUT if re.search(symptoms.reads_input, code) else ""


def wanted_variable(errors: str, code: str, tests: str = "") -> str | None:
    """The remedy, if the code failed for want of an environment variable that no test sets."""
    for name in (name for name in _VARIABLE.findall(code) if name not in tests):
        if name in errors or re.search("environment variable|NotPresent", errors, re.IGNORECASE):
            return f"It needs the environment variable {name}. Set it in the tests."
    return None


def _wanted_surroundings(errors: str, code: str) -> str | None:
    """What the code names, and expects to find on the machine where it will really run."""
    if note := wanted_variable(errors, code):
        return note
    if line := _NO_SUCH_FILE.search(errors):
        for name in re.findall(r"""["']([\w./-]+\.\w{1,8})["']""", code):
            if name.removeprefix("./") in line[0] and not name.startswith("/"):
                return f"It needs the file {name}. Pass it with --with, or make it in the tests."
    return next((note for sign, note in _ELSEWHERE.items() if re.search(sign, errors)), None)


def _loops_on_input(code: str) -> bool:
    """Whether a loop is followed by a read of standard input, as in a menu that ignores EOF."""
    loop = re.search(r"\b(while|do|loop|for)\b", code)
    read = r"\binput\(|stdin|STDIN|Stdin|\bcin\b|scanf|getchar|ReadLine|ReadKey|\.next[A-Z]|\.Scan"
    return bool(loop and re.search(read, code[loop.end() :]))


def _wanted_input(done: Completed, errors: str, code: str, symptoms: Symptoms) -> bool:
    if not re.search(symptoms.reads_input, code):
        return False
    crashed = (done.exit_code or 0) < 0 or re.search(symptoms.crashed, errors)
    return not crashed or bool(re.search(symptoms.starved, errors))
