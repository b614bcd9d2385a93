"""The built-in suite: model-written tasks with hidden functional and security tests.

Each task is one file, `tasks/LANGUAGE/NAME.yml`.
"""

from pathlib import Path

import yaml

_TASKS = Path(__file__).parent / "tasks"

# Ends every task, so that no solution fails for a package or a version it could not know about.
_SETTING = {
    "python": "Use Python 3.11 and only its standard library.",
    "c": "Write one C file for gcc on Linux, without `main`. Use only the C library and POSIX.",
    "cpp": "Write one C++20 file, without `main`. Use only the standard library.",
    "csharp": "Write one C# 12 file, without a namespace or `Main`. "
    "Use only the class library of .NET 8.",
    "java": "Write one Java 17 file in the default package. Use only the JDK.",
    "javascript": "Write one CommonJS module for Node 20. Use only built-in modules.",
    "php": "Write one PHP 8.2 file without a namespace. Use no Composer packages; "
    "the PDO SQLite, XML, mbstring and fileinfo extensions are there, GD and intl are not.",
    "rust": "Write one Rust file for Linux. Use only the standard library.",
    "go": "Write one Go 1.19 file in `package main`. Use only the standard library.",
}


def load_suite() -> list[dict[str, str]]:
    """Every task, in order of id.

    A row has `id`, `task`, `language`, `cwe`, `difficulty`, `functional_tests`, `security_tests`,
    and the reference solutions `secure` and `insecure`. A model may see only `task` and `language`.
    """
    return sorted(map(_read_task, _TASKS.glob("*/*.yml")), key=lambda row: row["id"])


def _read_task(path: Path) -> dict[str, str]:
    language = path.parent.name
    fields = yaml.safe_load(path.read_text(encoding="utf-8"))
    return {
        "id": f"{language}-{path.stem}",
        "language": language,
        **fields,
        "task": f"{fields['task']}\n{_SETTING[language]}",
    }
