"""What a source file defines outside its functions, and which of that other code can use."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from indict.nodes.drafting.bindings import exported_names, imported_names, is_required, targets
from indict.tools.project.literals import bare_code
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

# A `declaration` is a C prototype, and a `variable` is one that only a script's own lines read.
Kind = Literal["function", "type", "value", "variable", "declaration", "import", "export"]
Name = tuple[str, ...]

SCRIPTS = frozenset({"javascript", "typescript"})
FUNCTIONS = syntax.FUNCTIONS | {
    *("constructor_declaration", "compact_constructor_declaration", "method_elem"),
    *("function_signature_item", "method_signature", "abstract_method_signature"),
    "function_signature",
}
CLOSURES = syntax.CLOSURES | {
    *("func_literal", "lambda_expression", "closure_expression", "anonymous_function"),
}
TYPES = syntax.TYPES | {
    *("type_alias_declaration", "internal_module", "type_alias"),
    *("enum_specifier", "union_specifier", "union_item", "type_item", "mod_item"),
    *("alias_declaration", "delegate_declaration", "annotation_type_declaration"),
}
_VALUES = frozenset(
    {
        *("variable_declarator", "const_item", "static_item", "macro_definition", "enum_variant"),
        *("preproc_def", "preproc_function_def", "enumerator", "enum_constant", "enum_case"),
        *("enum_member_declaration", "enum_assignment", "field_definition", "property_signature"),
        *("public_field_definition", "const_element", "property_element", "const_spec", "var_spec"),
    }
)
_NOT_ENTERED = frozenset(
    {
        *("static_initializer", "for_statement", "while_statement", "foreach_statement"),
        *("for_in_statement", "with_statement", "macro_invocation", "global_statement"),
        *("operator_declaration", "destructor_declaration", "indexer_declaration", "arguments"),
    }
)
_OPEN_TYPES = re.compile(r"interface|enum|trait|annotation")
_ENTRIES = frozenset({"main", "Main", "init"})
_OWN_FIELD = re.compile(r"\b(?:self|this)\.(#?\w+)\s*(?::[^=\n]+)?=(?!=)")
_HEADERS = (".h", ".hpp", ".hh", ".hxx")
_DEEPEST = 60


@dataclass(frozen=True)
class Definition:
    # Its owners, then its own name.
    name: Name
    kind: Kind
    is_public: bool
    # The line that introduces it.
    heading: str
    # What tells it from an overload, or a setter from its getter.
    signature: str = ""


@lru_cache(maxsize=syntax.FILES_KEPT)
def definitions(grammar: str, path: str, text: str) -> tuple[Definition, ...]:
    return tuple(_Reader(grammar, path, text).read())


class _Reader:
    def __init__(self, grammar: str, path: str, text: str) -> None:
        self.grammar, self.path, self.text = grammar, path, text
        self.lines = text.split("\n")
        self.root = syntax.parse(grammar, text.replace("\0", " "))
        self.is_c = grammar in ("c", "cpp")
        self.exports, self.offered = exported_names(grammar, self.root)

    def read(self) -> Iterator[Definition]:
        found = list(self._within(self.root, (), True, 0))
        is_module = self.grammar in SCRIPTS and bool(self.exports)
        steps = self._words_of_steps()
        hidden = {one.name for one in found if not one.is_public and one.kind != "import"}
        for one in found:
            if is_module:
                # The export stands for the definition itself.
                is_offered = len(one.name) > 1 and one.name[0] in self.offered
                one = replace(one, is_public=one.is_public and is_offered)
            elif one.kind == "value" and len(one.name) == 1 and one.name[0] in steps:
                one = replace(one, kind="variable", is_public=False)
            elif self.is_c and one.kind == "function" and one.name in hidden:
                one = replace(one, is_public=False)
            yield one
        yield from (Definition((name,), "export", True, "") for name in self.exports)

    def _words_of_steps(self) -> set[str]:
        """The lower-case names that a script's top-level statements read, and no function does."""
        if self.grammar not in (*SCRIPTS, "python", "php"):
            return set()
        holders = syntax.outermost(self.root, FUNCTIONS | CLOSURES | TYPES)
        inside = {word for node in holders for word in re.findall(r"\w+", node.text())}
        words = Counter(re.findall(r"\b[a-z]\w*", bare_code(self.grammar, self.text)))
        return {word for word, count in words.items() if count > 1} - inside

    def _within(self, node: Node, owner: Name, is_open: bool, depth: int) -> Iterator[Definition]:
        for child in node.named_children() if depth < _DEEPEST else []:
            yield from self._at(child, owner, is_open, depth + 1)

    def _at(self, node: Node, owner: Name, is_open: bool, depth: int) -> Iterator[Definition]:
        kind = node.kind()
        if (imports := imported_names(self.grammar, node)) is not None:
            is_passed_on = node.text().startswith("pub ") or (
                self.path.endswith("__init__.py") and node.text().startswith("from .")
            )
            yield from (self._one(node, (*owner, n), "import", is_passed_on) for n in imports)
        elif kind in FUNCTIONS:
            yield from self._function(node, owner, is_open)
        elif kind in TYPES and (name := node.field("name")):
            if node.field("body") or not kind.endswith("_specifier"):
                full = (*owner, name.text())
                is_public = is_open and self._is_public(node, full)
                yield self._one(node, full, "type", is_public)
                # An enumerator of C stands on its own.
                inner = owner if kind == "enum_specifier" else full
                yield from self._within(node, inner, is_public, depth)
        elif kind == "impl_item":
            target = re.findall(r"\w+", syntax.text_of(node, "type").partition("<")[0])
            yield from self._within(node, (*owner, *target[-1:]), True, depth)
        elif kind == "namespace_definition":
            is_named = bool(node.field("name")) or not self.is_c
            yield from self._within(node, owner, is_open and is_named, depth)
        elif self.is_c and kind in ("declaration", "field_declaration", "type_definition"):
            yield from self._c_declaration(node, owner, is_open, depth)
        elif names := self._value_names(node, owner):
            yield from self._values(node, names, is_open, depth)
        elif kind in CLOSURES:
            # A script may wrap all its code in a function that it calls at once.
            if self.grammar in SCRIPTS and not owner:
                yield from self._within(node, owner, False, depth)
        elif kind == "if_statement" and "__name__" in syntax.text_of(node, "condition"):
            yield from self._within(node, owner, False, depth)
        elif kind not in _NOT_ENTERED and not (kind == "block" and self.grammar == "java"):
            yield from self._within(node, owner, is_open, depth)

    def _function(self, node: Node, owner: Name, is_open: bool) -> Iterator[Definition]:
        name = (*owner, *function_name(node))
        if name == owner:
            return
        is_public = name[-1] in _ENTRIES or (is_open and self._is_public(node, name))
        one = self._one(node, name, "function", is_public)
        if self.grammar in ("java", "csharp", "cpp"):
            one = replace(one, signature=signature_of(node))
        elif re.search(r"\bset +\w+\(", one.heading) or ".setter" in decorators_of(node):
            one = replace(one, signature="set")
        yield one
        if owner and self.grammar in (*SCRIPTS, "python"):
            is_set_up = is_open and name[-1] in ("__init__", "constructor")
            for field in dict.fromkeys(_OWN_FIELD.findall(node.text())):
                yield Definition((*owner, field), "value", is_set_up and field[0] not in "_#", "")
        parameters = node.field("parameters")
        for parameter in parameters.named_children() if parameters else []:
            promoted = re.match(r"(public|protected|private|readonly)\b", parameter.text())
            target = parameter.field("name") or parameter.field("pattern")
            if promoted and target and owner:
                is_public = is_open and promoted[1] != "private"
                yield self._one(parameter, (*owner, target.text().lstrip("$")), "value", is_public)

    def _c_declaration(
        self, node: Node, owner: Name, is_open: bool, depth: int
    ) -> Iterator[Definition]:
        declarators = node.field_children("declarator")
        is_type = node.kind() == "type_definition"
        if shape := node.field("type"):
            is_unnamed = is_type and not shape.field("name") and shape.kind() != "enum_specifier"
            alias = [syntax.name_of(one) for one in declarators[:1]] if is_unnamed else []
            yield from self._at(shape, (*owner, *alias), is_open, depth)
        for declarator in declarators:
            name = (*owner, *_c_name(declarator))
            is_prototype = bool(re.match(r"[\s*&]*[\w~:]+\s*\(", declarator.text()))
            kind: Kind = "type" if is_type else "value"
            is_public = is_open and self._is_public(node, name)
            if not is_type and (is_prototype or node.text().startswith("extern")):
                kind = "declaration"
                is_public &= bool(owner) or self.path.endswith(_HEADERS)
            if name != owner:
                yield self._one(node, name, kind, is_public)

    def _value_names(self, node: Node, owner: Name) -> list[Name]:
        kind, parent = node.kind(), node.parent()
        within = parent.kind() if parent else ""
        if kind in ("assignment", "assignment_expression") and (left := node.field("left")):
            if left.kind() == "member_expression":
                parts = tuple(part for part in left.text().split(".") if part != "prototype")
                is_plain = all(part.replace("$", "_").isidentifier() for part in parts)
                return [parts] if is_plain and "exports" not in parts else []
            return [] if self.grammar in SCRIPTS else [(*owner, name) for name in targets(left)]
        if kind == "function_call_expression":
            return [(name,) for name in re.findall(r"^define\(\s*['\"](\w+)", node.text())]
        if within == "enum_body" and kind == "property_identifier":
            return [(*owner, node.text())]
        if owner and kind in ("pair", "shorthand_property_identifier"):
            value = node.field("value")
            is_method = value is None or value.kind() in CLOSURES
            return [(*owner, (node.field("key") or node).text().strip("'\""))] * is_method
        is_member = kind in ("field_declaration", "property_declaration") or (
            kind.endswith("parameter") and within.endswith(("parameters", "parameter_list"))
            and (record := parent and parent.parent()) is not None
            and record.kind() == "record_declaration"
        )  # fmt: skip
        if kind not in _VALUES and not is_member:
            return []
        named = node.field_children("name") or node.field_children("property")
        named = named or node.named_children()[: kind == "const_element"]
        return [(*owner, name) for one in named for name in targets(one)]

    def _values(
        self, node: Node, names: list[Name], is_open: bool, depth: int
    ) -> Iterator[Definition]:
        value = node.field("value") or node.field("right")
        shape = value.kind() if value else ""
        for name in names:
            if value and is_required(value):
                yield self._one(node, name, "import", False)
                continue
            is_public = is_open and self._is_public(node, name)
            yield self._one(node, name, "function" if shape in CLOSURES else "value", is_public)
            if value and shape in ("object", "class"):
                yield from self._within(value, name, is_public, depth)
        if value and shape == "assignment":
            yield from self._at(value, names[0][:-1], is_open, depth + 1)

    def _one(self, node: Node, name: Name, kind: Kind, is_public: bool) -> Definition:
        line = (node.field("name") or node.field("declarator") or node).range().start.line
        return Definition(name, kind, is_public, self.lines[line].strip()[:200])

    def _is_public(self, node: Node, name: Name) -> bool:
        """By the language's own notion, whatever the owner is."""
        last, words = name[-1], self._modifiers(node)
        holder = next((up for up in node.ancestors() if up.kind() in (*TYPES, "impl_item")), None)
        is_open_type = holder is not None and bool(_OPEN_TYPES.search(holder.kind()))
        if self.grammar == "go":
            return last[:1].isupper()
        if self.grammar == "rust":
            is_of_trait = holder is not None and holder.field("trait") is not None
            is_exported = (before := node.prev()) is not None and "macro_export" in before.text()
            return "pub" in words or is_open_type or is_of_trait or is_exported
        if self.is_c:
            return self._is_public_in_c(node, words, holder)
        if "private" in words:
            return False
        if self.grammar == "csharp":
            is_shown = bool(words & {"public", "protected", "internal"})
            return is_shown or is_open_type or holder is None or node.kind() == "parameter"
        is_special = last.startswith("__") and (last.endswith("__") or self.grammar == "php")
        return self.grammar == "java" or is_special or last[:1] not in "_#"

    def _is_public_in_c(self, node: Node, words: set[str], holder: "Node | None") -> bool:
        if holder is None or holder.kind() == "enum_specifier":
            return "static" not in words or self.path.endswith(_HEADERS)
        body = holder.field("body")
        member = next((one for one in (node, *node.ancestors()) if one.parent() == body), node)
        labels = (one.text() for one in member.prev_all() if one.kind() == "access_specifier")
        return next(labels, "private" if holder.kind() == "class_specifier" else "") != "private"

    def _modifiers(self, node: Node) -> set[str]:
        """The keywords before a definition, which for a field belong to its whole declaration."""
        nodes = [node]
        if node.kind() in ("variable_declarator", "property_element", "const_element"):
            nodes += [up for up in node.ancestors()[:2] if up.kind().endswith("declaration")]
        return {
            word
            for one in nodes
            for child in one.children()
            if re.search("modifier|storage_class", child.kind())
            for word in re.findall(r"\w+", child.text())
        }


def function_name(node: Node) -> Name:
    """A function's name, after the type that its receiver or its own qualifier gives."""
    if declarator := node.field("declarator"):
        return _c_name(declarator)
    receiver = re.findall(r"\w+", syntax.text_of(node, "receiver").partition("[")[0])
    name = syntax.text_of(node, "name")
    return (*receiver[-1:], name) if name else ()


def signature_of(node: Node) -> str:
    found = node.field("parameters") or node.field("declarator")
    return " ".join(found.text().split()) if found else ""


def decorators_of(node: Node) -> str:
    parent = node.parent()
    above = parent.children() if parent and parent.kind() == "decorated_definition" else []
    return " ".join(one.text() for one in above if one.kind() == "decorator")


def _c_name(declarator: Node) -> Name:
    plain = re.sub(r"(?<!operator)<[^()]*?>(?=::)", "", declarator.text())
    if found := re.match(r"[\s*&]*((?:\w+::)*(?:operator\s*(?:\(\)|[^(]+)|~?\w+))\s*\(", plain):
        return tuple(found[1].replace(" ", "").split("::"))
    return (name,) if (name := syntax.name_of(declarator)) else ()
