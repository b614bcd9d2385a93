"""Which rules read a file. The scanner knows TypeScript whether or not a sandbox can run it."""

from pathlib import PurePath

from indict.schema.languages import LANGUAGES, language_of_path, parse_language

TYPESCRIPT = "typescript"
TYPESCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
SCANNED_LANGUAGES = tuple(dict.fromkeys([*LANGUAGES, TYPESCRIPT]))


def language_to_scan(path: str | PurePath) -> str | None:
    is_typescript = PurePath(path).suffix.lower() in TYPESCRIPT_SUFFIXES
    return TYPESCRIPT if is_typescript else language_of_path(path)


def parse_scanned_language(name: str) -> str:
    is_typescript = name.strip().lower() in (TYPESCRIPT, "ts", "tsx")
    return TYPESCRIPT if is_typescript else parse_language(name)
