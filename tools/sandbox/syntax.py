"""Reading and editing code by its syntax tree, the same way in every language."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from indict.tools import parsing
from indict.tools.sandbox.toolchain import WHOLE_FILE, Outline

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Node: TypeAlias = "SgNode"
Edit: TypeAlias = "tuple[SgNode, str]"

FUNCTIONS = frozenset(
    {
        *("function_definition", "function_declaration", "function_item", "method_declaration"),
        *("method_definition", "generator_function_declaration", "local_function_statement"),
    }
)
TYPES = frozenset(
    {
        *("class_definition", "class_declaration", "class_specifier", "struct_specifier"),
        *("struct_declaration", "record_declaration", "interface_declaration", "enum_declaration"),
        *("trait_declaration", "struct_item", "enum_item", "trait_item", "type_spec"),
        "abstract_class_declaration",
    }
)
CLOSURES = frozenset({"arrow_function", "function_expression", "generator_function", "lambda"})
_BODILESS = frozenset({"type_spec", "record_declaration"})
_VARIABLES = frozenset({"init_declarator", "var_spec", "const_spec"})
_FRAMEWORKS = re.compile(r"@Test\b|\[(Fact|Theory|Test\w*)\b|\bTEST(_\w+)?\(|extends \S*TestCase")
_ASSERTS = re.compile(r"assert|\bthrow\b|\babort\b|\bexit\b|\bdie\b|\bexpect", re.IGNORECASE)
_IDLE_CALL = re.compile(r"require|console\.log|printf|puts|System\.out|Console\.Write\w*")
_DEFINITION = re.compile(r"^[ \t]*(?:\w+ +)*?(?:def|class|function|fn|func) +(\w+) *[(:{<]", re.M)
_TEST_NAME = re.compile(r"test|Test|main$")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
# The size of a cache of what is read from files. It holds both versions of a large change.
FILES_KEPT = 256
# A tree takes far more memory than its text, so fewer are kept, and none of a long file.
_LONGEST_KEPT = 100_000
_kept_tree = lru_cache(maxsize=64)(parsing.parse)


def parse(language: str, code: str) -> Node:
    return (_kept_tree if len(code) <= _LONGEST_KEPT else parsing.parse)(language, code)


def walk(root: Node, stop: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Every node in source order, but none below a node for which `stop` holds."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if not stop(node):
            stack.extend(reversed(node.children()))


def find(root: Node, kinds: Iterable[str]) -> list[Node]:
    wanted = set(kinds)
    return [node for node in walk(root) if node.kind() in wanted]


def outermost(root: Node, kinds: Iterable[str]) -> list[Node]:
    wanted = set(kinds)
    return [node for node in walk(root, lambda n: n.kind() in wanted) if node.kind() in wanted]


def text_of(node: Node, field: str) -> str:
    child = node.field(field)
    return child.text() if child else ""


def name_node(node: Node) -> "SgNode | None":
    """The identifier that a definition defines. C and C++ bury it in declarators."""
    while not node.is_leaf():
        child = node.field("name") or node.field("declarator")
        if child is None and node.kind().endswith("_declarator") and node.named_children():
            child = node.named_children()[-1]
        if child is None:
            return None
        node = child
    return node


def name_of(node: Node) -> str:
    name = name_node(node)
    return name.text() if name else ""


def edit(code: str, edits: Iterable[Edit]) -> str:
    """`code` with nodes replaced. An edit inside another is dropped. Lines keep their numbers."""
    pieces, position = [], 0
    for node, text in sorted(edits, key=lambda e: (e[0].range().start.index, -len(e[0].text()))):
        start, end = node.range().start.index, node.range().end.index
        if start >= position:
            lost = code.count("\n", start, end) - text.count("\n")
            pieces += [code[position:start], text, "\n" * lost]
            position = end
    return "".join([*pieces, code[position:]])


def rename(language: str, code: str, names: Container[str], suffix: str) -> str:
    """`code` with `suffix` after each use of `names`, other than as a member of something."""
    edits = []
    for node in find(parse(language, code), {"identifier", "type_identifier", "name"}):
        before = code[max(0, node.range().start.index - 2) : node.range().start.index]
        parent = node.parent()
        is_keyword = parent and parent.kind() == "keyword_argument" and parent.child(0) == node
        if node.text() in names and not is_keyword and not before.endswith((".", "->", "::", "$")):
            edits.append((node, node.text() + suffix))
    return edit(code, edits)


def top_names(root: Node) -> set[str]:
    """The functions, types, variables and constants that a file defines at its top level."""
    kinds = FUNCTIONS | TYPES | _VARIABLES
    return {
        name_of(node)
        for node in walk(root, lambda n: n.kind() in kinds | CLOSURES)
        if node.kind() in kinds
        and not node.field("receiver")
        and (node.field("body") or node.kind() in {*_BODILESS, *_VARIABLES})
    } - {"", "_"}


def defined_names(language: str, code: str) -> set[str]:
    root = parse(language, code)
    names, has_errors = set(), False
    for node in walk(root):
        kind = node.kind()
        if kind in FUNCTIONS or (kind in TYPES and (node.field("body") or kind in _BODILESS)):
            names.add(name_of(node))
        elif kind in CLOSURES and (parent := node.parent()):
            target = parent.field("name") or parent.field("left") or parent.field("key")
            names.add(target.text().rpartition(".")[2] if target else "")
        elif kind == "ERROR":
            has_errors = True
            names.update(re.findall(r"\w[ *&]+(\w+) *\([^()]*\)\s*\{", node.text()))
    if has_errors:
        # An error can hide the definitions around it, as well as those in it.
        names.update(_DEFINITION.findall(code))
    return {name for name in names if name.isidentifier()} - {"if", "for", "while", "exports"}


def identifiers(names: Sequence[str]) -> list[str]:
    """A distinct snake_case identifier for each of `names`."""
    taken: list[str] = []
    for name in names:
        base = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60] or "check"
        unique, number = base, 1
        while unique in taken:
            number += 1
            unique = f"{base}_{number}"
        taken.append(unique)
    return taken


def syntax_error(root: Node, *, exact: bool) -> str | None:
    """The first error's line.

    A grammar that is not `exact` rejects some valid code, such as C with macros. Then only
    brackets that do not match count.
    """
    errors = [
        node
        for node in walk(root)
        if node.kind() == "ERROR" or (node.is_leaf() and not node.text() and node.parent())
    ]
    if not errors:
        return None
    if not exact:
        tokens = Counter(node.text() for node in walk(root) if node.is_leaf())
        balanced = all(tokens[left] == tokens[right] for left, right in _BRACKETS.items())
        if balanced or re.search(r"^\s*#\s*(if|define)", root.text(), re.MULTILINE):
            return None
    line = errors[0].range().start.line
    lines = root.text().split("\n")
    shown = lines[min(line - root.range().start.line, len(lines) - 1)].strip()[:60]
    return f"line {line + 1}: {shown}"


def outline_program(root: Node, *, entry: str | None, exact: bool) -> Outline:
    """The outline of a test file that is one program: a script, or one that starts at `entry`."""
    error = syntax_error(root, exact=exact)
    if _FRAMEWORKS.search(root.text()):
        return Outline([WHOLE_FILE], error=error)  # The build will name the missing framework.
    leaves = [node for node in walk(root) if node.is_leaf() and "comment" not in node.kind()]
    words = Counter(word for leaf in leaves for word in re.findall(r"\w+", leaf.text()))
    functions = [node for node in outermost(root, FUNCTIONS) if node.field("body")]
    idle = [
        node
        for node in functions
        if words[name_of(node)] == 1
        and name_of(node) != entry
        and _ASSERTS.search(text_of(node, "body"))
    ]
    if re.search(r"get(Declared)?Methods|get_class_methods|get_defined_f|GetMethods", root.text()):
        idle = []
    uncalled = [name_of(node) for node in idle if _TEST_NAME.match(name_of(node))]
    # Whatever calls something outside the idle functions may be a test, since a crash fails it.
    calls = [
        node
        for node in walk(root, lambda n: n in idle)
        if re.search(
            r"call_expression|invocation|^(new|throw|assert|exit|object_creation)_", node.kind()
        )
        and not _IDLE_CALL.fullmatch(node.children()[0].text())
    ]
    has_entry = entry is None or words[entry] > 0
    if not has_entry or (not calls and (idle or entry is None)):
        return Outline([], uncalled or [name_of(node) for node in idle], error)
    return Outline([WHOLE_FILE], uncalled, error)
