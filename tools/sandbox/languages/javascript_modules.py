"""Bridging ES modules and CommonJS, so that tests in either reach a draft in either."""

import re
from collections.abc import Callable

from indict.tools.sandbox import syntax

_SCOPES = syntax.FUNCTIONS | syntax.CLOSURES | {"class_body"}
# An interface has no value to import or export.
_NAMED = (syntax.FUNCTIONS | syntax.TYPES) - {"interface_declaration"}
_COMMONJS = {
    "require": "__indict.requireFrom(import.meta.url)",
    "__filename": "__indict.file",
    "__dirname": "__indict.folder",
    "module": "{ exports: {} }",
}
_IMPORTS_TYPES = re.compile(r"import\s+type\s+(?!from\s+['\"]|,)")
_TYPE_MEMBER = re.compile(r"\btype\s+(?!as\b)[\w$]+(\s+as\s+[\w$]+)?\s*,?")

# Given a specifier, the expression that loads it; None to leave the import as it is.
Loader = Callable[[str], str | None]


def awaits(root: syntax.Node) -> bool:
    return any(n.kind() == "await" for n in syntax.walk(root, lambda n: n.kind() in _SCOPES))


def is_module(root: syntax.Node) -> bool:
    return (
        any(node.kind() in ("import_statement", "export_statement") for node in root.children())
        or any(node.text() == "import.meta" for node in syntax.find(root, {"meta_property"}))
        or (awaits(root) and "require(" not in root.text())
        or (awaits(root) and "__indict" in root.text())
    )


def top_names(root: syntax.Node) -> set[str]:
    """Every name that the file declares or imports at its top level."""
    names = set()
    for statement in root.children():
        node = statement.field("declaration") or statement
        if node.kind() in _NAMED:
            names.add(syntax.name_of(node))
        elif node.kind() in ("lexical_declaration", "variable_declaration", "import_statement"):
            for part in node.named_children():
                target = part.field("name") or part
                bound = syntax.find(target, {"identifier", "shorthand_property_identifier_pattern"})
                names.update(name.text() for name in bound)
    return names


def commonjs_names(root: syntax.Node) -> str:
    """One line that gives an ES module the names that it would have in CommonJS."""
    own = top_names(root)
    return "".join(
        f"const {name} = {value}; " for name, value in _COMMONJS.items() if name not in own
    )


def as_main(code: str) -> str:
    """`code` taking itself for the main module, where it is none or has no `require`."""
    return re.sub(r"require\.main\s*===?\s*module", "true", code)


def exporting(language: str, code: str, names: set[str]) -> str:
    """`code`, also exporting those of `names` that it forgot to."""
    root = syntax.parse(language, code)
    if not is_module(root):
        return code + "".join(
            f"\n;if (!Object.hasOwn(module.exports, '{name}')) "
            f"Reflect.set(module.exports, '{name}', {name});"
            for name in sorted(names)
        )
    exported = set()
    for node in root.children():
        if re.match(r"export\s*=", node.text()):
            return code
        if node.kind() == "import_statement" and language == "typescript":
            # It may be a type, whose module is not loaded unless the name is exported.
            exported |= {name.text() for name in syntax.find(node, {"identifier"})}
        elif node.kind() == "export_statement" and not node.text().startswith("export default"):
            exported |= top_names(syntax.parse(language, syntax.text_of(node, "declaration")))
            specifiers = syntax.find(node, {"export_specifier"})
            exported |= {specifier.children()[-1].text() for specifier in specifiers}
    return f"{code}\n;export {{ {', '.join(sorted(names - exported))} }};\n"


def through(language: str, load: Loader, code: str, names: set[str]) -> str:
    """`code` with its imports and requires going through `load`.

    Where the whole draft is bound to one of its own `names`, that member is meant.
    """
    edits = []
    for node in syntax.find(syntax.parse(language, code), {"import_statement", "call_expression"}):
        if node.kind() == "import_statement":
            if loaded := load(syntax.text_of(node, "source")[1:-1]):
                edits.append((node, _declarations(node, loaded, names)))
            continue
        call = re.fullmatch(r"(require|import)\(\s*['\"`]([^'\"`$]+)['\"`]\s*\)", node.text())
        if call and (loaded := load(call[2])):
            parent = node.parent()
            bound = syntax.text_of(parent, "name") if parent else ""
            if call[1] == "import":
                loaded = f"Promise.resolve({loaded}).then((m) => ({{ default: m, ...m }}))"
            elif (
                bound in names
                and "solution" in loaded
                and not re.search(rf"\b{re.escape(bound)}\.{re.escape(bound)}\b", code)
            ):
                loaded += f".{bound}"
            edits.append((node, loaded))
    return syntax.edit(code, edits)


def _declarations(statement: syntax.Node, loaded: str, names: set[str]) -> str:
    if _IMPORTS_TYPES.match(statement.text()):
        return ""
    parts = []
    for clause in syntax.find(statement, {"import_clause"}):
        for node in clause.named_children():
            if node.kind() == "named_imports":
                members = re.sub(r"\s+as\s+", ": ", _TYPE_MEMBER.sub("", node.text()))
                parts.append(f"const {members} = {loaded};")
            elif node.kind() == "namespace_import":
                parts.append(f"const {node.children()[-1].text()} = {loaded};")
            elif node.text() in names and "solution" in loaded:
                parts.append(f"const {node.text()} = {loaded}.default ?? {loaded}.{node.text()};")
            else:
                parts.append(f"const {node.text()} = {loaded}.default ?? {loaded};")
    return " ".join(parts) or f"{loaded};"
