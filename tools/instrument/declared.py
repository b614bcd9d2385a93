"""Reading a declared type from its text, in the languages that write `Name<Arguments>`."""

import re
from collections.abc import Callable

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
    uses = root_of(site.node).find_all(regex=f"^{name}$") if re.fullmatch(r"\w+", name) else []
    nodes = [node for use in uses for node in use.ancestors()[:2] if node.kind() in kinds]
    nodes = [node for node in nodes if syntax.name_of(node) == name]
    # C and C++ also call a mention of a struct a specifier.
    return max(nodes, key=lambda node: node.field("body") is not None, default=None)


def filled(template: str, arguments: list[str], value_of: Callable[[str], str], **more: str) -> str:
    """A template of a value, with {0} and {1} standing for values of the type's arguments."""
    needed = len(set(re.findall(r"\{\d\}", template)))
    return template.format(*map(value_of, [*arguments, "", ""][:needed]), **more)


def bound_type(site: Site) -> str:
    """The declared type of the variable or field to which a closure is bound."""
    holders = [] if site.is_anonymous else site.node.ancestors()[:2]
    return next(filter(None, (syntax.text_of(node, "type") for node in holders)), "")
