"""mocha, Jest, Vitest, tape and node:test."""

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from indict.tools.project.tree import Tree
from indict.tools.runners.events import read_events
from indict.tools.runners.invocations import Invocation, invocations
from indict.tools.runners.layout import existing_tests, is_test_file, usual_test
from indict.tools.runners.reading import (
    ignored_note,
    joined,
    json_of,
    nearest_folder,
    table,
    text_of,
    unused_path,
)
from indict.tools.runners.runner import Launch, Runner, hook
from indict.tools.sandbox.toolchain import template

_SCRIPTS = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")
_NAME = re.compile(r"(test[-_.])?(.*?)([-_.](?:test|spec))?(\.[cm]?[jt]sx?)")
_NO_MODULE = re.compile(
    r"""(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?([^'"\s]+)"""
    r"""['"]?(?:\s+Require stack:\s+- | imported from | from )?['"]?([^'"\s]*)"""
)
_IS_MODULE = re.compile(r"^\s*(import\s[^(]|export\s)", re.MULTILINE)
_NPX = re.compile(r"npx +(mocha|jest|vitest|tape)(?= |$)")
_TYPED = " The runner may check its types."
_HOOK = "--require $INDICT_SCRATCH/node.cjs"


def _depends_on(tree: Tree, package: str, folder: str = "") -> bool:
    manifest = json_of(tree, joined(folder, "package.json"))
    kinds = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
    return any(package in table(manifest, kind) for kind in kinds)


def _imports(text: str, package: str) -> bool:
    return bool(re.search(rf"""(require\(|from )['"]{package}['"]""", text))


def _installed(package: str, command: str) -> Callable[[Tree], str | None]:
    return lambda tree: (
        command if _depends_on(tree, package) and usual_test(tree, _SCRIPTS) else None
    )


def _tests_importing(tree: Tree, package: str) -> list[str]:
    tests = islice(existing_tests(tree, _SCRIPTS), 200)
    return [path for path in tests if _imports(text_of(tree, path, 5000), package)]


def _detect_tape(tree: Tree) -> str | None:
    tests = _tests_importing(tree, "tape") if _depends_on(tree, "tape") else []
    return shlex.join(["tape", *tests]) if tests else None


def _detect_node_test(tree: Tree) -> str | None:
    tests = _tests_importing(tree, "node:test")
    if _depends_on(tree, "tsx") and any(path.endswith(("ts", "tsx")) for path in tests):
        return shlex.join(["tsx", "--test", *tests])
    return "node --test" if tests else None


def _starts_tape(tree: Tree, call: Invocation) -> bool:
    if call.program != "node" or not call.operands or "--test" in call.words:
        return call.program == "tape"
    path = joined(call.folder, call.operands[-1])
    return any(_imports(text_of(tree, path + end), "tape") for end in ("", ".js", "/index.js"))


def _launcher(
    runner_hook: str, reporters: Mapping[str, str] = {}, shim: str = ""
) -> Callable[[Tree, str, Sequence[str]], Launch]:
    def launch(tree: Tree, command: str, only: Sequence[str]) -> Launch:
        # npx takes longer to start than a few files take to run, and the box has its PATH.
        if only and (found := _NPX.match(command)) and _depends_on(tree, found[1]):
            command = command[found.start(1) :]
        files = {"node.cjs": "node.cjs", "runner.cjs": runner_hook, **reporters}
        return Launch(
            command=command,
            prelude=f'export NODE_OPTIONS="{_HOOK} ${{NODE_OPTIONS-}}"',
            scratch={name: hook(source) for name, source in files.items()}
            | {"typescript.cjs": template("typescript").encode()},
            shimmed=("node",),
            shim=hook("node.sh") + (hook(shim) if shim else b'exec "$real" "$@"\n'),
        )

    return launch


def _launch_tape(tree: Tree, command: str, only: Sequence[str]) -> Launch:
    # `node test.js` cannot be given other files.
    is_direct = not any(call.program == "tape" for call in invocations(tree, command))
    return _launcher("tape.cjs")(tree, "tape" if only and is_direct else command, only)


def _find_missing(tree: Tree, errors: str) -> str | None:
    remedy = "Run `npm install` in the project."
    if re.search(r"npx canceled due to missing|ENOTCACHED|could not determine executable", errors):
        return f"The test runner is not installed. {remedy}"
    if "TypeScript needs esbuild" in errors:
        return "This Node does not run TypeScript. Install esbuild, or add tsx to the project."
    if not (found := _NO_MODULE.search(errors)):
        return None
    wanted, importer = found[1], found[2]
    if wanted.startswith(".") or not _package_is_declared(tree, wanted, importer):
        folder = posixpath.dirname(importer) if wanted.startswith(".") else ""
        ends = ("", ".js", ".json", ".cjs", ".mjs", ".ts", "/index.js")
        return ignored_note(tree, *(joined(folder, wanted + end) for end in ends))
    return f"The package {wanted} is not installed. {remedy}"


def _package_is_declared(tree: Tree, wanted: str, importer: str) -> bool:
    """Whether the project, or one of its dependencies, is known to need a package."""
    package = "/".join(wanted.split("/")[: 2 if wanted.startswith("@") else 1])
    folder = nearest_folder(tree, importer, "package.json") or ""
    return "node_modules/" in importer or any(_depends_on(tree, package, f) for f in {"", folder})


def _place(tree: Tree, name: str, code: str, wanted: str | None) -> str:
    """A path named as the project's tests are. Its folder is the author's, for relative imports."""
    is_typed = any(path.endswith((".ts", ".tsx")) and ".d." not in path for path in tree.paths)
    usual = usual_test(tree, _SCRIPTS) or f"test/example.test.{'ts' if is_typed else 'js'}"
    folder, usual_name = posixpath.split(usual)
    model = _NAME.fullmatch(usual_name)
    prefix, _, mark, suffix = model.groups("") if model else ("", "", ".test", ".js")
    if wanted and (own := _NAME.fullmatch(posixpath.basename(wanted))):
        folder, name, suffix = posixpath.dirname(wanted), own[2] or name, own[4]
        if not (prefix or mark):
            prefix, mark = own[1] or "", own[3] or ""
    if not is_test_file(joined(folder, f"{prefix}{name}{mark}{suffix}"), tree):
        mark = ".test"
    return unused_path(tree, joined(folder, prefix + name), mark + suffix)


def _place_for_node(tree: Tree, name: str, code: str, wanted: str | None) -> str:
    """As `_place`, for runners that leave it to the file's suffix whether `import` works."""
    path = _place(tree, name, code, wanted)
    is_module, is_common = bool(_IS_MODULE.search(code)), "require(" in code
    has_transpiler = any(_depends_on(tree, tool) for tool in ("@babel/register", "esm", "tsx"))
    if not path.endswith(".js") or has_transpiler or not (is_module or is_common):
        return path
    if is_module == _has_modules(tree, path):
        return path
    return _place(tree, name, code, f"{path[:-3]}.{'mjs' if is_module else 'cjs'}")


def _has_modules(tree: Tree, path: str) -> bool:
    manifest = joined(nearest_folder(tree, path, "package.json") or "", "package.json")
    return json_of(tree, manifest).get("type") == "module"


def _guide(runner: str, body: str) -> Callable[[Tree, str], str]:
    def guide(tree: Tree, path: str) -> str:
        usual = usual_test(tree, _SCRIPTS)
        is_module = path.endswith(".ts") or _has_modules(tree, path)
        uses_import = _IS_MODULE.search(text_of(tree, usual)) if usual else is_module
        model = f", as `{usual}` does" if usual else ""
        return (
            f"A check is a new {runner} file, such as `{path}`, with {body}. Load the project's "
            f"code with `{'import' if uses_import else 'require'}`, by a path relative to that "
            f"file{model}.{_TYPED * path.endswith(('.ts', '.tsx'))}"
        )

    return guide


MOCHA = Runner(
    name="mocha",
    language="javascript",
    command="mocha",
    detect=_installed("mocha", "mocha"),
    is_started_by=lambda _, call: call.program in ("mocha", "_mocha", "ts-mocha"),
    launch=_launcher("mocha.cjs"),
    read=read_events,
    find_missing=_find_missing,
    test_files=_SCRIPTS,
    place=_place_for_node,
    guide=_guide("mocha", "`describe` and `it`, whose tests throw or call `done(error)` to fail"),
    no_tests=re.compile(r"^Error: No test files found", re.MULTILINE),
)

JEST = Runner(
    name="jest",
    language="javascript",
    command="jest",
    detect=_installed("jest", "jest"),
    is_started_by=lambda _, call: (
        call.program == "jest" or (call.program, *call.operands[:1]) == ("react-scripts", "test")
    ),
    launch=_launcher("jest.cjs", {"reporter.cjs": "jest-reporter.cjs"}),
    read=read_events,
    find_missing=_find_missing,
    test_files=_SCRIPTS,
    place=_place,
    guide=_guide("Jest", "`test` and `expect`, and no snapshots"),
    no_tests=re.compile(r"^No tests found", re.MULTILINE),
)

VITEST = Runner(
    name="vitest",
    language="javascript",
    command="vitest run",
    detect=_installed("vitest", "vitest run"),
    is_started_by=lambda _, call: call.program == "vitest",
    launch=_launcher("vitest.cjs", {"reporter.mjs": "vitest-reporter.mjs"}),
    read=read_events,
    find_missing=_find_missing,
    test_files=_SCRIPTS,
    place=_place,
    guide=_guide("Vitest", "`test` and `expect` imported from `vitest`, and no snapshots"),
    no_tests=re.compile(r"^No test files found", re.MULTILINE),
)

TAPE = Runner(
    name="tape",
    language="javascript",
    command="tape",
    detect=_detect_tape,
    is_started_by=_starts_tape,
    launch=_launch_tape,
    read=read_events,
    find_missing=_find_missing,
    test_files=_SCRIPTS,
    place=_place_for_node,
    guide=_guide("tape", "`test(name, (t) => ...)` from `tape`, each test calling `t.end()`"),
)

NODE_TEST = Runner(
    name="node:test",
    language="javascript",
    command="node --test",
    detect=_detect_node_test,
    is_started_by=lambda _, call: call.program in ("node", "tsx") and "--test" in call.words,
    launch=_launcher("node-test.cjs", {"reporter.cjs": "node-test-reporter.cjs"}, "node-test.sh"),
    read=read_events,
    find_missing=_find_missing,
    test_files=_SCRIPTS,
    place=_place_for_node,
    guide=_guide("node:test", "`test` from `node:test` and assertions from `node:assert`"),
    no_tests=re.compile(r"^Could not find '", re.MULTILINE),
)
