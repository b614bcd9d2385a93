"""Reading a file of any language into the common tree, with the readers that grammar.yml names."""

from functools import cache
from importlib.resources import files

import yaml

from indict.tools.scan import lower_expressions, lower_statements
from indict.tools.scan.lowering import Lowering, Reader
from indict.tools.scan.source import Source
from indict.tools.scan.tree import Node


def read_tree(source: Source) -> tuple[Node, dict[Node, str]]:
    """The file's common tree and each function's class. Broken code gives what parsed of it."""
    lower = Lowering(source.language, _readers())
    return lower(source.root), lower.functions


@cache
def _readers() -> dict[str, Reader]:
    table = yaml.safe_load((files(__package__) / "grammar.yml").read_text("utf-8"))
    readers = vars(lower_expressions) | vars(lower_statements)
    return {
        kind: readers[f"read_{name}"] for name, kinds in table.items() for kind in kinds.split()
    }
