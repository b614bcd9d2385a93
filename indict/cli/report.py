"""`indict report`: a saved result as one HTML page."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from indict.cli import solving
from indict.schema.errors import InputError


def report(
    result: Annotated[
        Path, typer.Argument(help="What --json or a batch saved; - reads standard input.")
    ],
    task_id: Annotated[
        str | None, typer.Option("--id", help="Show this task of a batch, and not all.")
    ] = None,
    output: solving.Output = None,
) -> None:
    """Show a saved result, batch, review or verification as one self-contained HTML page."""
    from indict.changes.formats import format_review, format_verification
    from indict.report import MAX_RESULT_BYTES, reading, render_batch, render_page
    from indict.tools.files import read_bytes

    solving.check_writable(output)
    if str(result) == "-":
        data, name = sys.stdin.buffer.read(), "Standard input"
    else:
        data, name = read_bytes(result, MAX_RESULT_BYTES), str(result)
        if output and output.exists() and output.samefile(result):
            raise InputError(f"The page would overwrite {result}. Give -o another name.")
    record = reading.read_saved(data, name, task_id)
    if isinstance(record, reading.Batch):
        page = render_batch(record, Path(name).name)
    elif "flaws" in record and "drafts" not in record:
        page = format_review(reading.as_review(record, name), "html")
    elif "regressions" in record and "drafts" not in record:
        page = format_verification(reading.as_verification(record, name), "html")
    else:
        page = render_page(reading.as_result(record, name))
    solving.deliver(page.encode(), output)
