"""Applying what the actor sends to a project's files, in memory."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from indict.schema.errors import InputError
from indict.schema.project import Edit
from indict.schema.text import one_line, printable
from indict.tools.project.encoding import encode_like, ending_like, text_or_none
from indict.tools.project.matching import Mismatch, find_match
from indict.tools.project.workspace import LARGEST_EDITED, Workspace

# A whole file this much shorter than a long one is an excerpt, and would erase the rest.
_LONG_FILE = 4000
_LEAST_KEPT = 0.4


@dataclass
class Editor:
    """A draft's files, and the edits that lead to them from the base."""

    workspace: Workspace
    edits: list[Edit] = field(default_factory=list)
    _texts: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def of(cls, workspace: Workspace, edits: Sequence[Edit]) -> "Editor":
        editor = cls(workspace)
        for edit in edits:
            editor._apply(edit)
        return editor

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            return text_or_none(self.workspace.original(path))
        return self._texts[path]

    def exists(self, path: str) -> bool:
        return self._texts[path] is not None if path in self._texts else path in self.workspace.base

    def changes(self) -> dict[str, bytes | None]:
        """The files that differ from the base, as they would be saved."""
        changes: dict[str, bytes | None] = {}
        for path, text in sorted(self._texts.items()):
            original = self.workspace.original(path)
            if path in self.workspace.proposed:
                changes[path] = self.workspace.proposed[path]
                continue
            if text is None:
                data = None
            elif original and text_or_none(original) is not None:
                data = encode_like(original, text.encode(errors="replace").decode(), path)
            else:
                data = text.encode(errors="replace")
            if data != original:
                changes[path] = data
        return changes

    def replace(self, name: str, search: list[str], replace: list[str]) -> None:
        """Replace the lines `search`. With none, make the file. An emptied file is deleted."""
        path = self._checked(name)
        text = self.text(path)
        if not any(line.strip() for line in search):
            if path in self.workspace.base and (text or "").strip():
                raise Mismatch("it exists, so its SEARCH cannot be empty. Quote what to replace.")
            self.write(path, "\n".join(replace))
        elif text is None:
            raise Mismatch(self._why_unreadable(path))
        else:
            match = find_match(text, search, replace)
            self._apply(Edit(path=path, old=match.old, line=match.line, new=match.new))
            if not (self._texts[path] or "").strip():
                self.delete(path)

    def write(self, name: str, text: str) -> None:
        path = self._checked(name)
        old = self.text(path)
        if old is None and self.exists(path):
            raise Mismatch(self._why_unreadable(path))
        if old and len(old) > _LONG_FILE and len(text) < len(old) * _LEAST_KEPT:
            raise Mismatch("the block holds only a part of the file. Send SEARCH/REPLACE edits.")
        new = ending_like(old or "\n", text) if text.strip() else ""
        self._apply(Edit(path=path, old=None, line=1, new=new))

    def delete(self, name: str) -> None:
        path = self._checked(name)
        if self.text(path) is None:
            raise Mismatch(self._why_unreadable(path))
        self._apply(Edit(path=path, old=None, line=1, new=None))

    def _apply(self, edit: Edit) -> None:
        path, old, new = edit["path"], edit["old"], edit["new"]
        if old is not None and new is not None:
            text = self.text(path) or ""
            start = len(text) - len(text.split("\n", edit["line"] - 1)[-1])
            if (start := text.find(old, start)) < 0:
                raise InputError(f"{path} is no longer the file that the draft edited.")
            new = text[:start] + new + text[start + len(old) :]
        self._texts[path] = new
        self.edits.append(edit)

    def _checked(self, name: str) -> str:
        """`name` as a path from the project's root, if a draft may put a file there."""
        path = posixpath.normpath(name.replace("\\", "/"))
        parts = path.split("/")
        if path.startswith(("/", "~")) or parts[0] in (".", "..") or parts[0].endswith(":"):
            raise Mismatch("it is outside the project. Give a path from the project's root.")
        if path != printable(one_line(path, 1000)) and not self.exists(path):
            raise Mismatch("it is not a usable name for a file.")
        if max(len(part.encode(errors="replace")) for part in parts) > 200:
            raise Mismatch("its name is too long.")
        if problem := self.workspace.why_closed(path):
            raise Mismatch(problem)
        if not self.exists(path):
            if any(self.exists("/".join(parts[:depth])) for depth in range(1, len(parts))):
                raise Mismatch("a part of its path is a file.")
            files = (*self.workspace.base.paths, *filter(self.exists, self._texts))
            if any(other.startswith(f"{path}/") for other in files):
                raise Mismatch("it is a folder. Name a file.")
        return path

    def _why_unreadable(self, path: str) -> str:
        if self.exists(path):
            return f"it is binary, or over {LARGEST_EDITED // 10**6} MB, so it cannot be edited."
        name = posixpath.basename(path)
        alike = [p for p in self.workspace.base.paths if posixpath.basename(p) == name][:3]
        hint = f" Do you mean {' or '.join(alike)}?" if alike else ""
        return f"there is no such file.{hint} An empty SEARCH makes a new one."
