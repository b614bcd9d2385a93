"""`indict scan`: static findings, with no model."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from indict.schema.errors import InputError, ServiceError
from indict.schema.text import counted, printable

if TYPE_CHECKING:
    from indict.tools.scan import ScanReport

_FAILS_ON = {"high": {"high"}, "medium": {"high", "medium"}, "low": {"high", "medium", "low"}}
_NAMES_PER_REASON = 10


def scan(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Files and folders. With --base, . by default."),
    ] = None,
    output_format: Annotated[
        Literal["text", "json", "sarif"], typer.Option("--format", help="How to print findings.")
    ] = "text",
    fail_on: Annotated[
        Literal["high", "medium", "low"],
        typer.Option(help="Exit with 1 on a finding of this severity or above."),
    ] = "medium",
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REF",
            help="Report only what is new since this commit. main... is a merge base.",
        ),
    ] = None,
    vendored: Annotated[
        bool | None,
        typer.Option(help="Scan all vendored and minified files, or none. Default: those named."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="The most processes. Default: one a core.")
    ] = None,
) -> None:
    """Find security weaknesses in source files. No model is called and nothing is run.

    Exit code: 0 clean, 1 findings, 2 an error or nothing to scan.
    """
    from indict.tools.scan import scan_paths
    from indict.tools.scan.one_file import SCANNER_FAILED
    from indict.tools.scan.sarif import to_sarif

    if not paths and base is None:
        raise InputError("Name a file or a folder to scan, such as `indict scan .`.")
    paths = paths or [Path()]
    report = scan_paths(paths, base=base, vendored=vendored, jobs=jobs)
    may_be_empty = base is not None or all(map(_is_readable_source, paths))
    if output_format == "text":
        _print_text(report)
        if report["scanned"] or may_be_empty:
            _say(_summary(report, base), err=True)
    elif output_format == "sarif":
        typer.echo(json.dumps(to_sarif(report, may_be_empty=may_be_empty), indent=2))
    else:
        typer.echo(json.dumps(report, indent=2))

    for skip in report["skipped"]:
        if skip["reason"].startswith(SCANNER_FAILED):
            raise ServiceError(printable(f"{skip['path']} is not checked: {skip['reason']}."))
    if not report["scanned"] and not may_be_empty:
        raise InputError(printable(f"Nothing was scanned: {_why_nothing(report)}."))
    if any(finding["severity"] in _FAILS_ON[fail_on] for finding in report["findings"]):
        raise typer.Exit(1)


def _is_readable_source(path: Path) -> bool:
    """A hook names each staged source file, and one that is too large must not block a commit."""
    from indict.schema.languages import language_of_path

    return bool(language_of_path(path)) and path.is_file() and os.access(path, os.R_OK)


def _why_nothing(report: "ScanReport") -> str:
    if len(report["skipped"]) == 1:
        return "{path} was skipped ({reason})".format_map(report["skipped"][0])
    return "no source file in a supported language was found. Name one, or a folder that has some"


def _print_text(report: "ScanReport") -> None:
    from indict.tools.scan.paths import PARTLY_CHECKED

    for finding in report["findings"]:
        _say("{path}:{line}: {severity} {cwe} {rule}: {message}".format_map(finding))

    by_heading: dict[str, list[str]] = {}
    for skip in report["skipped"]:
        heading, name = f"Skipped ({skip['reason']})", skip["path"]
        if skip["reason"].startswith(PARTLY_CHECKED):
            heading = "Partly checked (syntax not understood)"
            name += f" ({skip['reason'].partition(' on ')[2]})"
        by_heading.setdefault(heading, []).append(name)
    for heading, names in by_heading.items():
        listed = ", ".join(names[:_NAMES_PER_REASON])
        if (more := len(names) - _NAMES_PER_REASON) > 0:
            listed += f" and {more} more (--format json lists all)"
        _say(f"{heading}: {listed}", err=True)


def _summary(report: "ScanReport", base: str | None) -> str:
    if not report["scanned"]:
        is_unchanged = base is not None and not report["skipped"]
        return (
            f"No file is new or changed since {base}." if is_unchanged else "Nothing was scanned."
        )
    files = counted(len(report["scanned"]), "file")
    files += f" changed since {base}" if base else ""
    if partly := len({skip["path"] for skip in report["skipped"]} & {*report["scanned"]}):
        files += f", {partly} only in part"
    counts = Counter[str](finding["severity"] for finding in report["findings"])
    found = ", ".join(f"{counts[level]} {level}" for level in _FAILS_ON if counts[level])
    what = "new findings" if base else "findings"
    return f"Scanned {files}. " + (f"{what.capitalize()}: {found}." if found else f"No {what}.")


def _say(line: str, *, err: bool = False) -> None:
    # A line break in a file's name could pass for another finding.
    typer.echo(printable(line).replace("\n", "\\n"), err=err)
