"""Tests that live inside source files: putting the base's back into a draft's file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_TEST_ATTRIBUTE = re.compile(
    r"#\[\s*((\w+::)*(test|rstest|test_case)\b|cfg\s*\((?!\s*(not|any)).*\btest\b)", re.S
)
_ASSERTING_MACRO = re.compile(rb"(?:macro_rules!|\bas)\s+(assert|assert_eq|assert_ne|panic)\b")
_CONTAINERS = frozenset({"mod_item", "impl_item", "trait_item"})
_RUST_EXAMPLE = re.compile(r"(?s)(?:```|~~~).*?(?:```|~~~)")


@dataclass(frozen=True)
class _Part:
    """A stretch of a file, under a key that is the same in the base and in a draft."""

    key: tuple[str, ...]
    start: int
    end: int
    # `test` for an item that only tests see, `doc` for documentation, `end` for a block's end.
    kind: str


def _span(first: Node, last: Node) -> tuple[int, int]:
    return first.range().start.index, last.range().end.index


def _rust_parts(block: Node, scope: tuple[str, ...], end: int) -> Iterator[_Part]:
    seen: Counter[str] = Counter()
    leading: list[Node] = []
    inner = [node for node in block.named_children() if node.text().startswith(("//!", "/*!"))]
    for number, run in enumerate(_runs(inner)):
        yield _Part((*scope, "//!", str(number)), *_span(run[0], run[-1]), "doc")
    for node in block.named_children():
        if node.kind() == "attribute_item" or "comment" in node.kind():
            leading.append(node)
            continue
        attributes = [each for each in leading if each.kind() == "attribute_item"]
        docs = [each for each in leading if each.text().startswith(("///", "/**"))]
        leading = []
        is_test = any(_TEST_ATTRIBUTE.match(re.sub(r'"[^"]*"', "", a.text())) for a in attributes)
        name = syntax.text_of(node, "name") or re.split(r"[{;]", node.text(), maxsplit=1)[0]
        label = f"{is_test} {node.kind()} {' '.join(name.split())}"
        seen[label] += 1
        key, body = (*scope, label, str(seen[label])), node.field("body")
        if is_test:
            yield _Part(key, *_span(attributes[0], node), "test")
            continue
        start = (attributes or [node])[0].range().start.index
        for number, run in enumerate(_runs(docs)):
            yield _Part((*key, "///", str(number)), *_span(run[0], run[-1]), "doc")
        if not docs:
            yield _Part((*key, "///", "0"), start, start, "doc")
        if node.kind() in _CONTAINERS and body:
            yield from _rust_parts(body, key, body.range().end.index - 1)
    yield _Part(scope, end, end, "end")


def _runs(comments: list[Node]) -> list[list[Node]]:
    """`comments`, grouped where one follows another directly."""
    runs: list[list[Node]] = []
    for comment in comments:
        if runs and runs[-1][-1].next() == comment:
            runs[-1].append(comment)
        else:
            runs.append([comment])
    return runs


def _python_parts(block: Node, scope: tuple[str, ...], _end: int) -> Iterator[_Part]:
    statements = [node for node in block.named_children() if node.kind() != "comment"]
    if statements and re.match(r"""[rRuU]?['"]""", statements[0].text()):
        yield _Part(scope, *_span(statements[0], statements[0]), "doc")
    for statement in statements:
        node = statement.field("definition") or statement
        if node.kind().endswith("_definition") and (body := node.field("body")):
            yield from _python_parts(body, (*scope, syntax.name_of(node)), 0)


def _restored(
    language: str,
    parts_of: Callable[[Node, tuple[str, ...], int], Iterator[_Part]],
    examples: re.Pattern[str],
    old: bytes,
    new: bytes,
) -> bytes:
    before, after = old.decode(errors="replace"), new.decode(errors="replace")
    originals, parts = (
        {(p.kind, p.key): p for p in parts_of(syntax.parse(language, code), (), len(code))}
        for code in (before, after)
    )
    edits = []
    for key, part in parts.items():
        original = originals.get(key)
        was, now = (
            before[original.start : original.end] if original else "",
            after[part.start : part.end],
        )
        has_new_examples = examples.findall(was) and examples.findall(was) != examples.findall(now)
        if (part.kind == "test" and was != now) or (part.kind == "doc" and has_new_examples):
            edits.append((part.start, part.end, was))
    for key, original in originals.items():
        if original.kind == "test" and key not in parts:
            place = parts.get(("end", original.key[:-2])) or parts["end", ()]
            edits.append((place.start, place.end, f"\n{before[original.start : original.end]}\n"))
    for start, end, text in sorted(edits, reverse=True):
        after = after[:start] + text + after[end:]
    return after.encode() if edits else new


def with_base_rust_tests(old: bytes | None, new: bytes) -> bytes | None:
    """A draft's Rust file, with the base's `#[cfg(test)]` items and doc tests for its own."""
    if set(_ASSERTING_MACRO.findall(new)) - set(_ASSERTING_MACRO.findall(old or b"")):
        return old  # The tests would use the draft's own `assert!`.
    return _restored("rust", _rust_parts, _RUST_EXAMPLE, old or b"", new)


def with_base_doctests(old: bytes, new: bytes) -> bytes:
    """A draft's Python file, with the base's docstring wherever it changed a doctest."""
    return _restored("python", _python_parts, re.compile(r">>>(?:.*\S.*\n?)+"), old, new)


def only_rust_tests(code: str) -> str | None:
    """A source file with all but its tests blanked, each in its place. None if it has no test."""
    parts = _rust_parts(syntax.parse("rust", code), (), len(code))
    kept, position = [], 0
    for part in (part for part in parts if part.kind == "test"):
        kept += [re.sub(r".", " ", code[position : part.start]), code[part.start : part.end]]
        position = part.end
    return "".join(kept) or None
