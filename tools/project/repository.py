"""Reads what one repository stores: a commit's files, the index, attributes and settings."""

import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from indict.schema.errors import InputError
from indict.tools.project.git import answer, complaint, git, records

LINK, SUBMODULE, EXECUTABLE = "120000", "160000", "100755"

_ATTRIBUTES = ("text", "crlf", "eol", "filter", "ident", "working-tree-encoding")
_NO_NAMES = frozenset({"", ".", "..", ".git"})
_TIMES = re.compile(
    r"([^\0]*)\0 +ctime: (\d+):(\d+)\n +mtime: (\d+):(\d+)\n[^\0]*? size: (\d+)\t[^\n]*\n"
)


class Entry(NamedTuple):
    mode: str
    id: str
    # The index marks it as one that need not be on disk, as it does outside a sparse checkout.
    is_sparse: bool = False


@dataclass(frozen=True)
class Repository:
    """Paths start at `folder`, which may lie below the repository's top."""

    folder: Path

    def entries(self, commit: str) -> dict[str, Entry]:
        found = {}
        for record in records(self._read("ls-tree", "-r", "-z", commit)):
            facts, _, path = record.partition("\t")
            mode, _, name = facts.split(" ")
            # git would check out no such path, and it must not be laid anywhere either.
            if _NO_NAMES.isdisjoint(path.lower().split("/")):
                found[path] = Entry(mode, name)
        return found

    @cached_property
    def index(self) -> dict[str, Entry]:
        found = {}
        for record in records(self._read("ls-files", "-z", "-t", "--stage")):
            facts, _, path = record.partition("\t")
            tag, mode, name, _ = facts.split(" ")
            found[path] = Entry(mode, name, tag == "S")
        return found

    def is_as_staged(self, path: str, status: os.stat_result) -> bool:
        """Whether a file has the size and times that it had when git last read or wrote it."""
        times = (*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9))
        return self._staged_times.get(path) == (*times, status.st_size % 2**32)

    @cached_property
    def staged_at(self) -> int:
        """When the index was written. A file as new as that can change and keep its times."""
        index = self.folder / answer(self.folder, "rev-parse", "--git-path", "index")
        return index.stat().st_mtime_ns

    @cached_property
    def _staged_times(self) -> dict[str, tuple[int, ...]]:
        # Should git change this layout, nothing matches, and no file is taken on trust.
        listed = os.fsdecode(self._read("ls-files", "-z", "--debug"))
        found, at = {}, 0
        while entry := _TIMES.match(listed, at):
            found[entry[1]], at = tuple(map(int, entry.groups()[1:])), entry.end()
        return found

    @cached_property
    def settings(self) -> dict[str, str]:
        """Each setting's last value, with git's spellings of a boolean made "true" and "false"."""
        words = dict.fromkeys(("true", "yes", "on", "1"), "true")
        words |= dict.fromkeys(("false", "no", "off", "0", ""), "false")
        parts = (one.partition("\n") for one in records(self._read("config", "--list", "-z")))
        return {key: words.get(text.lower(), text) if has else "true" for key, has, text in parts}

    def attributes(self, paths: Collection[str]) -> dict[str, dict[str, str]]:
        """For each path, those of its attributes that bear on how it is checked out."""
        found: dict[str, dict[str, str]] = {path: {} for path in paths}
        if paths:
            given = b"".join(os.fsencode(path) + b"\0" for path in paths)
            parts = records(self._read("check-attr", "-z", "--stdin", *_ATTRIBUTES, given=given))
            for path, name, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                if value != "unspecified":
                    found[path][name] = value
        return found

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        rows = [line.split() for line in self._objects("--batch-check", ids).splitlines()]
        if any(row[-1] == b"missing" for row in rows):
            raise self._lacking("an object is missing")
        return {row[0].decode(): int(row[2]) for row in rows}

    def blobs(self, ids: Collection[str]) -> dict[str, bytes]:
        output, found, at = self._objects("--batch", ids), {}, 0
        while at < len(output):
            start = output.index(b"\n", at) + 1
            header = output[at:start].split()
            if header[-1] == b"missing":
                raise self._lacking("an object is missing")
            end = start + int(header[2])
            found[header[0].decode()], at = output[start:end], end + 1
        return found

    @cached_property
    def lfs_objects(self) -> Path:
        return self.folder / answer(self.folder, "rev-parse", "--git-common-dir") / "lfs/objects"

    def _objects(self, option: str, ids: Collection[str]) -> bytes:
        given = "".join(f"{name}\n" for name in ids).encode()
        return self._read("cat-file", option, "--buffer", given=given) if ids else b""

    def _read(self, *arguments: str, given: bytes = b"") -> bytes:
        done = git(self.folder, *arguments, given=given)
        if not done.returncode:
            return done.stdout
        if arguments[0] in ("cat-file", "ls-tree"):
            raise self._lacking(complaint(done))
        raise InputError(f"git cannot read {self.folder} ({complaint(done)}). Run `git fsck`.")

    def _lacking(self, cause: str) -> InputError:
        if any(key.endswith((".promisor", ".partialclone")) for key in self.settings):
            return InputError(
                f"{self.folder} is a partial clone that lacks files of the base. Fetch them by "
                "running `git diff --stat BASE` there, or clone without --filter."
            )
        return InputError(f"git cannot read the base in {self.folder} ({cause}). Run `git fsck`.")


def has_id(path: str, blob_id: str) -> bool:
    """Whether a file, byte for byte, is the blob of that id."""
    total = hashlib.new("sha1" if len(blob_id) == 40 else "sha256", usedforsecurity=False)
    with open(path, "rb", buffering=0) as file:
        total.update(b"blob %d\0" % os.fstat(file.fileno()).st_size)
        while chunk := file.read(2**16):
            total.update(chunk)
    return total.hexdigest() == blob_id


def is_blob(data: bytes, blob_id: str) -> bool:
    total = hashlib.new("sha1" if len(blob_id) == 40 else "sha256", usedforsecurity=False)
    total.update(b"blob %d\0%b" % (len(data), data))
    return total.hexdigest() == blob_id
