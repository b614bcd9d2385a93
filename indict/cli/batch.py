"""`indict batch`: many tasks, resumable."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from indict.cli import solving
from indict.cli.options import ModelOptions, with_model_options
from indict.schema.errors import InputError
from indict.schema.languages import parse_language

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager

    from indict.evals.runner import Engine

Jobs = Annotated[int, typer.Option(min=1, max=1000, help="Tasks in flight.", envvar="INDICT_JOBS")]
Redo = Annotated[
    bool, typer.Option("--redo", help="Replace results that the input or settings no longer match.")
]
_SERVERS_OWN = (
    "base_url",
    "local_model",
    "price",
    "sandbox",
    "python",
    "image",
    "e2b_template",
    "search",
)


@with_model_options
def batch(
    options: ModelOptions,
    file: Annotated[Path, typer.Argument(help="Tasks as JSON Lines, JSON or CSV.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Results, one JSON line a task.")],
    jobs: Jobs = 4,
    redo: Redo = False,
    server: Annotated[
        str | None, typer.Option(help="Run on this LangGraph server.", envvar="INDICT_SERVER")
    ] = None,
    tests: solving.Tests = None,
    included: solving.Included = None,
) -> None:
    """Run a file of tasks. Run the same command again to resume."""
    import asyncio

    from indict.cli.progress import warn
    from indict.cli.tally import show_tally
    from indict.evals.journal import open_journal
    from indict.evals.runner import Worker, run_batch
    from indict.evals.tasks import read_tasks
    from indict.tools.files import read_text

    settings = options.settings()
    if server and included:
        raise InputError("--with lends files of this machine, so it does not go with --server.")
    defaults = {
        "language": options.language and parse_language(options.language),
        "system": options.system,
        "tests": read_text(tests).text if tests else None,
    }
    with (
        read_tasks(file, {name: value for name, value in defaults.items() if value}) as tasks,
        open_journal(out) as journal,
    ):
        opening = _on_server(server, options) if server else _here(options, settings, included)
        with show_tally(options.quiet) as tally:

            async def run() -> None:
                async with opening as engine:
                    worker = Worker(engine, settings)
                    await run_batch(tasks, journal, worker, tally, jobs=jobs, redo=redo)

            asyncio.run(run())

    if options.json:
        solving.deliver(solving.as_json({"tasks": tasks.count, "counts": tally.statuses}), None)
    if unfinished := tally.statuses["error"] + tally.statuses["outage"]:
        warn(f"{unfinished} of {tasks.count} did not finish. The same command tries them again.")
    raise typer.Exit(2 if tally.statuses["error"] else 0)


def _here(
    options: ModelOptions, settings: dict[str, Any], included: list[Path] | None
) -> "AbstractAsyncContextManager[Engine]":
    from contextlib import nullcontext

    from indict.cli.progress import announce
    from indict.evals.local import local_engine
    from indict.fixing import lend_only

    services = solving.services_around(options, lend_only(included) if included else None)
    if not options.quiet:
        announce(services, settings, options.language and parse_language(options.language))
    return nullcontext(local_engine(services, settings))


def _on_server(url: str, options: ModelOptions) -> "AbstractAsyncContextManager[Engine]":
    from indict.cli.progress import say, warn
    from indict.evals.server import checked_url, connect
    from indict.schema.secrets import public_url

    shown = public_url(checked_url(url))
    if not options.quiet:
        say((f"server {shown} | its own endpoint and sandbox", "dim"))
    for name in _SERVERS_OWN:
        if getattr(options, name):
            warn(f"--{name.replace('_', '-')} is ignored: the server's operator sets it.")
    return connect(url, os.environ.get("INDICT_SERVER_TOKEN", "").strip())
