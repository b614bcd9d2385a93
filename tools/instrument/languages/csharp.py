"""C#. A `try` around the body sees how a method ends, but an iterator cannot have one."""

import re

from indict.tools.instrument.declared import bound_type, definition_of, split_type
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
from indict.tools.instrument.shapes import CONSTANTS, TRIPPED, NoValue
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_PROPERTIES = {"property_declaration", "indexer_declaration"}
_CLOSURES = {"lambda_expression", "anonymous_method_expression"}
_INERT = {"using_directive", "file_scoped_namespace_declaration", "preproc_region"}
_INERT |= {"preproc_endregion", "preproc_nullable", "preproc_pragma"}


def _name_of(node: Node) -> str:
    kind = node.kind()
    if kind == "accessor_declaration":
        owner = node.ancestors()[1]
        words = [one.text() for one in node.children() if not one.is_named()]
        return f"{_name_of(owner)}.{words[0]}"
    if kind.endswith("operator_declaration"):
        return f"operator {syntax.text_of(node, 'operator') or syntax.text_of(node, 'type')}"
    prefix = {"indexer_declaration": "this[]", "destructor_declaration": "~"}.get(kind, "")
    return prefix + syntax.text_of(node, "name")


def _body_of(node: Node) -> "Node | None":
    return node.field("body") or child(node, "arrow_expression_clause", "block")


def _result_type(site: Site) -> str:
    """What a `return` in it gives. Empty if that is not written down."""
    node = site.node
    if node.kind() in _CLOSURES:
        name, arguments = split_type(bound_type(site))
        known = {"Action": "void", "Predicate": "bool", "Comparison": "int"}
        kind = arguments[-1] if name == "Func" and arguments else known.get(name, "")
    elif node.kind() == "accessor_declaration":
        kind = syntax.text_of(node.ancestors()[1], "type") if site.own_name == "get" else "void"
    else:
        kind = syntax.text_of(node, "returns") or syntax.text_of(node, "type") or "void"
    if kind and site.has_word("async") and not site.own("yield_statement"):
        kind = [*split_type(kind)[1], "void"][0]
    return " ".join(kind.split())


def _is_traceable(site: Site) -> bool:
    """A lambda of unknown type may give no value, or be an expression tree, which has no block."""
    return site.body.kind() == "block" or bool(_result_type(site))


def _surround(edits: Edits, site: Site, before: str, after: str = "") -> None:
    body = site.body
    if body.kind() == "block":
        edits.insert(start(body) + 1, f" {before}")
        edits.insert(end(body) - 1, f" {after} ")
        return
    is_clause = body.kind() == "arrow_expression_clause"
    value = parts(body)[0] if is_clause else body
    is_statement = _result_type(site) == "void" or value.kind() == "throw_expression"
    before, after = f"{{ {before} {'' if is_statement else 'return '}", f"; {after} }}"
    if site.node.kind() in _PROPERTIES:
        before, after = f"{{ get {before}", f"{after} }}"
    edits.wrap(value, before, after)
    if is_clause:
        edits.replace(body.children()[0], "")
        edits.replace(site.node.children()[-1], "")


def _trace(edits: Edits, _: Node, marked: Marked) -> None:
    name = f"IndictMarks{file_id(marked)}"
    edits.append(recorder("csharp", marked))
    for slot, (site, _mark) in enumerate(marked):
        enter, ok = f"{name}.Enter({slot})", f"indictOk{slot}"
        if yields := site.own("yield_statement"):
            leave = f"{name}.Leave({slot}, true);"
            ends = parts(site.body)[-1] not in yields
            _surround(edits, site, f"{enter};", leave * ends)
            for node in yields:
                edits.wrap(node, f"{{ {leave} ", " }")
        else:
            handlers = f"catch {{ {ok} = false; throw; }} finally {{ {name}.Leave({slot}, {ok}); }}"
            _surround(edits, site, f"bool {ok} = {enter}; try {{", f"}} {handlers}")


def _hollow(edits: Edits, site: Site, _: str) -> None:
    kind = _result_type(site)
    name, arguments = split_type(kind.rstrip("?"))
    is_iterator = bool(site.own("yield_statement"))
    local = definition_of(site, name, "enum_declaration", "interface_declaration")
    if local or re.fullmatch(r"|void|(Value)?Task|ref .*|.*\*|\w*Span<.*|Func<.*|Action.*", kind):
        raise NoValue
    outs = "".join(
        f"{syntax.name_of(one)} = IndictHollow.Make<{syntax.text_of(one, 'type')}>(); "
        for one in parts(site.node.field("parameters"))
        if has_word(one, "out")
    )
    action = f"return IndictHollow.Make<{[*arguments, 'object'][0] if is_iterator else kind}>();"
    edits.append(recorder("csharp-hollow", **CONSTANTS))
    action = f"yield {action} yield break;" if is_iterator else action
    _surround(edits, site, f"if (IndictHollow.IsOn) {{ {outs}{action} }}")


def _trip(edits: Edits, site: Site) -> None:
    throw = f'throw new global::System.Exception("{TRIPPED}");'
    if _is_traceable(site):
        _surround(edits, site, f'if ("".Length == 0) {throw}')
    else:
        edits.replace(site.body, f"{{ {throw} }}")


def _is_public(site: Site) -> bool:
    if site.has_word("private") or site.is_anonymous:
        return False
    holders = [site.node, *site.node.ancestors()]
    members = [
        node for node in holders if (up := node.parent()) and up.kind() == "declaration_list"
    ]
    return not members or has_word(members[0], "public", "protected")


CSHARP = Dialect(
    functions={
        *("method_declaration", "constructor_declaration", "destructor_declaration"),
        *("operator_declaration", "conversion_operator_declaration", "accessor_declaration"),
        *("local_function_statement", *_PROPERTIES),
    },
    closures=_CLOSURES,
    bindings={"variable_declarator": "name"},
    scopes={
        *("class_declaration", "struct_declaration"),
        *("interface_declaration", "record_declaration"),
    },
    groups={"namespace_declaration", "declaration_list"},
    wrappers={
        *("global_statement", "variable_declaration"),
        *("field_declaration", "local_declaration_statement"),
    },
    exits=r"(System\.)?Environment\.(Exit|FailFast)",
    is_inert=lambda node: node.kind() in _INERT,
    is_public=_is_public,
    is_traceable=_is_traceable,
    name_of=_name_of,
    body_of=_body_of,
    trace=_trace,
    hollow=_hollow,
    trip=_trip,
)
