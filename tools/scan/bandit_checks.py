"""Bandit, run in process with the tests that rules/python.yml names."""

import ast
import io
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from bandit.core import config, meta_ast, metrics, node_visitor, test_set

from indict.schema.python_source import parse_python
from indict.tools.scan.matching import Hit
from indict.tools.scan.rules import rulebook
from indict.tools.scan.source import Source

_FILENAME = "./<scanned>"
# Bandit keeps its settings on shared functions.
_LOCK = threading.Lock()


def bandit_hits(source: Source) -> tuple[list[Hit], list[int]]:
    """Bandit's findings under our rules' names, and the lines of what it could not be given."""
    with _LOCK:
        tests = _tests()
        tree, unparsed = _parsable_part(source)
        visitor = node_visitor.BanditNodeVisitor(
            _FILENAME, io.BytesIO(), meta_ast.BanditMetaAst(), tests, False, {}, metrics.Metrics()
        )
        # Left alone, bandit logs a test that crashes and goes on as if it had passed.
        visitor.tester.report_error = _raise
        # Its own walk is recursive and visits every node; the chosen tests need only these.
        wanted = (ast.Import, ast.ImportFrom, ast.Call)
        nodes = [node for node in ast.walk(tree) if isinstance(node, wanted)]
        for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            visitor.pre_visit(node)
            visitor.visit(node)
    named = rulebook("python").bandit
    hits = [
        Hit(
            *named[issue.test_id],
            min(issue.linerange),
            max(issue.linerange),
            "unknown",
            issue.test_id,
        )
        for issue in visitor.tester.results
        if issue.test_id in named
    ]
    return hits, unparsed


def _parsable_part(source: Source) -> tuple[ast.Module, list[int]]:
    """The top-level statements that this Python parses, and a line of each that it does not."""
    with suppress(SyntaxError, ValueError):
        return parse_python(source.code), []
    tree, unparsed = ast.Module([], []), []
    for statement in source.root.named_children():
        above = statement.range().start.line
        try:
            tree.body += ast.increment_lineno(parse_python(statement.text()), above).body
        except (SyntaxError, ValueError) as error:
            unparsed.append(above + (getattr(error, "lineno", None) or 1))
    return tree, unparsed


@cache
def _tests() -> Any:
    profile = {"include": set(rulebook("python").bandit)}
    return test_set.BanditTestSet(config.BanditConfig(), profile)


def _raise(test: str, context: object, error: Exception) -> None:
    raise RuntimeError(f"bandit's test {test} raised {error!r}") from error
