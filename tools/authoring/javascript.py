"""JavaScript and TypeScript: writing a test from a call, and mending a check's made-up module."""

import json
import posixpath
import re
import textwrap
from dataclasses import dataclass

from indict.schema.calls import Call
from indict.schema.critique import NewCheck
from indict.schema.languages import LANGUAGES
from indict.tools.authoring.target import PLACEHOLDER, BadCall, Target
from indict.tools.authoring.tidying import ANY, is_bare_text, outside_strings, with_words
from indict.tools.runners import place_check
from indict.tools.runners.reading import joined
from indict.tools.sandbox import syntax
from indict.tools.sandbox.languages import javascript_modules as modules
from indict.tools.sandbox.languages.typescript import unchecked

_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx")
_WORDS = {"True": "true", "False": "false", "None": "null"}
_CONSTANTS = ("true", "false", "null", "undefined", "NaN", "Infinity")
_NODE_MODULES = ("fs", "os", "path", "util", "crypto")
_LOADS = re.compile(
    r"""(?:(?:const|let|var)\s+([^=;]+?)\s*=\s*(?:require|await import)\(\s*"""
    r"""|import\s+([^;'"]+?)\s+from\s*)['"]([^'"\n]+)['"]"""
)
_REFUSES = """\
let threw = false;
try {{
  await ({call});
}} catch (error) {{
  if ({is_other}) throw error;
  threw = true;
}}
assert.ok(threw, "The call threw nothing.");"""
_IS_SLIP = "error instanceof ReferenceError || /is not a (function|constructor)/.test(error)"


@dataclass(frozen=True)
class _Frame:
    """How a runner wants a test. Where it has no `package`, it supplies `function` itself."""

    function: str = "test"
    package: str = ""
    is_default: bool = False


_FRAMES = {
    "mocha": _Frame("it"),
    "jest": _Frame(),
    "vitest": _Frame(package="vitest"),
    "tape": _Frame(package="tape", is_default=True),
}
_NODE_TEST = _Frame(package="node:test")


def javascript_test(call: Call, target: Target) -> NewCheck:
    path = None if target.main else place_check(target.tree, target.command, call.name, "", None)
    setup = with_real_modules(call.setup, target, path)
    text = with_words(call.call, _WORDS).removeprefix("await ")
    if syntax.syntax_error(syntax.parse(target.language, f"({text})"), exact=True):
        raise BadCall(
            f"`call` is not one valid {LANGUAGES[target.language].title} expression. "
            "Check its quotes and brackets."
        )
    want = with_words(call.returns, _WORDS)
    known = " ".join([setup, *(target.text(one) for one in target.focus)])
    if is_bare_text(want, known, _CONSTANTS):
        want = json.dumps(call.returns, ensure_ascii=False)
    statements = syntax.parse(target.language, setup).children()
    imports = [node.text() for node in statements if node.kind() == "import_statement"]
    setup = syntax.edit(setup, [(n, "") for n in statements if n.kind() == "import_statement"])
    body = f"{setup.strip()}\n{_judgement(text, want, call.raises)}".strip()

    bindings = _bindings(f"{setup};\n({text});\n({want or 0})", text, "\n".join(imports), target)
    frame = _FRAMES.get(target.command["runner"], _NODE_TEST)
    is_module = frame.package == "vitest" or bool(imports)
    if not target.main:
        homes = (target.text(home) for _, home in bindings if home in target.tree)
        is_module |= any(modules.is_module(syntax.parse(target.language, code)) for code in homes)
    is_compiled = target.language == "typescript" and frame.package != "node:test"
    loads = [("{ strict as assert }" if is_compiled else "assert", "node:assert")]
    if frame.package:
        loads.append(
            (frame.function if frame.is_default else f"{{ {frame.function} }}", frame.package)
        )
    loads += [(names, _specifier(home, path, target)) for names, home in bindings]
    head = "\n".join([*(_load(*one, is_module) for one in loads), *imports])
    opening = f"{frame.function}({json.dumps(call.name)}, async () => {{"
    code = f"{head}\n\n{opening}\n{textwrap.indent(body, '  ')}\n}});\n"
    if target.language == "typescript" and not target.main:
        code = unchecked(code)
    return NewCheck(
        call.name, code, path and place_check(target.tree, target.command, call.name, code, path)
    )


def _judgement(call: str, want: str, raises: str) -> str:
    if raises:
        name = json.dumps(raises.rpartition(".")[2])
        is_other = f"![error.name, error.constructor.name, error.code].includes({name})"
        return _REFUSES.format(
            call=call, is_other=_IS_SLIP if raises == ANY else f"{_IS_SLIP} || {is_other}"
        )
    if re.fullmatch(r"-?\d+\.\d+", want):
        test = f"typeof got === 'number' && Math.abs(got - ({want})) <= 1e-9 * Math.abs({want})"
        return f"const got = await ({call});\nassert.ok({test}, `got ${{got}}`);"
    return f"const got = await ({call});\nassert.deepStrictEqual(got, {want});"


def _load(names: str, specifier: str, is_module: bool) -> str:
    if is_module:
        return f"import {names} from {json.dumps(specifier)};"
    return f"const {names.removeprefix('* as ')} = require({json.dumps(specifier)});"


def _specifier(home: str, path: str | None, target: Target) -> str:
    if home == target.main:
        return "./solution"
    if home not in target.tree:
        return home
    # Node's own loader wants the suffix, and most others are set up to refuse it.
    if target.command["command"] != "node --test":
        home = re.sub(r"\.tsx?$", "", home)
    relative = posixpath.relpath(home, posixpath.dirname(path or "") or ".")
    return relative if relative.startswith("../") else f"./{relative}"


def _bindings(code: str, call: str, imports: str, target: Target) -> list[tuple[str, str]]:
    """For each name that `code` uses and lacks: what to bind, and the file or package to load."""
    root = syntax.parse(target.language, f"{imports}\n{code}")
    names = dict.fromkeys(node.text() for node in syntax.find(root, {"identifier"}))
    own, bindings = modules.top_names(root), []
    for name in (name for name in names if name not in own):
        used = re.search(rf"(?<![\w.$]){re.escape(name)}(\.([\w$]+))?\s*\(", outside_strings(code))
        member = used and used[2]
        if name in _NODE_MODULES and member:
            bindings.append((name, f"node:{name}"))
        elif home := _home(target, name):
            bindings.append(
                (name if _is_whole_export(target, home, name) else f"{{ {name} }}", home)
            )
        elif member and name[0].islower() and (home := _home(target, member, name)):
            is_module = modules.is_module(syntax.parse(target.language, target.text(home)))
            bindings.append((f"* as {name}" if is_module else name, home))
    if not any(home in target.tree for _, home in bindings) and not _LOADS.search(imports + code):
        name = re.split(r"\(", call)[0].removeprefix("new ")
        raise BadCall(f"No one file exports `{name}`. Use a real name, or load it in `setup`.")
    return bindings


def _home(target: Target, name: str, hint: str = "") -> str | None:
    """The one file that offers `name`. The harness reaches even what a single file keeps back."""
    word, found = rf"(?<![\w$]){re.escape(name)}(?![\w$])", []
    exports = re.compile(
        rf"exports\.{word} *=|exports *= *(\{{[^;]*?|(async )?(function|class) )?{word}"
        rf"|export +(\{{[^}}]*|(default +)?((async +)?function\*? +|(class|const|let|enum) +)?)"
        f"{word}"
    )
    for path in target.sources(*_SUFFIXES):
        text = target.text(path)
        if name in text and (
            exports.search(text)
            or (
                path == target.main
                and name in modules.top_names(syntax.parse(target.language, text))
            )
        ):
            found.append(path)
    for is_likely in (
        lambda path: path in target.focus,
        lambda path: name in syntax.defined_names(target.language, target.text(path)),
        lambda path: posixpath.splitext(posixpath.basename(path))[0] in (hint, name),
        lambda path: not re.search(r"(^|/)(dist|build|examples?)/", path),
    ):
        found = list(filter(is_likely, found)) or found
    return found[0] if len(found) == 1 else None


def _is_whole_export(target: Target, home: str, name: str) -> bool:
    whole = rf"(module\.exports *=|export default) *((async )?function |class )?{re.escape(name)}\b"
    return home != target.main and bool(re.search(whole, target.text(home)))


def with_real_modules(code: str, target: Target, path: str | None) -> str:
    """`code` with each made-up module replaced by the file that has the names taken from it."""

    def repointed(found: re.Match[str]) -> str:
        bound, specifier = (found[1] or found[2]).removeprefix("* as "), found[3]
        if _exists(specifier, path, target):
            return found[0]
        if bound.startswith("{"):
            names = re.findall(r"[{,]\s*([\w$]+)", bound)
        else:
            names = re.findall(rf"(?<![\w.$/]){re.escape(bound)}\.([\w$]+)\(", code) or [bound]
        homes = {_home(target, name) for name in names}
        if len(homes) != 1 or not (home := homes.pop()):
            return found[0]
        start = found.start(3) - found.start()
        return found[0][:start] + _specifier(home, path, target) + found[0][-1]

    return _LOADS.sub(repointed, code)


def _exists(specifier: str, path: str | None, target: Target) -> bool:
    if not specifier.startswith("."):
        return specifier in target.packages or not PLACEHOLDER.fullmatch(
            specifier.replace("-", "_")
        )
    if target.main and re.fullmatch(r"\./solution(\.[cm]?[jt]sx?)?", specifier):
        return True
    wanted = joined(posixpath.dirname(path or ""), specifier)
    ends = ("", *_SUFFIXES, ".json", "/index.js", "/index.ts", "/package.json")
    # TypeScript lets `./a.js` name a.ts.
    stems = (wanted, wanted.removesuffix(".js"))
    return any(f"{stem}{end}".lstrip("/") in target.tree for stem in stems for end in ends)
