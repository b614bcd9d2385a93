"""C and C++. Inputs are replayed under GCC's sanitizers, and libFuzzer searches under clang's."""

import re
from functools import partial

from indict.tools.probes.driver import STALL_SECONDS, Driver
from indict.tools.probes.engine import Engine, EngineMissing, Found, Search
from indict.tools.probes.form import Form, Setting, filled, quoted
from indict.tools.probes.libfuzzer import collect, files_for, options_for
from indict.tools.sandbox.backend import Command
from indict.tools.sandbox.observations import first_errors
from indict.tools.sandbox.runner import BUILD_MEMORY_MB, BUILD_SECONDS
from indict.tools.sandbox.toolchain import HARNESS

_DEFINITION = r"([\w:<>,*& \t]+[\s*&])probe\s*\(([^)]*)\)\s*\{"
_SOLUTION = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"solution\.\w+".*\n', re.MULTILINE)
_HEADERS = {
    "c": ("assert.h", "stdint.h", "stdio.h", "stdlib.h", "string.h"),
    "cpp": ("cassert", "cstdint", "cstdio", "cstdlib", "cstring", "string"),
}
_FUZZER = f"{HARNESS}/fuzzer"
_TRIAL = (
    "echo 'int LLVMFuzzerTestOneInput(char *data, long size) {{ return 0; }}' | "
    "{} -x c -fsanitize=fuzzer,address - && ./a.out -runs=1"
)
_REMEDY = "Install clang and its runtime (apt install clang libclang-rt-dev)."


def _with_headers(suffix: str, code: str) -> str:
    """The solution comes first, since it may set feature macros for the system's headers."""
    missing = [header for header in _HEADERS[suffix] if f"<{header}>" not in code]
    head = "".join(f"#include <{header}>\n" for header in missing)
    return f'#include "solution.{suffix}"\n{head}{_SOLUTION.sub("", code)}'


def _call(code: str) -> tuple[str, str]:
    """The probe's type, and a call of it on `data` and `size`."""
    found = re.search(_DEFINITION, code)
    returned, parameters = found.groups() if found else ("void", ",")
    if "," not in parameters:
        return returned, "probe(std::string(data, size))"
    is_bytes = re.search("uint8_t|unsigned char", parameters.partition(",")[0])
    return returned, f"probe({'(uint8_t *)' if is_bytes else ''}data, size)"


def _check(suffix: str, code: str, _: Setting, data: bytes) -> str:
    literal = quoted(data, "\\{:03o}")
    return filled(
        f"{suffix}-check", code=_with_headers(suffix, code), input=literal, call=_call(code)[1]
    )


def _harness(suffix: str, code: str, _: Setting) -> str:
    returned, call = _call(code)
    if returned.split()[-1:] == ["void"]:
        answer = f"{call}; indict_answer('=', \"\")"
    elif suffix == "cpp":
        answer = f"indict_answer('=', indict_text({call}).c_str())"
    elif "char" in returned and "*" in returned:
        answer = f"indict_answer('=', (const char *){call})"
    else:
        answer = f"indict_number((long long){call})"
    return filled("c", code=_with_headers(suffix, code), answer=answer)


async def _libfuzzer(compiler: str, driver: Driver, search: Search) -> Found:
    assert driver.job is not None
    _, *options = driver.job.build[0]
    options += ["-fsanitize=fuzzer", "-DINDICT_LIBFUZZER", "-o", _FUZZER]
    # The replay under GCC tells of a failure, so this run need not spend time on symbols.
    env = {**driver.job.env, "ASAN_OPTIONS": "detect_leaks=0:symbolize=0"}
    build = ["/bin/sh", "-c", 'exec "$@"', "sh", compiler, *options]
    built = await driver.box.run(Command(build, BUILD_SECONDS, env, BUILD_MEMORY_MB))
    if built.exit_code == 127 or "libclang_rt" in built.stderr:
        raise EngineMissing(f"libFuzzer is not in the sandbox. {_REMEDY}")
    if built.exit_code != 0:
        why = " ".join(first_errors(built.stderr, 200).split())
        raise EngineMissing(f"libFuzzer needs clang, which does not build this code ({why}).")
    await driver.lay(files_for(search))
    script = f'export TMPDIR="$0/tmp"; exec ./{_FUZZER} "$@" 2>"$0/log"'
    run = ["/bin/sh", "-c", script, driver.folder, *options_for(driver, search)]
    await driver.box.run(Command(run, 2 * (search.seconds + STALL_SECONDS), env))
    found = await collect(driver)
    if not found.inputs and found.suspect is None:
        raise EngineMissing("libFuzzer does not start in this sandbox. Try a newer clang.")
    return found


def _row(suffix: str, compiler: str, guide: str) -> Form:
    return Form(
        guide=guide,
        definition=_DEFINITION,
        check=partial(_check, suffix),
        harness=partial(_harness, suffix),
        engines=(
            Engine("libFuzzer", partial(_libfuzzer, compiler), _TRIAL.format(compiler), _REMEDY),
        ),
    )


C = _row(
    "c",
    "clang",
    "Define `const char *probe(const char *data, size_t size)`, with no main. data ends in a NUL. "
    "Call the code, assert() what must hold for every input, and return the result as text that "
    "is static or on the heap. Sanitizers are on.",
)
CPP = _row(
    "cpp",
    "clang++",
    "Define `std::string probe(const std::string &data)`, with no main. Turn data into arguments, "
    "call the code, assert() what must hold for every input, and return the result. Sanitizers "
    "are on. Exceptions count as refusals.",
)
