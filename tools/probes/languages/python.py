"""Python: `def probe(data: bytes)`, under atheris or else Hypothesis."""

import textwrap
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from indict.tools.probes.driver import STALL_SECONDS, Driver, hex_lines
from indict.tools.probes.engine import Engine, EngineMissing, Found, Search
from indict.tools.probes.form import Form, Setting, filled, quoted
from indict.tools.probes.libfuzzer import collect, files_for, options_for

_GUIDE = (
    "Define `def probe(data: bytes)`, importing {}. It turns data into arguments, calls the code, "
    "asserts what must hold for every input, and returns the result. Other exceptions count as "
    "refusals."
)
_REMEDY = "Install indict[fuzz], or put it in the Python that the sandbox borrows."


def _as_test(setting: Setting, body: str) -> str:
    if setting.runner != "unittest":
        return f"def test_{setting.name}():\n{textwrap.indent(body, '    ')}"
    method = f"def test_{setting.name}(self):\n{textwrap.indent(body, '    ')}"
    head = "import unittest\n\n\nclass ProbeTest(unittest.TestCase):\n"
    return head + textwrap.indent(method, "    ")


def _check(code: str, setting: Setting, data: bytes) -> str:
    body = filled("python-check", input=f"b{quoted(data)}", call=_call(code))
    return f"{code}\n\n\n{_as_test(setting, body)}"


def _harness(code: str, setting: Setting) -> str:
    # A script starts sooner than pytest does.
    start = _as_test(setting, "indict_drive()\n") if setting.runner else "indict_drive()\n"
    return f"{code}\n\n\n{filled('python', call=_call(code))}\n\n{start}"


def _call(code: str) -> str:
    return '__import__("asyncio").run(probe(data))' if "async def probe" in code else "probe(data)"


async def _run(name: str, driver: Driver, search: Search) -> Found:
    options = "\n".join(options_for(driver, search)).encode()
    own = {"inputs": hex_lines(search.corpus), "words": hex_lines(search.dictionary)}
    await driver.lay({**files_for(search), **own, "options": options})
    await driver.run(f"export INDICT_PROBE_ENGINE={name}", search.seconds + 2 * STALL_SECONDS)
    if not await driver.read("answers"):
        why = (await driver.read("missing") or b"it did not start").decode(errors="replace")
        raise EngineMissing(f"{name} does not load in the sandbox ({why}). {_REMEDY}")
    return await collect(driver)


def _installed(*modules: str) -> list[Path]:
    specs = filter(None, map(find_spec, modules))
    origins = [Path(spec.origin) for spec in specs if spec.origin]
    return [path.parent if path.name == "__init__.py" else path for path in origins]


def _engine(name: str, *modules: str) -> Engine:
    trial = f'python3 -c "import sys; sys.path += sys.argv[1:]; import {modules[0]}" "$0"'
    return Engine(name, partial(_run, name), trial, _REMEDY, partial(_installed, *modules))


PYTHON = Form(
    guide=_GUIDE.format("from `solution`"),
    project_guide=_GUIDE.format("the project's code as a check does"),
    definition=r"^(async +)?def +probe *\(",
    check=_check,
    harness=_harness,
    engines=(
        _engine("atheris", "atheris"),
        _engine("Hypothesis", "hypothesis", "_hypothesis_globals", "sortedcontainers"),
    ),
)
