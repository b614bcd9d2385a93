"""What a checkout would make of a stored file, worked out without running any filter."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

_POINTER = re.compile(
    rb"version https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize (\d{1,20})\n"
)
_EXPANDED_ID = re.compile(rb"\$Id:[^$\n]*\$")
_BARE_LF = re.compile(rb"(?<!\r)\n")


class Pointer(NamedTuple):
    """What Git LFS stores in place of a file: its SHA-256 and its size."""

    digest: str
    size: int


def pointer_in(data: bytes) -> Pointer | None:
    found = _POINTER.match(data)
    return Pointer(found[1].decode(), int(found[2])) if found else None


@dataclass(frozen=True)
class Conversion:
    """What git does to one path between the repository and the working tree."""

    attributes: Mapping[str, str]
    settings: Mapping[str, str]

    @property
    def is_filtered(self) -> bool:
        return any(map(self._program, ("clean", "smudge", "process")))

    @property
    def needs_program(self) -> bool:
        """Whether only a filter's program can make the working file from the stored one."""
        return bool(self._program("process")) or self._program("smudge") not in ("", "cat")

    def checked_out(self, stored: bytes, present: bytes | None) -> bytes:
        """`stored` in the form of the working file. It is `present` if only their forms differ.

        Raises LookupError or UnicodeError if the working file's encoding cannot be converted.
        """
        encoding = self.attributes.get("working-tree-encoding", "").lower()
        mark = "\ufeff" if encoding.endswith("-bom") else ""
        encoding = encoding.removesuffix("-bom")
        if encoding in ("", "unset", "utf-8", "utf8"):
            return self._as_text(stored, present)
        text = None if present is None else present.decode(encoding).removeprefix(mark).encode()
        old = self._as_text(stored, text)
        return present if present and old == text else (mark + old.decode()).encode(encoding)

    def _as_text(self, stored: bytes, present: bytes | None) -> bytes:
        converts = self._converts_endings(stored)
        if present is None:
            uses_crlf = self._checks_out_crlf
        else:
            plain = present.replace(b"\r\n", b"\n") if converts else present
            if self.attributes.get("ident") == "set":
                plain = _EXPANDED_ID.sub(b"$Id$", plain)
            if plain == stored:
                return present
            uses_crlf = present.count(b"\r\n") * 2 > present.count(b"\n")
        return _BARE_LF.sub(b"\r\n", stored) if converts and uses_crlf else stored

    def _converts_endings(self, stored: bytes) -> bool:
        text = self.attributes.get("text") or self.attributes.get("crlf")
        if text == "unset":
            return False
        if text != "auto" and (text or self.attributes.get("eol") in ("lf", "crlf")):
            return True
        guesses = text == "auto" or self.settings.get("core.autocrlf") in ("true", "input")
        return guesses and b"\0" not in stored and b"\r" not in stored

    @property
    def _checks_out_crlf(self) -> bool:
        by_setting = {"true": "crlf", "input": "lf"}.get(self.settings.get("core.autocrlf", ""))
        return (self.attributes.get("eol") or by_setting or self.settings.get("core.eol")) == "crlf"

    def _program(self, step: str) -> str:
        program = self.settings.get(f"filter.{self.attributes.get('filter', '')}.{step}", "")
        return "" if program == "false" else program
