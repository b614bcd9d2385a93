"""What is done to C# source for either compiler: tests, stubs and merged checks."""

import json
import re
from collections.abc import Callable, Mapping, Sequence

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.statements import with_marked_endings
from indict.tools.sandbox.languages import classes
from indict.tools.sandbox.languages import csharp_top_level as top_level
from indict.tools.sandbox.toolchain import Outline, Source, Symptoms, template

SYMPTOMS = Symptoms(
    reads_input=r"Console\.(Read|In\b|OpenStandardInput)|\bargs\s*(\[|\.Length|is\b)",
    crashed=r"Unhandled [Ee]xception",
    starved=r"NullReferenceException|ArgumentNullException|IndexOutOfRangeException"
    r"|ArgumentException|Value cannot be null|Cannot read keys when",
    out_of_memory=r"OutOfMemoryException|(?m:^Out of memory\.)",
)
CHECK_GUIDE = (
    "Write a class with a static Main that throws when something is wrong.\n"
    "It is built together with the solution. There is no xUnit or NUnit.\n"
    "If an exception is the harm, catch that class and throw your own.\n"
    "class Check {\n"
    '    static void Main() { if (Sums.Add(2, 3) != 5) throw new System.Exception("no"); }\n'
    "}"
)

# Any other namespace that only the tests import is one that the draft should have had.
_LIBRARIES = ("System", "Microsoft", "Xunit", "NUnit", "Moq", "Newtonsoft", "FluentAssertions")
_IMPLICIT = (
    *("System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http"),
    *("System.Threading", "System.Threading.Tasks"),
)
_EXIT = re.compile(r"\b(System\.)?Environment\.Exit(?=\s*\()")
_ASSERT = re.compile(r"\b(System\.Diagnostics\.)?(Debug|Trace)\.Assert(?=\s*\()")
_MAIN = re.compile(r"\b(void|int|Task(<int>)?)\s+Main(?=\s*\()")
_GLOBAL = re.compile(r"^[ \t]*global (?=using )", re.MULTILINE)


def implicit_usings(code: str) -> list[str]:
    """The namespaces that a new project imports, less one that would make `Timer` ambiguous."""
    has_own_timer = re.search(r"System\.Timers|Windows\.Forms", code)
    return [name for name in _IMPLICIT if not (has_own_timer and name == "System.Threading")]


def with_usings(code: str, namespaces: Sequence[str]) -> str:
    """`code` with `namespaces` imported, on its first line."""
    code = _GLOBAL.sub("", code)
    usings = "".join(f"using {name}; " for name in namespaces if f"using {name};" not in code)
    # #define must come before everything else.
    start = max((m.end() for m in re.finditer(r"^#(define|undef) .*\n", code, re.M)), default=0)
    return code[:start] + usings + "\n" * code[start:].lstrip(" ").startswith("#") + code[start:]


def with_block_namespace(code: str) -> str:
    found = syntax.find(syntax.parse("csharp", code), {"file_scoped_namespace_declaration"})
    return syntax.edit(code, [(node.children()[-1], " {") for node in found]) + "\n}" * len(found)


def namespaces(code: str) -> list[str]:
    """The full names of the namespaces that a file declares."""
    kinds = {"namespace_declaration", "file_scoped_namespace_declaration"}
    return [
        ".".join(
            syntax.text_of(one, "name")
            for one in reversed([node, *node.ancestors()])
            if one.kind() in kinds
        )
        for node in syntax.find(syntax.parse("csharp", code), kinds)
    ]


def type_names(code: str) -> set[str]:
    kinds = {*syntax.TYPES, "delegate_declaration"}
    return {syntax.name_of(node) for node in syntax.outermost(syntax.parse("csharp", code), kinds)}


def with_named_files(
    source: Source, files: Mapping[str, str], prepare: Callable[[str], str]
) -> dict[str, str]:
    """`files`, and those of the project whose types they name. C# has no imports by file."""
    others = {path: (text, type_names(text)) for path, text in source.texts(".cs").items()}
    taken = dict(files)
    while True:
        words = set(re.findall(r"\w+", "\n".join(taken.values())))
        used = [path for path, (_, names) in others.items() if path not in taken and names & words]
        if not used:
            return taken
        taken |= {path: prepare(others[path][0]) for path in used}


def entry_class(code: str) -> str | None:
    """The name of the class that has a Main."""
    return next(reversed(classes.main_class(syntax.parse("csharp", code), "Main")), None)


def harnessed(tests: str, code: str, path: str, usings: Sequence[str] = ()) -> tuple[str, str]:
    """`tests` as they see `code` and report to the harness: to be read, and to be built."""
    tests = classes.without_clashes("csharp", tests, code, "Main")
    declared = namespaces(code)
    if "Solution" not in declared:
        tests = re.sub(r"\busing [Ss]olution;", "", tests)
    tests = _EXIT.sub("IndictHarness.Exit", _ASSERT.sub("IndictHarness.Assert", tests))
    tests = with_usings(tests, list(dict.fromkeys([*usings, *declared, "System.Diagnostics"])))
    return tests, _marked(tests, path)


def _marked(tests: str, path: str) -> str:
    """`tests`, telling the harness where they throw an exception, or return from a handler."""

    def place(line: int) -> str:
        return json.dumps(f"{path}:{line}")

    edits = []
    for node in syntax.find(syntax.parse("csharp", tests), {"throw_statement", "throw_expression"}):
        for made in node.named_children():
            if made.kind().endswith("object_creation_expression"):
                line = node.range().start.line + 1
                typed = "<System.Exception>" * made.kind().startswith("implicit")
                edits.append((made, f"IndictHarness.Thrown{typed}({place(line)}, {made.text()})"))
    return with_marked_endings(
        "csharp", syntax.edit(tests, edits), lambda line: f"IndictHarness.Place = {place(line)};"
    )


def outline(tests: str) -> Outline:
    root = syntax.parse("csharp", tests)
    is_script = top_level.statements(tests) and not top_level.is_fragment(tests)
    return syntax.outline_program(root, entry=None if is_script else "Main", exact=False)


def stub(code: str) -> str:
    """`code` with its methods and local functions emptied, and its top-level statements skipped."""
    edits = []
    for method in syntax.outermost(syntax.parse("csharp", code), syntax.FUNCTIONS):
        body = method.field("body")
        returned = syntax.text_of(method, "returns") or syntax.text_of(method, "type")
        if body is None or returned.startswith("ref "):
            continue
        outs = "".join(
            f"{syntax.name_of(node)} = default({syntax.text_of(node, 'type')}); "
            for node in syntax.find(method.field("parameters") or body, {"parameter"})
            if any(part.text() == "out" for part in node.children())
        )
        is_async = any(child.text() == "async" for child in method.children())
        edits.append((body, f"{{ {outs}{_empty_ending(returned, is_async=is_async)}; }}"))
        if body.kind() == "arrow_expression_clause":
            edits.append((method.children()[-1], ""))
    code = syntax.edit(code, edits)
    nodes = [] if top_level.is_fragment(code) else top_level.statements(code)
    first = next((node for node in nodes if not top_level.is_definition(node)), None)
    if first is None:
        return code
    status = " 0" * ("int" in top_level.result_type(nodes))
    return syntax.edit(code, [(first, f'if ("".Length == 0) return{status}; {first.text()}')])


def _empty_ending(returned: str, *, is_async: bool) -> str:
    task = re.fullmatch(r"(?:[\w.:]+\.)?(Value)?Task(?:<(.+)>)?\??", returned, re.DOTALL)
    if is_async and "IAsyncEnumera" in returned and not task:
        return "yield break"
    if returned == "void" or (task and is_async and not task[2]):
        return "return"
    if task and is_async:
        return f"return default({task[2]})"
    if task and not task[1]:
        return f"return System.Threading.Tasks.Task.FromResult(default({task[2] or 'int'}))"
    return f"return default({returned})"


def merge(checks: Sequence[tuple[str, str]]) -> str:
    parts = []
    for name, code in checks:
        code = re.sub(r"^#define .*\n|\busing [Ss]olution;", "", code, flags=re.MULTILINE)
        code = with_block_namespace(
            top_level.in_class(_GLOBAL.sub("", code), "Check", copies=False)
        )
        code = classes.without_clashes("csharp", code, "class Program {} class Solution {}", "Main")
        code = _MAIN.sub(r"\1 RunCheck", _EXIT.sub("RegressionTests.Finish", code))
        parts.append(f"namespace Check_{name} {{\n{code.strip()}\n}}\n")
    order = ", ".join(f'"Check_{name}"' for name, _ in checks)
    return template("csharp-merged", order=order, checks="\n".join(parts))


def missing_namespace(missing: Sequence[str], source: Source, tests: str) -> str | None:
    """The imported namespace of a library that has one of the `missing` names as a part."""
    code = f"{source.code}\n{tests}"
    for using in re.findall(r"\busing\s+(?:static\s+|\w+\s*=\s*)?([\w.]+)\s*;", code):
        is_library = using in source.code or using.startswith(_LIBRARIES)
        if is_library and set(using.split(".")) & set(missing):
            return str(using)
    return None
