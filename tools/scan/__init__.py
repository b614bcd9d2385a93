"""The static scanner: our own rules for ten languages, and bandit for Python."""

from indict.tools.scan.code import ScanError, scan_code
from indict.tools.scan.paths import FileFinding, ScanReport, Skipped, scan_paths, scan_text

__all__ = [
    "FileFinding",
    "ScanError",
    "ScanReport",
    "Skipped",
    "scan_code",
    "scan_paths",
    "scan_text",
]
