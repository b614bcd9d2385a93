"""Writing a test from a call in the languages whose test is one small program. Each is a row."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from indict.schema.calls import Call
from indict.tools.authoring.target import PLACEHOLDER, BadCall, Target
from indict.tools.authoring.templating import template
from indict.tools.authoring.tidying import ANY, is_bare_text, outside_strings, with_words
from indict.tools.sandbox import syntax

_CALLED = re.compile(r"((?:\w+(?:\.|::|\\))*)(\w+)(?=\s*\()")
_GO_PACKAGES = {
    path.rpartition("/")[2]: path
    for path in (
        *("bytes", "context", "errors", "io", "math", "os", "sort", "strconv", "strings", "time"),
        *("net/http", "net/url", "net/http/httptest", "path/filepath", "encoding/json"),
    )
}


@dataclass(frozen=True)
class _Asked:
    """A call, with what the draft says of the function that it runs."""

    call: str
    returns: str
    raises: str
    setup: str
    code: str
    definition: "syntax.Node | None"

    @property
    def signature(self) -> str:
        return self.definition.text().partition("{")[0] if self.definition else ""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    # Gives the statements that make the call and judge it, and any other values for the template.
    judge: Callable[[_Asked], dict[str, str]]
    # Other languages' words for true, false and nothing.
    words: Mapping[str, str] = field(default_factory=dict)
    # Whether a method that is called by its bare name needs its class.
    has_classes: bool = False
    ends_statements: bool = True
    indent: int = 4


def _words(nothing: str) -> dict[str, str]:
    return {"True": "true", "False": "false", **dict.fromkeys(("None", "null", "nil"), nothing)}


def _is_real(value: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", value))


def _braced(value: str) -> str:
    """A JSON list as an initializer."""
    pairs = {"[": "{", "]": "}"}
    swapped = re.sub(r'"(\\.|[^"\\])*"|[\[\]]', lambda found: pairs.get(found[0], found[0]), value)
    return swapped if value.startswith("[") else value


def _c(asked: _Asked) -> dict[str, str]:
    """An error is a null pointer, a negative number, or the `false` of a bool."""
    want = asked.returns
    if asked.raises:
        number = "_Generic(got, _Bool: !got, default: (long long)got < 0)"
        test = f"__builtin_classify_type(got) == POINTER ? !got : {number}"
        return {
            "body": f"enum {{ POINTER = 5 }};\n__auto_type got = {asked.call};\nassert({test});"
        }
    if want.startswith('"'):
        shown, test = (
            '"got %s\\n", got ? (const char *)got : "NULL"',
            f"got && !strcmp((const char *)got, {want})",
        )
    elif _is_real(want):
        shown, test = '"got %g\\n", (double)got', f"fabs(got - ({want})) <= 1e-6 * fabs({want})"
    else:
        shown, test = '"got %lld\\n", (long long)got', f"got == ({want})"
    return {"body": f"__auto_type got = {asked.call};\nfprintf(stderr, {shown});\nassert({test});"}


def _cpp(asked: _Asked) -> dict[str, str]:
    if asked.raises:
        is_standard = "::" not in asked.raises and not re.search(
            rf"\b(class|struct) {asked.raises}\b", asked.code
        )
        caught = "..." if asked.raises == ANY else f"const {'std::' * is_standard}{asked.raises} &"
        body = f"try {{\n    {asked.call};\n}} catch ({caught}) {{\n    return 0;\n}}\n"
        return {"body": f'{body}assert(!"The call threw nothing.");'}
    want = _braced(asked.returns)
    test = f"got == {'decltype(got)' * want.startswith('{')}{want}"
    if want.startswith('"'):
        test = f"std::string(got) == {want}" if "optional" not in asked.signature else test
    elif _is_real(want):
        test = f"std::fabs(got - ({want})) <= 1e-6 * std::fabs({want})"
    elif want == "nullptr" and "optional" in asked.signature:
        test = "!got"
    return {"body": f"auto got = {asked.call};\nshow(got);\nassert(({test}));"}


def _java(asked: _Asked) -> dict[str, str]:
    if not asked.raises:
        want = _braced(asked.returns).replace("{", "Arrays.asList(").replace("}", ")")
        want = want if asked.returns.startswith("[") and "{" not in asked.returns else asked.returns
        return {
            "body": f'Object got = {asked.call};\nassert same(got, {want}) : "got " + plain(got);'
        }
    name = "Exception" if asked.raises == ANY else asked.raises.rpartition(".")[2]
    return {
        "body": f"try {{\n    {asked.call};\n}} catch (Exception error) {{\n"
        f'    if (isA(error.getClass(), "{name}")) return;\n    throw error;\n}}\n'
        'assert false : "The call threw nothing.";'
    }


def _csharp(asked: _Asked) -> dict[str, str]:
    call = asked.call.removeprefix("await ")
    is_task = re.search(r"\bTask\b", asked.signature) and not call.endswith(
        (".Result", "GetResult()")
    )
    call += ".GetAwaiter().GetResult()" if is_task else ""
    if asked.raises:
        name = "Exception" if asked.raises == ANY else asked.raises
        body = f"try {{\n    {call};\n}} catch ({name}) {{\n    return;\n}}\n"
        return {"body": f'{body}Debug.Assert(false, "The call threw nothing.");'}
    want = ("new object[] " * asked.returns.startswith("[")) + _braced(asked.returns)
    return {"body": f'object got = {call};\nDebug.Assert(Same(got, {want}), "got " + Shown(got));'}


def _php(asked: _Asked) -> dict[str, str]:
    if asked.raises:
        # An Error, such as that of an undefined function, is a refusal only if the code throws it.
        name = "Throwable" if asked.raises == ANY else asked.raises
        slip = "    if ($error->getFile() === __FILE__ || $error instanceof ArgumentCountError) {\n"
        body = f"$threw = false;\ntry {{\n    {asked.call};\n}} catch ({name} $error) {{\n{slip}"
        body += "        throw $error;\n    }\n    $threw = true;\n}\n"
        return {"body": f"{body}assert($threw, 'The call threw nothing.');"}
    want = asked.returns
    if want.startswith("{"):
        want = "json_decode('{}', true)".format(re.sub(r"(['\\])", r"\\\1", want))
    test = f"$got {'==' if want.startswith('new ') else '==='} {want}"
    if re.fullmatch(r"-?\d+(\.\d+)?", want):
        test = f"(is_int($got) || is_float($got)) && abs($got - ({want})) <= 1e-12 * abs({want})"
    return {"body": f"$got = {asked.call};\nassert({test}, 'got ' . var_export($got, true));"}


def _rust(asked: _Asked) -> dict[str, str]:
    """An error is an `Err`, a `None`, or else a panic."""
    call, want = asked.call, asked.returns
    is_opened = re.search(r"\.(unwrap|expect|is_\w+|ok)\([^()]*\)$", call)
    wrapper = None if is_opened else re.search(r"-> *(?:\w+::)*(Result|Option)\b", asked.signature)
    if asked.raises and wrapper:
        kind, _, variant = asked.raises.partition("::")
        error = f"{asked.raises} {{ .. }}" if variant and f"enum {kind}" in asked.code else "_"
        pattern = f"Err({error})" if wrapper[1] == "Result" else "None"
        return {"body": f"assert!(matches!({call}, {pattern}));"}
    if asked.raises:
        guarded = f"std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {call}))"
        return {"body": f'let ran = {guarded}.is_ok();\nassert!(!ran, "The call did not panic.");'}
    if want == "None":
        return {"body": f"assert!({call}.is_none());"}
    if wrapper and not want.startswith("Err("):
        inner = re.fullmatch(r"(?:Ok|Some)\((.*)\)", want, re.DOTALL)
        call = f'{call}{".ok()" * (wrapper[1] == "Result")}.expect("The call gave no value.")'
        want = inner[1] if inner else want
    if _is_real(want):
        test = f"(got - ({want})).abs() <= 1e-6 * got.abs()"
        return {"body": f'let got = {call} as f64;\nassert!({test}, "got {{got}}");'}
    return {"body": f"assert_eq!({call}, {want});"}


def _go(asked: _Asked) -> dict[str, str]:
    """An error is a last result that is a non-nil `error`, or the `false` after a value."""
    used = set(
        re.findall(
            r"(?<![\w.])(\w+)\.[A-Z]",
            outside_strings(f"{asked.call} {asked.returns} {asked.setup}"),
        )
    )
    body = f"got := func(results ...any) []any {{ return results }}({asked.call})\n"
    if asked.raises:
        body += "problem, _ := got[len(got)-1].(error)\n"
        test = "problem == nil && !(len(got) > 1 && got[len(got)-1] == false)"
        if re.search(rf"\b{re.escape(asked.raises)} += (errors|fmt)\.", asked.code):
            body, test = f"{body}isMeant := errors.Is(problem, {asked.raises})\n", "!isMeant"
            used.add("errors")
    else:
        want = asked.returns
        want = want[1:-1] if want.startswith("(") and want.endswith(")") else want
        want = f"[]any{_braced(want)}" if re.fullmatch(r"\[.*\]", want) else want
        body += f"want := []any{{{want}}}\n"
        test = "!isAsWanted(got, want)"
    imports = sorted(_GO_PACKAGES[name] for name in used if name in _GO_PACKAGES)
    return {
        "body": f'{body}if {test} {{\n    t.Fatalf("got %#v", got)\n}}',
        "imports": "".join(f'\n    "{path}"' for path in imports),
    }


DIALECTS = {
    "c": Dialect(judge=_c, words=_words("NULL")),
    "cpp": Dialect(judge=_cpp, words=_words("nullptr")),
    "java": Dialect(judge=_java, words=_words("null"), has_classes=True, indent=8),
    "csharp": Dialect(judge=_csharp, words=_words("null"), has_classes=True, indent=8),
    "php": Dialect(judge=_php, words=_words("null"), indent=0),
    "rust": Dialect(judge=_rust, words=_words("None")),
    "go": Dialect(judge=_go, words=_words("nil"), ends_statements=False),
}


def program_test(call: Call, target: Target) -> str:
    language, code = target.language, target.text(target.main or "")
    dialect, setup = DIALECTS[language], call.setup
    definitions = syntax.find(syntax.parse(language, code), syntax.FUNCTIONS)
    functions = {syntax.name_of(node): node for node in definitions}
    text = _qualified(_literal(call.call, language), functions, code, dialect)
    called = [found[2] for found in _CALLED.finditer(outside_strings(f"{text}\n{setup}"))]
    if called and set(called).isdisjoint(re.findall(r"\w+", code)):
        raise BadCall(f"The code defines no `{called[0]}`. Call one of its functions.")
    want = _literal(call.returns, language)
    if is_bare_text(want, f"{code} {setup}", dialect.words.values()):
        want = json.dumps(call.returns, ensure_ascii=False)
        want = want.replace("$", "\\$") if language == "php" else want
    if setup and dialect.ends_statements and not setup.endswith((";", "}")):
        setup += ";"
    # In `Parser::new(1).parse(2)` the last call gives the value, and in `f(g(1))` the first does.
    chained = re.findall(r"\)(?:\.|->)(\w+)\(", outside_strings(text))
    giver = next((functions[name] for name in (*chained[::-1], *called) if name in functions), None)
    values = dialect.judge(_Asked(text, want, call.raises, setup, code, giver))
    lines = [*setup.split("\n"), *values["body"].split("\n")]
    values["body"] = "\n".join(" " * dialect.indent + line for line in lines if line)
    return template(language, name=syntax.identifiers([call.name])[0], **values)


def _literal(text: str, language: str) -> str:
    """`text` with the language's own words for constants, and its own quotes around strings."""

    def requoted(found: re.Match[str]) -> str:
        inner = found[1]
        is_character = inner is None or re.fullmatch(r".|\\(.|[0-7]{3}|[xu][\w{}]+)", inner)
        if is_character or language == "php":
            return found[0]
        return '"{}"'.format(re.sub(r'(?<!\\)"', r'\\"', inner.replace("\\'", "'")))

    text = re.sub(r'"(?:\\.|[^"\\])*"' r"|(?<![&<\w])'((?:\\.|[^'\\])*)'", requoted, text)
    return with_words(text, dict(DIALECTS[language].words))


def _qualified(text: str, functions: Mapping[str, syntax.Node], code: str, dialect: Dialect) -> str:
    """`text` without a module that the code lacks, and with the class that a method needs."""
    found = _CALLED.match(text.removeprefix("await "))
    if not found or found[2] not in functions:
        return text
    prefix, method = found[1], functions[found[2]]
    first = re.split(r"\W", prefix)[0]
    owners = [syntax.name_of(node) for node in method.ancestors() if node.kind() in syntax.TYPES]
    if dialect.has_classes and owners:
        owner = ".".join(reversed(owners))
        is_static = re.search(r"\bstatic\b", method.text().partition("(")[0])
        # A variable from `setup` stays, and so does another of the code's classes.
        is_other = first and first not in owners and re.search(rf"\bclass {first}\b", code)
        if not (first[:1].islower() or is_other):
            prefix = f"{owner}." if is_static else f"new {owner}()."
    elif not owners and not method.field("receiver"):
        is_made_up = PLACEHOLDER.fullmatch(first) and not re.search(rf"\b{first}\b(?!\()", code)
        if is_made_up or re.search(rf"(?m)^package {first}\b", code):
            prefix = prefix[len(first) :].lstrip(".:\\")
    return text.replace(found[0], prefix + found[2], 1)
