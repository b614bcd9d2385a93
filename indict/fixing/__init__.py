"""Fixing a file that exists: the project around it, the diff, and writing it back."""

from indict.fixing.project import gather_project, lend_only
from indict.fixing.source_file import SourceFile

__all__ = ["SourceFile", "gather_project", "lend_only"]
