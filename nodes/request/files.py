"""The input `files`: a project that a caller sends as text."""

import posixpath

from indict.schema.errors import InputError
from indict.schema.secrets import holds_key
from indict.schema.text import one_line, printable

MOST_FILES = 5000


def read_files(given: object, keys: tuple[str, ...], most_bytes: int) -> dict[str, str] | None:
    """The files by their plain paths, or None if there are none. `{}` is an empty project."""
    if given is None:
        return None
    if not most_bytes:
        raise InputError("This server takes no `files`. Its operator has turned projects off.")
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise InputError("The input `files` must map each path to its text.")
    size = sum(len(f"{path}{text}".encode(errors="replace")) for path, text in given.items())
    if size > most_bytes or len(given) > MOST_FILES:
        raise InputError(
            f"The input `files` is too large: {size / 1000:,.0f} KB in {len(given):,} files, and "
            f"the limit is {most_bytes / 1000:,.0f} KB in {MOST_FILES:,}. Send only what is needed."
        )
    files = {_path(name): text.encode(errors="replace").decode() for name, text in given.items()}
    if len(files) < len(given):
        raise InputError("The input `files` names one file twice, in two spellings.")
    for path, text in files.items():
        folder = posixpath.dirname(path)
        while folder:
            if folder in files:
                raise InputError(f"The input `files` has {folder} as both a file and a folder.")
            folder = posixpath.dirname(folder)
        if holds_key(text, keys):
            raise InputError(
                f"{path} holds one of your API keys, which would be sent to the model. "
                "Take it out first."
            )
    return files


def _path(name: object) -> str:
    path = posixpath.normpath(name.replace("\\", "/")) if isinstance(name, str) else "."
    parts = path.split("/")
    is_outside = parts[0] in ("", ".", "..") or parts[0].endswith(":") or ".git" in parts
    is_odd = path != printable(path) or "\n" in path or max(len(p.encode()) for p in parts) > 200
    if is_outside or is_odd or len(path) > 1000:
        shown = printable(one_line(str(name), 100))
        raise InputError(f"The input `files` names {shown!r}, which is no path inside a project.")
    return path
