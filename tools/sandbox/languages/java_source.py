"""A Java file's package, imports and classes, read from its syntax tree."""

from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_NAMES = ("identifier", "scoped_identifier", "asterisk")
_SYSTEM = ("System", "java.lang.System")


def declarations(root: Node, kind: str) -> list[Node]:
    """Those of the kind `package` or `import`."""
    return list(root.find_all(kind=f"{kind}_declaration"))


def dotted_name(declaration: Node) -> str:
    """What a package or an import declares, such as `java.util.*`, without any comment in it."""
    return _dotted([node for node in declaration.named_children() if node.kind() in _NAMES])


def _dotted(parts: list[Node]) -> str:
    leaves = (leaf for part in parts for leaf in syntax.find(part, {"identifier", "asterisk"}))
    return ".".join(leaf.text() for leaf in leaves)


def package_of(code: str) -> str:
    """It reads Kotlin's too, which has no semicolon."""
    root = syntax.parse("java", code)
    word = next((node for node in syntax.walk(root) if node.kind() == "package"), None)
    name = word and next((node for node in word.next_all() if node.kind() in _NAMES), None)
    return _dotted([name]) if name else ""


def without(code: str, *kinds: str) -> str:
    """`code` without its package or its imports."""
    root = syntax.parse("java", code)
    return syntax.edit(code, [(node, "") for kind in kinds for node in declarations(root, kind)])


def modifier(declaration: Node, word: str) -> "Node | None":
    lists = (node for node in declaration.children() if node.kind() == "modifiers")
    return next((node for one in lists for node in one.children() if node.kind() == word), None)


def top_types(root: Node) -> list[Node]:
    """The classes and their like, also in a file that has syntax errors around them."""
    return syntax.outermost(root, {*syntax.TYPES, "annotation_type_declaration"})


def public_name(root: Node) -> str | None:
    """The name of the first public type, which javac wants for the file even if it is broken."""
    if public := [node for node in top_types(root) if modifier(node, "public")]:
        return syntax.name_of(public[0])
    for word in (node for error in root.find_all(kind="ERROR") for node in error.children()):
        before, after = word.prev(), word.next()
        if word.kind() == "class" and before and after and "public" in before.text().split():
            return after.text()
    return None


def with_exits(code: str, replacement: str) -> str:
    """`code`, calling `replacement` in place of `System.exit`."""
    edits: list[syntax.Edit] = []
    for call in syntax.parse("java", code).find_all(kind="method_invocation"):
        owner, name = call.field("object"), call.field("name")
        if owner and name and name.text() == "exit" and owner.text() in _SYSTEM:
            edits += zip((owner, name), replacement.split("."), strict=True)
    return syntax.edit(code, edits)
