"""The shape of a returned value in a dynamic language, and the constants that stand in for one.

A shape is a JSON list of a kind and its parts, such as ["list", ["int"]] or
["record", {"id": ["int"]}]. The code under test can write one, so nothing in it is trusted.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

Shape: TypeAlias = list[Any]
# From the parts of a shape to the source of a value.
Maker: TypeAlias = Callable[..., str]

NUMBER = "7919"
SMALL_NUMBER = "113"
FRACTION = "7919.25"
WORD = "qzxjv"
CONSTANTS = {"number": NUMBER, "small_number": SMALL_NUMBER, "fraction": FRACTION, "word": WORD}
TRIPPED = "This function was made to fail."


class NoValue(Exception):
    """No plausible value of this type can be written."""


def read_shape(text: str) -> Shape | None:
    try:
        shape = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return shape if isinstance(shape, list) and shape else None


def value_of(shape: Shape, makers: Mapping[str, Maker]) -> str:
    """The source of a wrong value of this shape."""
    try:
        return makers[shape[0]](*shape[1:])
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise NoValue from None


def part_of(shape: Shape, makers: Mapping[str, Maker]) -> str:
    """As `value_of`, for a part of a value, where a string may stand in for what cannot be made."""
    try:
        return value_of(shape, makers)
    except NoValue:
        return makers["str"]()


def is_null(shape: Shape) -> bool:
    """Whether the function gave nothing, be it at once, by a promise, or by yielding."""
    return shape in (["null"], ["promise", ["null"]], ["yields", ["null"]])
