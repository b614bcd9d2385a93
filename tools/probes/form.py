"""What a language must tell of its probes: one `Form` row, which makes test files of a probe."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources

from indict.tools.probes.engine import Engine


@dataclass(frozen=True)
class Setting:
    """Where a test file will run."""

    # Such as `probe_stays_inside`. No other test file of the project has it.
    name: str
    # The project's runner, or its variant such as "junit5". Empty for a single file.
    runner: str = ""


@dataclass(frozen=True, kw_only=True)
class Form:
    """One language."""

    # At most about 45 words for a prompt.
    guide: str
    # The same for a project. Empty where no runner of projects is known.
    project_guide: str = ""
    # Finds the probe's definition.
    definition: str
    # A test file that runs the probe on one input.
    check: Callable[[str, Setting, bytes], str]
    # A test file that runs the probe on many, as driver.py describes.
    harness: Callable[[str, Setting], str]
    # The best first. Without any, the mutator takes the whole budget.
    engines: tuple[Engine, ...] = ()


def filled(name: str, /, **values: str) -> str:
    """A file of harness/, with each @NAME@ filled in once, so that a value may hold such a mark."""
    text = (resources.files("indict.tools.probes") / "harness" / f"{name}.tmpl").read_text("utf-8")
    marks = {f"@{key.upper()}@": value for key, value in values.items()}
    return re.sub(r"@[A-Z]+@", lambda found: marks[found[0]], text)


def quoted(data: bytes, escape: str = "\\x{:02x}", special: str = "") -> str:
    """`data` as a string literal in double quotes, in which `escape` writes one byte."""
    named = {0x22: '\\"', 0x5C: "\\\\", 0x0A: "\\n", 0x0D: "\\r", 0x09: "\\t"}
    parts = (
        named.get(byte)
        or (chr(byte) if 32 <= byte < 127 and chr(byte) not in special else escape.format(byte))
        for byte in data
    )
    return f'"{"".join(parts)}"'
