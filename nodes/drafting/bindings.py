"""The names that a source file imports, exports and reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from indict.tools.project.literals import span_of
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

# An import that may bring in any name.
ANY = "*"

_IMPORTS = {
    "python": ("import_statement", "import_from_statement"),
    "go": ("import_spec",),
    "rust": ("use_declaration",),
    "java": ("import_declaration",),
    "csharp": ("using_directive",),
    "php": ("namespace_use_clause",),
    **dict.fromkeys(("javascript", "typescript"), ("import_statement",)),
}
_IDENTIFIER = re.compile(r"\w*identifier(?:_pattern)?|name")
_BINDERS = re.compile(
    r"\w*(?:parameter|parameters|pattern|declarator|_spec|_target)|let_declaration|pattern_list"
    r"|(?!preproc|export|import|use|package)\w+_(?:definition|declaration|item)|declaration"
    r"|enhanced_for_statement|catch_clause|named_expression"
)
_BINDS_ITS_LEFT = re.compile(
    r"assignment|for_statement|for_in_\w+|foreach_statement|range_clause|short_var_declaration"
)
_SCOPES = re.compile(
    r"function_(?:definition|declaration|item|expression)|method_\w+tion|constructor_declaration"
    r"|arrow_function|lambda\w*|func_literal|closure_expression|\w+_comprehension|\w+_body"
    r"|generator_expression|class_definition|field_declaration_list|declaration_list"
)
_RECEIVER = re.compile(r"(\w*)\s*(?:\??(?<!\.)\.|->|::\$?)\s*$")
_COMMON_JS = re.compile(r"(?:module\.)?exports(?:\.([\w$]+)|\[['\"]([\w$]+)['\"]\])?")


@dataclass(frozen=True)
class Use:
    # The word before the dot, "" after any other expression, and None for a name on its own.
    receiver: str | None
    # The names of the types and functions around it.
    inside: frozenset[str]


def imported_names(grammar: str, node: Node) -> list[str] | None:
    """The names that an import binds, or None if `node` is no import."""
    if node.kind() not in _IMPORTS.get(grammar, ()):
        return None
    text = re.sub(r"(?:#|(?<!:)//).*", "", node.text())
    if grammar == "go":
        package = re.sub(r"[/.]v\d+$", "", syntax.text_of(node, "path").strip('"`'))
        name = syntax.text_of(node, "name") or re.split(r"[/-]", package)[-1]
        return [] if name == "_" else [ANY if name == "." else name]
    if grammar == "csharp":
        return [syntax.text_of(node, "name") or ANY]
    if grammar == "python":
        text = re.sub(r"\.[\w.]+", "", text.partition("import")[2])
    elif node.kind() == "import_statement":
        text = re.sub(r"(?:\bfrom\s*)?['\"].*|^import", "", text, flags=re.DOTALL)
    text = re.sub(r"(\w+)::\{\s*self\b", r"{\1", text)
    names = (re.findall(r"[\w$]+|\*", part)[-1:] for part in text.split(","))
    return [name for last in names for name in last if name != "_"]


def is_required(value: Node) -> bool:
    return value.text().startswith(("require(", "await import("))


def targets(node: Node) -> list[str]:
    """The names that the left side of a definition binds."""
    kind = node.kind()
    if _IDENTIFIER.fullmatch(kind) or kind == "variable_name":
        return [node.text().removeprefix("$") if kind == "variable_name" else node.text()]
    if "pattern" not in kind:
        return []
    only = node.field("value") or node.field("left")
    return [name for one in ([only] if only else node.named_children()) for name in targets(one)]


def exported_names(grammar: str, root: Node) -> tuple[list[str], set[str]]:
    """What a module lists as its exports, and the names of its own that stand behind them."""
    if grammar == "python":
        lists = re.findall(r"^__all__\b[^=\n]*=\s*[\[(]([^\])]*)", root.text(), re.MULTILINE)
        return re.findall(r"['\"](\w+)['\"]", " ".join(lists)), set()
    names: list[str] = []
    offered: set[str] = set()
    if _IMPORTS.get(grammar) != ("import_statement",):
        return names, offered
    for node in root.find_all(
        any=[{"kind": "export_statement"}, {"kind": "assignment_expression"}]
    ):
        if node.kind() == "export_statement":
            own = list(_es_exports(node))
            behind = node.field("declaration")
            offered.update([*own, syntax.text_of(behind, "name")] if behind else _words(node))
            names += own
        elif found := _COMMON_JS.fullmatch(syntax.text_of(node, "left")):
            value, named = node.field("right") or node, found[1] or found[2]
            names += [named] if named else _whole_export(value, root)
            holders = [up for up in node.ancestors()[:3] if up.kind() == "variable_declarator"]
            offered.update(_words(value), (syntax.name_of(up) for up in holders))
    return list(dict.fromkeys(names)), offered


def uses_of(name: str, root: Node) -> Iterator[Use]:
    """Each place that reads `name`, other than as a parameter or a local variable."""
    text, offset = root.text(), span_of(root).start
    if name not in text:
        return
    found = root.find_all(regex=f"^{re.escape(name)}$".replace("\\#", "#"))
    leaves = [one for one in found if one.is_leaf() and _IDENTIFIER.fullmatch(one.kind())]
    binders = [leaf for leaf in leaves if _binds(leaf)]
    scopes = [_scope_of(leaf) for leaf in binders]
    for leaf in leaves:
        start = span_of(leaf).start
        if leaf in binders or _is_label(leaf):
            continue
        member = _RECEIVER.search(text[max(0, start - offset - 80) : start - offset])
        if member or not any(start in scope for scope in scopes):
            owners = (up.field("name") or up.field("type") for up in leaf.ancestors())
            inside = frozenset(owner.text().partition("<")[0] for owner in owners if owner)
            yield Use(member[1] if member else None, inside)


def _es_exports(node: Node) -> Iterator[str]:
    declaration = node.field("declaration")
    if any(child.kind() in ("default", "=") for child in node.children()):
        yield "default"
    elif declaration:
        for one in (declaration, *declaration.named_children()):
            if (one is declaration or one.kind() == "variable_declarator") and one.field("name"):
                yield from targets(one.field("name") or one)
    elif listed := syntax.find(node, {"export_specifier"}):
        yield from (syntax.text_of(one, "alias") or syntax.text_of(one, "name") for one in listed)
    elif source := node.field("source"):
        yield f"* from {source.text()[1:-1]}"


def _whole_export(value: Node, root: Node) -> list[str]:
    """The keys of the object that `module.exports` is set to, or else "default"."""
    if value.kind() == "identifier":
        declared = root.find_all(kind="variable_declarator")
        same = (one.field("value") for one in declared if syntax.name_of(one) == value.text())
        value = next(same, None) or value
    elif value.text().startswith("Object.freeze("):
        value = value.find(kind="object") or value
    members = value.named_children() if value.kind() == "object" else []
    keys = [one.field("key") or one.field("name") or one for one in members]
    return [key.text().strip("'\"") for key in keys if key.kind() != "comment"] or ["default"]


def _words(node: Node) -> list[str]:
    """The names in an exported value, but not those inside its functions."""
    found = syntax.walk(node, lambda one: one.kind() in ("statement_block", "class_body"))
    return [one.text() for one in found if _IDENTIFIER.fullmatch(one.kind())]


def _binds(leaf: Node) -> bool:
    node, parent = leaf, leaf.parent()
    while parent and parent.kind() in ("expression_list", "variable_name"):
        node, parent = parent, parent.parent()
    if parent is None or leaf.kind() == "type_identifier":
        return False
    if parent.kind() in ("dotted_name", "aliased_import"):
        return True
    if _BINDS_ITS_LEFT.fullmatch(parent.kind()):
        return parent.field("left") == node
    if not _BINDERS.fullmatch(parent.kind()):
        return parent.field("parameter") == node or parent.field("parameters") == node
    if named := parent.field_children("name") or parent.field_children("declarator"):
        return node in named
    return all(parent.field(field) != node for field in ("value", "right", "type"))


def _scope_of(leaf: Node) -> range:
    """Where a bound name holds. A function's own name holds in what is around the function."""
    above = leaf.ancestors()
    holders = above[above[0].field("name") == leaf :]
    return span_of(next((up for up in holders if _SCOPES.fullmatch(up.kind())), above[-1]))


def _is_label(leaf: Node) -> bool:
    """Whether a name is a key, an argument's label or another module's, and so reads nothing."""
    parent = leaf.parent()
    if any(up.kind() == "export_statement" and up.field("source") for up in leaf.ancestors()[:3]):
        return True
    if parent is None or leaf.kind() in ("property_identifier", "field_identifier"):
        return parent is None or parent.kind() in ("pair", "field_initializer")
    return parent.kind() in ("keyword_argument", "argument") and parent.field("name") == leaf
