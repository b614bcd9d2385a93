"""One `Toolchain` row for each language. Adding a language is adding a module and a line here."""

from indict.tools.sandbox.languages import (
    c,
    csharp,
    go,
    java,
    javascript,
    php,
    python,
    rust,
    typescript,
)
from indict.tools.sandbox.toolchain import Toolchain

TOOLCHAINS: dict[str, Toolchain] = {
    "python": python.PYTHON,
    "c": c.C,
    "cpp": c.CPP,
    "csharp": csharp.CSHARP,
    "java": java.JAVA,
    "javascript": javascript.JAVASCRIPT,
    "typescript": typescript.TYPESCRIPT,
    "php": php.PHP,
    "rust": rust.RUST,
    "go": go.GO,
}
