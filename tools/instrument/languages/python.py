"""Python. No line can be added, so marks go into the statements and expressions that are there."""

import re
import sys
from collections.abc import Sequence

from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    own_nodes,
    parts,
    recorder,
)
from indict.tools.instrument.edits import Edits, start
from indict.tools.instrument.shapes import (
    FRACTION,
    NUMBER,
    TRIPPED,
    WORD,
    Maker,
    NoValue,
    Shape,
    is_null,
    part_of,
    read_shape,
    value_of,
)
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_LOOPS = ("for_statement", "while_statement")
_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_HEADS = {"if_statement": "condition", "while_statement": "condition", "for_statement": "right"}
_HEADS |= {"match_statement": "subject"}
_SIGNATURE = re.compile(r"\b(overload|abstractmethod|Protocol)\b")
_FORMALITY = re.compile(r"(pass|\.\.\.)$|raise NotImplementedError")
_INERT = re.compile(r"(import|from|pass)\b|__all__\s*(:.*)?\+?=|\.\.\.$")


def _statements(block: Node) -> list[Node]:
    """The statements of a block that follow its docstring and its `from __future__` lines."""
    statements = parts(block)
    first = parts(statements[0]) if statements else []
    if len(first) == 1 and statements[0].kind() == "expression_statement":
        statements = statements[first[0].kind().endswith("string") :]
    return [one for one in statements if one.kind() != "future_import_statement"]


def _run_before(edits: Edits, statements: Sequence[Node], call: str) -> bool:
    """Make `call`, which gives None, the first thing that the statements do, if they do any."""
    for node in statements:
        kind, head = node.kind(), None
        if kind == "try_statement":
            if _run_before(edits, parts(node.field("body")), call):
                return True
        elif kind in _HEADS:
            head = node.field(_HEADS[kind])
        elif kind == "with_statement":
            head = parts(syntax.find(node, {"with_item"})[0])[0]
            while head.kind() in ("as_pattern", "parenthesized_expression", "tuple"):
                head = parts(head)[0]
        elif kind == "decorated_definition":
            head = parts(parts(node)[0])[0]
        elif kind == "function_definition":
            defaults = (one.field("value") for one in parts(node.field("parameters")))
            head = next(filter(None, defaults), None)
        elif kind == "class_definition":
            if bases := node.field("superclasses"):
                edits.insert(start(bases) + 1, f"*({call} or ()), ")
            else:
                edits.insert(start(child(node, ":") or node), f"(*({call} or ()))")
            return True
        else:
            edits.wrap(node, f"{call}; ", "")
            return True
        if head:
            edits.wrap(head, f"({call} or (", "))")
            return True
    return False


def _mark_end(edits: Edits, block: "Node | None", name: str, mark: int) -> None:
    """Mark each way in which control can fall off the end of a block."""
    statements = [one for one in parts(block) if one.kind() not in _DEFINITIONS]
    if not statements:
        return
    node, call = statements[-1], f"{name}.leave({mark})"
    kind, otherwise = node.kind(), child(node, "else_clause")
    blocks = [otherwise.field("body")] if otherwise else []
    if kind == "if_statement":
        branches = [node, *(one for one in parts(node) if one.kind() == "elif_clause")]
        blocks += [one.field("consequence") for one in branches]
        if not otherwise and (condition := branches[-1].field("condition")):
            edits.wrap(condition, "(", f") or {call}")
    elif kind in _LOOPS and (body := node.field("body")) and (head := node.field(_HEADS[kind])):
        for jump in own_nodes(body, {"break_statement"}, _LOOPS):
            edits.wrap(jump, f"{call}; ", "")
        if not otherwise and kind == "while_statement":
            edits.wrap(head, "(", f") or {call}")
        elif not otherwise:
            through = "through_async" if child(node, "async") else "through"
            edits.wrap(head, f" {name}.{through}({mark}, (", "))")
    elif kind == "try_statement":
        handlers = [child(one, "block") for one in parts(node) if one.kind().startswith("except")]
        blocks = [*(blocks or [node.field("body")]), *handlers]
    elif kind == "with_statement":
        blocks = [node.field("body")]
    elif kind == "match_statement":
        blocks = [case.field("consequence") for case in parts(node.field("body"))]
    elif kind not in ("return_statement", "raise_statement"):
        edits.wrap(node, "", f"; {call}")
    for inner in blocks:
        _mark_end(edits, inner, name, mark)


def _trace(edits: Edits, root: Node, marked: Marked) -> None:
    name = f"_indict_{file_id(marked)}"
    source = recorder("python", marked)
    load = f"__import__('builtins').exec({source!r}, {{'scope': (lambda: 0).__globals__}})"
    if not _run_before(edits, _statements(root), load):
        edits.append(load)
    for site, mark in marked:
        enter = f"{name}.enter({mark})"
        if site.node.kind() == "lambda":
            edits.wrap(site.body, f"{name}.leave({mark}, {enter} or (", "))")
            continue
        if not _run_before(edits, _statements(site.body), enter):
            edits.wrap(parts(site.body)[0], "", f"; {enter}; {name}.leave({mark})")
            continue
        _mark_end(edits, site.body, name, mark)
        yields = site.own("yield")
        for node in site.own("return_statement"):
            if value := parts(node):
                edits.wrap(value[0], f" {name}.{'ended' if yields else 'leave'}({mark}, (", "))")
            else:
                edits.wrap(node, f"{name}.leave({mark}); ", "")
        for node in yields:
            if not (value := parts(node)):
                edits.replace(node, f"yield {name}.leave({mark})")
            elif not child(node, "from"):
                edits.wrap(value[0], f" {name}.leave({mark}, (", "), True)")


def _is_traceable(site: Site) -> bool:
    """Compilers such as Numba's read a function's code, and know nothing of a recorder."""
    decorators = [one.text() for one in parts(site.extent[-1]) if one.kind() == "decorator"]
    if any(re.match(r"@(\w+\.)*(n?jit|vectorize|script)\b", text) for text in decorators):
        return False
    statements = _statements(site.body) if site.node.kind() != "lambda" else []
    return not statements or any(one.kind() != "function_definition" for one in statements)


def _instance(module: str, name: str, inner: Shape) -> str:
    if known := _LIBRARY_VALUES.get(f"{module.partition('.')[0].lstrip('_')}.{name}"):
        return known
    if module == "builtins" or not re.fullmatch(r"[\w.]+", name):
        raise NoValue
    kind = f"__import__('sys').modules[{str(module)!r}].{name}"
    if inner[0] in ("record", "dict", "list", "set"):
        fill = {"record": "dict.update", "list": "list.extend"}.get(inner[0], f"{inner[0]}.update")
        return f"(lambda c: [o := c.__new__(c), {fill}(o, {_part(inner)})][0])({kind})"
    if inner[0] != "object":
        return f"{inner[0]}.__new__({kind}, {value_of(inner, _MAKERS)})"
    if module.partition(".")[0].lstrip("_") in sys.stdlib_module_names:
        raise NoValue
    fill = f"o.__dict__.update({_record(inner[1])})" if inner[1] else "0"
    return f"(lambda o: [o, {fill}][0])(object.__new__({kind}))"


def _part(shape: Shape | None = None) -> str:
    return part_of(shape or ["str"], _MAKERS)


def _record(fields: dict[str, Shape]) -> str:
    return "{" + ", ".join(f"{key!a}: {_part(shape)}" for key, shape in fields.items()) + "}"


_LIBRARY_VALUES = {
    "builtins.function": f"(lambda *_, **__: {WORD!r})",
    "builtins.generator": f"(item for item in [{WORD!r}])",
    "pathlib.PosixPath": f"__import__('pathlib').Path('/{WORD}')",
    "pathlib.PurePosixPath": f"__import__('pathlib').PurePosixPath('/{WORD}')",
    "decimal.Decimal": f"__import__('decimal').Decimal('{FRACTION}')",
    "fractions.Fraction": f"__import__('fractions').Fraction({NUMBER}, 3)",
    "datetime.datetime": "__import__('datetime').datetime(1979, 1, 9)",
    "datetime.date": "__import__('datetime').date(1979, 1, 9)",
    "datetime.timedelta": f"__import__('datetime').timedelta({NUMBER})",
    "uuid.UUID": f"__import__('uuid').UUID(int={NUMBER})",
    "re.Match": f"__import__('re').match('.+', {WORD!r})",
    "re.Pattern": f"__import__('re').compile({WORD!r})",
    "collections.OrderedDict": f"__import__('collections').OrderedDict({WORD}={NUMBER})",
    "collections.deque": f"__import__('collections').deque([{NUMBER}])",
}
_MAKERS: dict[str, Maker] = {
    "null": lambda: "None",
    "bool": lambda: "True",
    "int": lambda: NUMBER,
    "float": lambda: FRACTION,
    "str": lambda: repr(WORD),
    "bytes": lambda: f"b{WORD!r}",
    "bytearray": lambda: f"bytearray(b{WORD!r})",
    "list": lambda item=None: f"[{_part(item)}]",
    "set": lambda item=None: f"{{{_part(item)}}}",
    "frozenset": lambda item=None: f"frozenset([{_part(item)}])",
    "tuple": lambda *items: f"({', '.join(map(_part, items)) or _part()},)",
    "dict": lambda key=None, value=None: f"{{{_part(key)}: {_part(value)}}}",
    "record": _record,
    "instance": _instance,
    "yields": _part,
}


def _hollow(edits: Edits, site: Site, text: str) -> None:
    declared = re.match(r"(?:Optional\[)?(\w*)", syntax.text_of(site.node, "return_type"))
    shape = read_shape(text) or [declared[1].lower() if declared else ""]
    if is_null(shape) or site.own_name in ("__init__", "__new__"):
        raise NoValue
    value = value_of(shape, _MAKERS)
    if site.node.kind() == "lambda":
        edits.replace(site.body, f"({value}", closing=")")
    else:
        _replace_body(edits, site, f"{'yield' if site.own('yield') else 'return'} {value}")


def _trip(edits: Edits, site: Site) -> None:
    error = f"RuntimeError({TRIPPED!r})"
    if site.node.kind() == "lambda":
        edits.replace(site.body, f"((_ for _ in ()).throw({error})", closing=")")
    else:
        _replace_body(edits, site, f"raise {error}" + "; yield" * bool(site.own("yield")))


def _replace_body(edits: Edits, site: Site, statement: str) -> None:
    statements = _statements(site.body) or parts(site.body) or [site.body]
    edits.replace(statements[0], statement, through=statements[-1])


def _body_of(node: Node) -> "Node | None":
    """None for a signature whose body is a formality, and which nothing is meant to run."""
    body, holders = node.field("body"), node.ancestors()[:3]
    if body is None or node.kind() == "lambda":
        return body
    decorators = [one.text() for one in parts(holders[0]) if one.kind() == "decorator"]
    bases = [syntax.text_of(one, "superclasses") for one in holders]
    if not _SIGNATURE.search(" ".join([*decorators, *bases])):
        return body
    return None if all(_FORMALITY.match(one.text()) for one in _statements(body)) else body


def _is_public(site: Site) -> bool:
    names = site.name.partition("(")[0].split(".")
    return not site.is_anonymous and not any(re.fullmatch(r"_.*(?<!__)", one) for one in names)


PYTHON = Dialect(
    functions={"function_definition"},
    closures={"lambda"},
    bindings={"assignment": "left", "pair": "key"},
    scopes={"class_definition"},
    wrappers={"decorated_definition", "expression_statement"},
    exits=r"(sys\.)?exit|quit|os\.(_exit|abort)",
    is_inert=lambda node: bool(_INERT.match(node.text())),
    is_public=_is_public,
    is_traceable=_is_traceable,
    body_of=_body_of,
    trace=_trace,
    hollow=_hollow,
    trip=_trip,
)
