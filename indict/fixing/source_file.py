"""The user's file: its new content as it would be saved, the diff, and the atomic write."""

from dataclasses import dataclass
from pathlib import Path

from indict.schema.errors import InputError
from indict.schema.text import Decoded, decode
from indict.tools.files import read_bytes
from indict.tools.project.diffs import file_diff, patch
from indict.tools.project.encoding import encode_like, ending_like
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import Workspace, digest_of
from indict.tools.project.writing import write_files


@dataclass(frozen=True)
class SourceFile:
    path: Path
    data: bytes
    decoded: Decoded

    @classmethod
    def read(cls, path: Path) -> "SourceFile":
        data = read_bytes(path)
        decoded = decode(data, str(path))
        if not decoded.text.strip():
            raise InputError(f"{path} is empty, so there is nothing to fix.")
        return cls(path, data, decoded)

    def encode(self, code: str) -> bytes:
        """`code` as this file would be saved."""
        return encode_like(self.data, ending_like(self.decoded.text, code), str(self.path))

    def diff(self, new: bytes, name: str) -> bytes:
        return file_diff(name, self.data, new)

    def patch(self, new: bytes, name: str) -> str:
        """The same diff in a form that JSON can carry, whatever the file's encoding."""
        changes = {name: new} if new != self.data else {}
        return patch(Workspace(Tree(changes={name: self.data})), changes)

    def replace(self, new: bytes) -> None:
        """Write the file whole or not at all, and only if it is still what was read."""
        target = self.path.resolve()
        write_files({target: new}, {target: digest_of(self.data)})
