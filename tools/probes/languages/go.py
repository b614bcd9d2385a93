"""Go: `func probe(data []byte) any`, under Go's own fuzzer."""

import posixpath
import re
from dataclasses import replace

from indict.tools.probes.driver import STALL_SECONDS, Driver, hex_lines
from indict.tools.probes.engine import Engine, EngineMissing, Found, Search
from indict.tools.probes.form import Form, Setting, filled, quoted
from indict.tools.probes.libfuzzer import collect
from indict.tools.probes.text import unescaped
from indict.tools.sandbox import syntax
from indict.tools.sandbox.backend import Command
from indict.tools.sandbox.observations import first_errors
from indict.tools.sandbox.runner import BUILD_MEMORY_MB, BUILD_SECONDS

_GUIDE = (
    'In {}, define `func probe(data []byte) any`. Call the code, `panic("why")` if something '
    "that must always hold does not, and return the result or error. The code's own panics count "
    "as refusals, unless you recover and panic again."
)
_PACKAGE = re.compile(r"^[ \t]*package[ \t]+\w+", re.MULTILINE)
_VOID = re.compile(r"func probe\([^)]*\)\s*\{")
_ALIASED = ("encoding/hex", "fmt", "os", "runtime", "strings", "testing")
_VALUE = re.compile(rb'\[\]byte\("(.*)"\)')
# `go test -fuzz` would first rebuild the standard library with counters, which takes many seconds.
# This builds the same program with counters in the module's own packages alone.
_BUILD = """cd "$1" || exit
clause=$(grep -m 1 -o '^[[:space:]]*package[[:space:]]*[A-Za-z0-9_]*' "$2")
{ echo "$clause"; cat "$0/engine"; } >indict_engine_test.go
go test -c -vet=off -gcflags="$(go list -m | head -n 1)/...=-d=libfuzzer" -o "$0/fuzzer" .
status=$?
rm indict_engine_test.go
exit $status"""
_RUN = 'cd "$1" && shift && TMPDIR="$0/tmp" INDICT_PROBE="$0" exec "$0/fuzzer" "$@" >"$0/log" 2>&1'


def _with_imports(code: str, imports: str) -> str:
    # An error value is one that the probe passes on, and only a message is a broken property.
    code = re.sub(r"panic\(fmt\.Errorf\((?!.*%w)", "panic(fmt.Sprintf(", code)
    # A module that declares a Go before 1.18 has no `any`.
    names = syntax.find(syntax.parse("go", code), {"type_identifier"})
    code = syntax.edit(code, [(name, "interface{}") for name in names if name.text() == "any"])
    code = code if _PACKAGE.search(code) else f"package main\n{code}"
    return _PACKAGE.sub(lambda clause: clause[0] + imports, code, count=1)


def _check(code: str, setting: Setting, data: bytes) -> str:
    title = setting.name.title().replace("_", "")
    # The test files of a package share their names.
    own = syntax.top_names(syntax.parse("go", code)) - {"init"}
    code = syntax.rename("go", code, own, title)
    missing = [name for name in ("runtime", "testing") if f'"{name}"' not in code]
    imports = "\n" + "".join(f'\nimport "{name}"' for name in missing)
    return filled("go-check", code=_with_imports(code, imports), name=title, input=quoted(data))


def _harness(code: str, _: Setting) -> str:
    imports = "".join(f'; import indict{name.rpartition("/")[2]} "{name}"' for name in _ALIASED)
    call = "probe(data); show()" if _VOID.search(code) else "show(probe(data))"
    return filled("go", code=_with_imports(code, imports), call=call)


async def _go_fuzz(driver: Driver, search: Search) -> Found:
    job = driver.job
    path = next(p for p in job.files if p.endswith("solution_test.go")) if job else driver.path
    folder, file = posixpath.split(f"./{path}")
    env = {**(job.env if job else {}), "GODEBUG": f"fuzzseed={abs(search.seed)}"}
    # It gives every starting input the same share of its time, so it gets few.
    inputs = hex_lines(search.seeds or [b"a"])
    await driver.lay({"engine": filled("go-engine").encode(), "inputs": inputs})
    build = ["/bin/sh", "-c", _BUILD, driver.folder, folder, file]
    built = await driver.box.run(Command(build, BUILD_SECONDS, env, BUILD_MEMORY_MB))
    if built.exit_code != 0:
        why = " ".join(first_errors(built.stderr, 200).split())
        raise EngineMissing(f"Go's fuzzer, which needs Go 1.18, does not build this code ({why}).")
    options = [
        *("-test.run=^$", "-test.fuzz=^FuzzIndict$", "-test.parallel=1"),
        *("-test.fuzzminimizetime=0", f"-test.fuzztime={search.seconds:.1f}s"),
        f"-test.fuzzcachedir={driver.folder}/corpus",
    ]
    run = ["/bin/sh", "-c", _RUN, driver.folder, folder, *options]
    done = await driver.box.run(Command(run, search.seconds + 2 * STALL_SECONDS, env))
    found = await collect(driver)
    if found.suspect is None:
        why = " ".join((await driver.read("log", 200) or b"").decode(errors="replace").split())
        raise EngineMissing(f"Go's fuzzer did not reach its first input ({why}).")
    values = filter(None, map(_VALUE.search, found.corpus))
    corpus = [unescaped(value[1].decode(errors="replace")) for value in values]
    # The file holds the last input in hex, and then whatever is left of longer ones.
    last = re.match(rb"(?:[0-9a-f]{2})*", found.suspect)
    suspect = bytes.fromhex(last[0].decode()) if last and done.exit_code != 0 else None
    return replace(found, suspect=suspect, corpus=corpus)


GO = Form(
    guide=_GUIDE.format("the solution's package"),
    project_guide=_GUIDE.format("the code's package"),
    definition=r"^func probe\(",
    check=_check,
    harness=_harness,
    engines=(Engine("go test -fuzz", _go_fuzz),),
)
