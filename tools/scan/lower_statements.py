"""Readers for statements and declarations. grammar.yml says which node kinds each one reads."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from indict.tools.scan.lower_expressions import dotted
from indict.tools.scan.lowering import Lowering
from indict.tools.scan.tree import NOTHING, Node, children, field, text_of

_NAMES = ("identifier", "variable_name", "shorthand_property_identifier_pattern")
_CALLBACKS = ("lambda", "arrow", "closure", "literal", "anonymous", "function_expression")
_RENAMINGS = (
    re.compile(r"import\s+static\s+(?P<full>[\w.]+\.(?P<short>\w+))\s*;"),
    re.compile(r"using\s+(?P<short>\w+)\s*=\s*(?P<full>[\w.]+)\s*;"),
    re.compile(r"use\s+(?:function\s+)?(?P<full>[\w\\]+)\s+as\s+(?P<short>\w+)\s*;"),
)


def _assign(target: Node, value: Node, type_name: str = "", operator: str = "=") -> Node:
    if value.kind == "function" and not value.label and target.kind in ("name", "member"):
        value.label = target.label
    if type_name:
        # C#'s `A a = new(b)` names its type only once.
        if value.kind == "call" and value.parts[0] is NOTHING:
            value.parts = [Node("name", type_name), *value.parts[1:]]
        value = Node("typed", type_name, [value])
    return Node("assign", operator, [target, value])


def _bound_names(pattern: SgNode | None) -> Iterator[SgNode]:
    """The variables that a pattern or a declarator introduces."""
    if pattern is None:
        return
    if pattern.kind() in (*_NAMES, "implicit_parameter", "field_identifier"):
        yield pattern
    elif inner := pattern.field_children("name") or pattern.field_children("declarator"):
        for part in inner:
            yield from _bound_names(part)
    elif inner_pattern := field(pattern, "pattern", "left"):
        yield from _bound_names(inner_pattern)
    else:
        declared = text_of(pattern.field("type"))
        for part in children(pattern):
            if part.text() != declared:
                yield from _bound_names(part)


def _target(lower: Lowering, pattern: SgNode | None) -> Node:
    if pattern is None or not pattern.kind().endswith(("_pattern", "pair", "_declarator")):
        return lower(pattern)
    if pattern.kind() == "object_pattern":
        keywords = [
            Node("keyword", text_of(part.field("key") or name), [lower(name)])
            for part in children(pattern)
            for name in _bound_names(part)
        ]
        return Node("list", "", keywords)
    return Node("list", "", [lower(name) for name in _bound_names(pattern)])


def read_assign(lower: Lowering, syntax: SgNode) -> Node:
    target = _target(lower, field(syntax, "left", "name", "pattern"))
    operator = text_of(syntax.field("operator")).replace(".=", "+=") or "="
    return _assign(target, lower(field(syntax, "right", "value")), operator=operator)


def read_alias(lower: Lowering, syntax: SgNode) -> Node:
    return _assign(lower(syntax.field("alias")), lower(syntax.child(0)))


def read_variable(lower: Lowering, syntax: SgNode, type_name: str = "") -> Node:
    parts = children(syntax)
    if not parts:
        return NOTHING
    target = _target(lower, field(syntax, "name", "pattern", "property") or parts[0])
    given = field(syntax, "value", "default_value")
    if given is None and lower.language in ("csharp", "php") and len(parts) > 1:
        given = parts[-1]
    value = lower(given)
    if given is not None and given.kind() == "preproc_arg":
        written = given.text().split(" //")[0].split(" /*")[0].strip()
        is_string = written.startswith('"')
        value = Node("text", written.strip('"')) if is_string else Node("number", written)
    node = _assign(target, value, type_name or dotted(text_of(syntax.field("type"))))
    if otherwise := syntax.field("alternative"):
        return Node("block", "", [node, Node("if", "", [target, NOTHING, lower(otherwise)])])
    return node


def read_declaration(lower: Lowering, syntax: SgNode) -> Node:
    type_name = dotted(text_of(syntax.field("type")))
    if lower.language in ("c", "cpp"):
        parts = [_c_variable(lower, d, type_name) for d in syntax.field_children("declarator")]
        if not parts:
            return lower.block(children(syntax))
    else:
        parts = [
            read_variable(lower, part, type_name)
            if part.kind() == "variable_declarator"
            else lower(part)
            for part in children(syntax)
        ]
    for part in parts:
        if part.kind == "assign":
            part.syntax = lower.anchor or syntax
    return Node("block", "", parts)


def _c_variable(lower: Lowering, declarator: SgNode, type_name: str) -> Node:
    given = declarator.field("value")
    shape = declarator.field("declarator") if given else declarator
    name = next(_bound_names(shape), None)
    if shape is None or name is None:
        return lower(given)
    value, kind = (
        lower(given) if given and given.kind() != "argument_list" else NOTHING,
        shape.kind(),
    )
    constructor = Node("name", type_name)
    if kind == "array_declarator" and (length := shape.field("size")):
        inner = shape.field("declarator")
        # Of several dimensions, the first stands innermost; its length is left unknown.
        is_flat = inner is not None and inner.kind() != "array_declarator"
        value = Node("array", type_name, [lower(length) if is_flat else NOTHING, value])
    elif kind == "function_declarator":
        # Inside a function, C++'s `ifstream file(path);` parses as a prototype.
        passed = children(shape.field("parameters"))
        if lower.language == "c" or any(part.field("declarator") for part in passed):
            return NOTHING
        arguments = [Node("name", part.text()) for part in passed]
        value = Node("call", "new", [constructor, *arguments], declarator)
    elif given and kind == "identifier" and given.kind() in ("argument_list", "initializer_list"):
        arguments = list(value.parts) if value is not NOTHING else lower.each(given)
        value = Node("call", "new", [constructor, *arguments], declarator)
    is_buffer = kind in ("pointer_declarator", "array_declarator")
    return _assign(lower(name), value, type_name + "[]" * is_buffer)


def read_imports(lower: Lowering, syntax: SgNode) -> Node:
    pairs = _imported(syntax, "")
    return Node(
        "block", "", [_assign(Node("name", a), Node("module", b.strip("."))) for a, b in pairs]
    )


def read_renaming(lower: Lowering, syntax: SgNode) -> Node:
    """An import that hides a name's owner: Java's static one, and the aliases of C# and PHP."""
    if lower.language == "go":
        return lower.block(children(syntax))
    for pattern in _RENAMINGS:
        if found := pattern.fullmatch(syntax.text()):
            full = dotted(found["full"])
            return _assign(Node("name", found["short"]), Node("module", full))
    return NOTHING


def _imported(syntax: SgNode, prefix: str) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted name that it stands for."""
    kind = syntax.kind()
    if kind == "import_require_clause":
        module = text_of(syntax.field("source")).strip("\"'").removeprefix("node:")
        yield text_of(syntax.child(0)), dotted(module)
    elif kind == "import_spec":
        path = dotted(text_of(syntax.field("path")).strip('"`'))
        parts = [part for part in path.split(".") if not part.lstrip("v").isdigit()] or [path]
        yield text_of(syntax.field("name")) or parts[-1], ".".join(parts)
    elif kind in ("import_from_statement", "scoped_use_list") or syntax.field("source"):
        source = text_of(field(syntax, "module_name", "path", "source"))
        module = dotted(source.strip("\"'").removeprefix("node:"))
        inner = children(syntax)[:-1] if kind == "import_statement" else children(syntax)[1:]
        for part in inner:
            yield from _imported(part, f"{prefix}{module}.")
    elif kind in ("import_clause", "namespace_import"):
        for part in children(syntax):
            is_default = part.kind() == "identifier"
            yield from [(part.text(), prefix)] if is_default else _imported(part, prefix)
    elif kind in ("aliased_import", "import_specifier", "use_as_clause"):
        name = dotted(text_of(field(syntax, "name", "path")))
        yield text_of(syntax.field("alias")) or name, prefix + name
    elif kind == "dotted_name" and not prefix:
        package = syntax.text().partition(".")[0]
        yield package, package
    elif kind in ("dotted_name", "identifier", "scoped_identifier"):
        name = dotted(syntax.text())
        yield name.rpartition(".")[2], prefix + name
    else:
        for part in children(syntax):
            yield from _imported(part, prefix)


def read_function(lower: Lowering, syntax: SgNode) -> Node:
    head = syntax
    while not field(head, "parameters", "parameter") and head.kind() != "identifier":
        inner = head.field("declarator")
        if inner is None and head.kind() == "reference_declarator":
            inner = children(head)[-1]
        if inner is None:
            break
        head = inner
    listed = field(head, "parameters", "parameter")
    is_single = listed is not None and listed.kind() in ("identifier", "implicit_parameter")
    parameters = []
    for parameter in [listed] if listed and is_single else children(listed):
        type_name = dotted(text_of(parameter.field("type")))
        shape = parameter.field("declarator")
        if shape and shape.kind() in ("pointer_declarator", "array_declarator"):
            type_name += "[]"
        parameters += [
            Node("parameter", name.text(), [Node("typed", type_name)], lower.anchor or parameter)
            for name in _bound_names(parameter)
        ]
    is_callback = any(word in syntax.kind() for word in _CALLBACKS)
    name = "" if is_callback else dotted(text_of(field(head, "name", "declarator")))
    body = syntax.field("body") or (children(syntax)[-1] if is_callback else None)
    node = Node("function", name.rpartition(".")[2], [lower(body), *parameters])
    lower.functions[node] = lower.class_name
    return node


def read_class(lower: Lowering, syntax: SgNode) -> Node:
    outer, lower.class_name = lower.class_name, text_of(syntax.field("name"))
    node = lower.block(syntax.named_children())
    lower.class_name = outer
    return node


def read_if(lower: Lowering, syntax: SgNode) -> Node:
    kind = syntax.kind()
    if kind.startswith("preproc"):
        otherwise, body = syntax.field("alternative"), children(syntax)[1:]
        then = lower.block(body[:-1] if otherwise else body)
        return Node("if", "", [NOTHING, then, lower(otherwise)])
    if lower.language == "python" and kind == "conditional_expression":
        then, condition, *rest = lower.each(syntax)
        return Node("if", "", [condition, then, rest[-1] if rest else NOTHING])
    # An `else if` chain is kept flat, so that its length is no depth.
    start, clauses = lower(syntax.field("initializer")), [syntax]
    arms: list[Node] = []
    while clauses:
        clause = clauses.pop(0)
        if clause.kind() == "else_clause" and len(children(clause)) == 1:
            clause = children(clause)[0]
        is_chained = clause.kind() in (kind, "elif_clause", "else_if_clause")
        if not is_chained or (arms and clause.field("initializer")):
            arms.append(lower(clause))
            break
        arms += [lower(clause.field("condition")), lower(field(clause, "consequence", "body"))]
        clauses += clause.field_children("alternative")
    node = Node("if", "", arms + [NOTHING] * (1 - len(arms) % 2))
    return node if start is NOTHING else Node("block", "", [start, node])


def read_loop(lower: Lowering, syntax: SgNode) -> Node:
    head, parts = syntax, children(syntax)
    if parts and parts[0].kind() in ("range_clause", "for_clause"):
        head = parts[0]
    items, target = field(head, "right", "value"), field(head, "left", "name", "pattern")
    condition = head.field("condition")
    if lower.language == "php" and syntax.kind() == "foreach_statement" and len(parts) > 1:
        items, target = parts[:2]
    elif lower.language == "go" and head is syntax and len(parts) > 1:
        condition = parts[0]
    if items:
        bound = _target(lower, target or head.field("declarator"))
        start = _assign(bound, lower(items), operator="in")
        # The loop lasts as long as its items do, and its variable stands for them.
        extent = bound if bound.kind == "name" else NOTHING
    else:
        extent = lower(condition)
        start = lower(field(head, "initializer", "init", "initialize"))
    body = lower(syntax.field("body") or (parts[-1] if parts else None))
    step = lower(field(head, "update", "increment"))
    loop = Node("loop", "", [extent, Node("block", "", [body, step])])
    return Node("block", "", [start, loop, lower(syntax.field("alternative"))])


def read_switch(lower: Lowering, syntax: SgNode) -> Node:
    subject = field(syntax, "condition", "value", "subject")
    arms = children(syntax.field("body") or syntax)
    if not syntax.field("body"):
        subject = subject or (arms[0] if arms and lower.language == "csharp" else None)
        arms = [arm for arm in arms if arm.kind().endswith(("_case", "_arm"))]
    cases = []
    for arm in arms:
        parts = children(arm)
        is_default = arm.kind() != "match_arm" and text_of(arm.child(0)) == "default"
        label = NOTHING if is_default or not parts else lower(parts.pop(0))
        labels = label.parts if label.kind in ("list", "block") else [label]
        labels = [part for part in labels if part.label != "_"]
        cases.append(Node("case", "", [lower.block(parts), *labels]))
    switch = Node("switch", "", [lower(subject), *cases])
    return Node("block", "", [lower(syntax.field("initializer")), switch])


def read_try(lower: Lowering, syntax: SgNode) -> Node:
    body, handlers, last = [], [], []
    for part in children(syntax):
        if part.kind().startswith(("catch", "except")):
            handlers.append(lower(part.field("body") or children(part)[-1]))
        elif part.kind() == "finally_clause":
            last.append(lower(part))
        else:
            body.append(part)
    return Node("block", "", [Node("try", "", [lower.block(body), *handlers]), *last])


def read_return(lower: Lowering, syntax: SgNode) -> Node:
    return Node("exit", "return", [lower.block(children(syntax))])


def read_throw(lower: Lowering, syntax: SgNode) -> Node:
    return Node("exit", "throw", [lower.block(children(syntax))])


def read_break(lower: Lowering, syntax: SgNode) -> Node:
    return Node("exit", "break", [NOTHING])
