"""Go. A deferred call sees how a function ends, and reads its error by name."""

import re

from indict.tools.instrument.declared import definition_of
from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    parts,
    recorder,
    root_of,
)
from indict.tools.instrument.edits import Edits, end, start
from indict.tools.instrument.shapes import CONSTANTS, TRIPPED, NoValue
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_ERROR = re.compile(r"error|\*[\w.]*Error")


def _name_of(node: Node) -> str:
    receiver = [syntax.text_of(one, "type") for one in parts(node.field("receiver"))]
    return ".".join([*re.findall(r"\w+", "".join(receiver))[:1], syntax.text_of(node, "name")])


def _import(edits: Edits, root: Node, *packages: str) -> None:
    specs = [f'import indict{path.rpartition("/")[2]} "{path}"' for path in packages]
    specs = [spec for spec in specs if spec not in edits.text]
    if clause := child(root, "package_clause"):
        edits.insert(end(clause), "".join(f"; {spec}" for spec in specs))
    else:
        edits.insert(0, "".join(f"{spec}; " for spec in specs))


def _named_results(edits: Edits, site: Site, prefix: str) -> list[tuple[str, Node]]:
    """Give each result a name if it has none, and return the names with their types."""
    result = site.node.field("result")
    if result and result.kind() != "parameter_list":
        edits.wrap(result, f"({prefix}0 ", ")")
        return [(f"{prefix}0", result)]
    named: list[tuple[str, Node]] = []
    for declaration in parts(result):
        kind = declaration.field("type") or declaration
        names = [one for one in declaration.field_children("name") if one.is_named()]
        for node in names or [kind]:
            name = node.text() if names and node.text() != "_" else f"{prefix}{len(named)}"
            if names:
                edits.replace(node, name)
            else:
                edits.insert(start(declaration), f"{name} ")
            named.append((name, kind))
    return named


def _trace(edits: Edits, root: Node, marked: Marked) -> None:
    number = file_id(marked)
    _import(edits, root, "os", "runtime", "strconv", "sync/atomic")
    edits.append(recorder("go", marked))
    for slot, (site, mark) in enumerate(marked):
        results = _named_results(edits, site, f"indictResult{mark}_")
        errors = [f"{name} != nil" for name, kind in results[-1:] if _ERROR.fullmatch(kind.text())]
        leave = f"indictLeave{number}({slot}, {errors[0] if errors else 'false'})"
        entry = f" indictEnter{number}({slot}); defer func() {{ {leave} }}();"
        edits.insert(start(site.body) + 1, entry)


def _embedder(site: Site, kind: Node) -> str:
    """A value that has the methods of `kind`, in case that is an interface."""
    if kind.kind() not in ("type_identifier", "qualified_type") or kind.text() == "unsafe.Pointer":
        return "nil"
    if local := definition_of(site, kind.text(), "type_spec"):
        is_possible = syntax.text_of(local, "type").startswith("interface")
    else:
        heads = [syntax.text_of(site.node, field) for field in ("type_parameters", "receiver")]
        is_possible = kind.text() not in re.findall(r"\w+", "".join(heads).partition("[")[2])
    return f"struct{{ {kind.text()} }}{{}}" if is_possible else "nil"


def _hollow(edits: Edits, site: Site, _: str) -> None:
    if not (results := _named_results(edits, site, "indictResult")):
        raise NoValue
    fills = [
        f"indictHollow(&{name}, {_embedder(site, kind)}); "
        for name, kind in results
        if not _ERROR.fullmatch(kind.text())
    ]
    _import(edits, root_of(site.node), "reflect")
    edits.append(recorder("go-hollow", **CONSTANTS))
    # The old body stays behind the return, or its imports would be unused, an error.
    edits.insert(start(site.body) + 1, f" if true {{ {''.join(fills)}return }};")


def _trip(edits: Edits, site: Site) -> None:
    edits.insert(start(site.body) + 1, f' if true {{ panic("{TRIPPED}") }};')


GO = Dialect(
    functions={"function_declaration", "method_declaration"},
    closures={"func_literal"},
    bindings={
        "var_spec": "name",
        "short_var_declaration": "left",
        "assignment_statement": "left",
        "keyed_element": "key",
    },
    scopes=(),
    groups={"var_declaration", "var_spec_list", "type_declaration"},
    exits=r"panic|os\.Exit|log\.(Fatal|Panic)(f|ln)?",
    is_inert=lambda node: node.kind() in ("package_clause", "import_declaration"),
    is_public=lambda site: site.own_name[:1].isupper() and not site.is_anonymous,
    name_of=_name_of,
    trace=_trace,
    hollow=_hollow,
    trip=_trip,
)
