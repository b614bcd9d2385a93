"""Reading a declared type from its text, in the languages that write `Name<Arguments>`."""

import re

from indict.tools.instrument.dialect import Site, root_of
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node


def split_list(text: str) -> list[str]:
    """The items of a list, cut at the commas that are in no brackets."""
    items, depth = [""], 0
    for token in re.findall(r"->|=>|.", text, re.DOTALL):
        depth += (token in "<([") - (token in ">)]")
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items if item.strip()]


def split_type(text: str) -> tuple[str, list[str]]:
    """A type's last name and its arguments: `java.util.List<T>` gives "List" and ["T"]."""
    head, _, rest = text.partition("<")
    return re.split(r"\.|::", head)[-1].strip(), split_list(rest.rpartition(">")[0])


def definition_of(site: Site, name: str, *kinds: str) -> "Node | None":
    """The definition of a type in the function's own file."""
    nodes = syntax.find(root_of(site.node), kinds)
    return next((node for node in nodes if syntax.name_of(node) == name), None)


def bound_type(site: Site) -> str:
    """The declared type of the variable or field to which a closure is bound."""
    holders = [] if site.is_anonymous else site.node.ancestors()[:2]
    return next(filter(None, (syntax.text_of(node, "type") for node in holders)), "")
