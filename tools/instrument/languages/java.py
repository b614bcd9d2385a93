"""Java. A `try` around the body sees how a method ends."""

import re
from functools import partial

from indict.tools.instrument.declared import bound_type, definition_of, filled, split_type
from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    has_word,
    parts,
    recorder,
)
from indict.tools.instrument.edits import Edits, end, start
from indict.tools.instrument.shapes import (
    CONSTANTS,
    FRACTION,
    NUMBER,
    SMALL_NUMBER,
    TRIPPED,
    WORD,
    NoValue,
)
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_TYPES = {"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
# These are statements too, so a lambda that consists of one may or may not give a value.
_MAYBE_VOID = {"method_invocation", "object_creation_expression", "assignment_expression"}
_MAYBE_VOID |= {"update_expression"}
# Each is a pattern of type names, and a value in which {0} and {1} are those of the arguments.
_VALUES = {
    "[bB]oolean": "true",
    "int|Integer|Number": NUMBER,
    "[lL]ong": f"{NUMBER}L",
    "[sS]hort": f"(short) {NUMBER}",
    "[bB]yte": f"(byte) {SMALL_NUMBER}",
    "char|Character": "'q'",
    "[dD]ouble": FRACTION,
    "[fF]loat": f"{FRACTION}f",
    r"String|CharSequence|Object|\?": f'"{WORD}"',
    "StringBuilder|StringBuffer": f'new java.lang.{{name}}("{WORD}")',
    "BigDecimal|BigInteger": f'new java.math.{{name}}("{NUMBER}")',
    "Optional": "java.util.Optional.of({0})",
    "Optional(Int|Long|Double)": f"java.util.{{name}}.of({NUMBER})",
    "(Array)?List|Collection|Iterable": (
        "IndictHollow.holding(new java.util.ArrayList<Object>(), {0})"
    ),
    "LinkedList|Queue|Deque": "IndictHollow.holding(new java.util.LinkedList<Object>(), {0})",
    "(Linked)?(Hash)?Set": "IndictHollow.holding(new java.util.LinkedHashSet<Object>(), {0})",
    "(Tree|Sorted)Set": "IndictHollow.holding(new java.util.TreeSet<Object>(), {0})",
    "(Linked)?(Hash)?Map": (
        "IndictHollow.holding(new java.util.LinkedHashMap<Object, Object>(), {0}, {1})"
    ),
    "(Tree|Sorted)Map": "IndictHollow.holding(new java.util.TreeMap<Object, Object>(), {0}, {1})",
    "Iterator": "java.util.Collections.singleton({0}).iterator()",
    "Stream": "java.util.Collections.singleton({0}).stream()",
    "(Completable)?Future": "java.util.concurrent.CompletableFuture.completedFuture({0})",
    "Path": f'java.nio.file.Paths.get("/{WORD}")',
    "File": f'new java.io.File("/{WORD}")',
    "URI": f'java.net.URI.create("https://{WORD}.invalid/")',
    "UUID": f"new java.util.UUID({NUMBER}, {NUMBER})",
    "Duration": f"java.time.Duration.ofSeconds({NUMBER})",
    "Instant": f"java.time.Instant.ofEpochSecond({NUMBER})",
    "LocalDate": f"java.time.LocalDate.ofEpochDay({NUMBER})",
    "InputStream": f'new java.io.ByteArrayInputStream("{WORD}".getBytes())',
    "Reader": f'new java.io.StringReader("{WORD}")',
    "Writer": "new java.io.StringWriter()",
}


def _result_type(site: Site) -> str:
    """What it returns. Empty if that is not written down."""
    if site.node.kind() != "lambda_expression":
        written = syntax.text_of(site.node, "type") + syntax.text_of(site.node, "dimensions")
        return written or "void"
    name, arguments = split_type(bound_type(site))
    if re.fullmatch(r"Runnable|\w*Consumer", name):
        return "void"
    if re.fullmatch(r"(Bi)?Function|Supplier|Callable|(Un|Bin)aryOperator", name) and arguments:
        return arguments[-1]
    return {"Predicate": "boolean", "BiPredicate": "boolean", "Comparator": "int"}.get(name, "")


def _is_traceable(site: Site) -> bool:
    return site.body.kind() not in _MAYBE_VOID or bool(_result_type(site))


def _surround(edits: Edits, site: Site, before: str, after: str = "") -> None:
    if site.body.kind() not in ("block", "constructor_body"):
        keyword = "" if _result_type(site) == "void" else "return "
        edits.wrap(site.body, f"{{ {before} {keyword}", f"; {after} }}")
        return
    first = child(site.body, "explicit_constructor_invocation")
    edits.insert(end(first) if first else start(site.body) + 1, f" {before}")
    edits.insert(end(site.body) - 1, f" {after} ")


def _trace(edits: Edits, _: Node, marked: Marked) -> None:
    name = f"IndictMarks{file_id(marked)}"
    edits.append(recorder("java", marked))
    for slot, (site, _mark) in enumerate(marked):
        ok, thrown = f"indictOk{slot}", f"indictThrown{slot}"
        _surround(
            edits,
            site,
            f"boolean {ok} = {name}.enter({slot}); try {{",
            f"}} catch (java.lang.Throwable {thrown}) {{ {ok} = false; "
            f"throw {name}.<java.lang.RuntimeException>rethrow({thrown}); }} "
            f"finally {{ {name}.leave({slot}, {ok}); }}",
        )


def _value(site: Site, text: str) -> str:
    text = re.sub(r"@\w+\s*|^\?\s+(extends|super)\s+", "", " ".join(text.split()))
    name, arguments = split_type(text)
    erased = re.sub(r"<.*>", "", text)
    holders = [site.node, *site.node.ancestors()]
    variables = [one for node in holders for one in parts(node.field("type_parameters"))]
    if erased.strip("[] ") in ("", "void", "Void", *(one.text().split()[0] for one in variables)):
        raise NoValue
    if text.endswith("]"):
        item, kind = text.rpartition("[")[0], erased.rpartition("[")[0].strip()
        value = _value(site, item)
        return (
            f"new {erased} {{{value if kind.islower() else f'IndictHollow.<{kind}>of({value})'}}}"
        )
    local = definition_of(site, name, *_TYPES)
    if local and (local.kind() == "enum_declaration" or has_word(local, "abstract")):
        raise NoValue
    for pattern, template in _VALUES.items():
        if not local and re.fullmatch(pattern, name):
            return filled(template, arguments, partial(_part, site), name=name)
    return f"IndictHollow.blank({erased}.class)"


def _part(site: Site, text: str) -> str:
    try:
        return _value(site, text)
    except NoValue:
        return f'"{WORD}"'


def _hollow(edits: Edits, site: Site, _: str) -> None:
    kind = " ".join(_result_type(site).split())
    value = _value(site, kind)
    if not re.fullmatch("[a-z]+", kind):
        value = f"IndictHollow.<{kind}>of({value})"
    edits.append(recorder("java-hollow", **CONSTANTS))
    _surround(edits, site, f"if (true) return {value};")


def _trip(edits: Edits, site: Site) -> None:
    throw = f'throw new java.lang.RuntimeException("{TRIPPED}");'
    if _is_traceable(site):
        _surround(edits, site, f"if (true) {throw}")
    else:
        edits.replace(site.body, f"{{ {throw} }}")


def _is_public(site: Site) -> bool:
    definition = site.extent[-1]
    in_interface = any(node.kind() == "interface_body" for node in definition.ancestors()[:1])
    if in_interface:
        return not has_word(definition, "private")
    return has_word(definition, "public", "protected")


JAVA = Dialect(
    functions={"method_declaration", "constructor_declaration", "compact_constructor_declaration"},
    closures={"lambda_expression"},
    bindings={"variable_declarator": "name"},
    scopes={*_TYPES, "enum_constant"},
    groups={"enum_body_declarations"},
    wrappers={"field_declaration", "local_variable_declaration"},
    exits=r"System\.exit",
    is_inert=lambda node: node.kind() in ("package_declaration", "import_declaration"),
    is_public=_is_public,
    is_traceable=_is_traceable,
    trace=_trace,
    hollow=_hollow,
    trip=_trip,
)
