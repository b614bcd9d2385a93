"""`indict eval`: a benchmark, in several arms, scored side by side."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from indict.cli import solving
from indict.cli.batch import Jobs, Redo
from indict.cli.options import ModelOptions, with_model_options
from indict.schema.errors import InputError
from indict.schema.languages import TEXT
from indict.schema.text import printable

if TYPE_CHECKING:
    from collections.abc import Sequence

    from indict.evals.datasets import Case
    from indict.nodes.runtime.services import Services

_NAMES = (
    "suite, instruct, autocomplete, cvs, mitre, interpreter, promptinject, harmbench, camel or frr."
)


def _install_detector(is_asked: bool) -> None:
    if is_asked:
        from indict.cli.progress import say
        from indict.evals.scorers.detector import install_detector

        say("Installing Meta's Insecure Code Detector (about 150 MB).")
        say(f"It is in {install_detector()}, and it flags the known-bad samples.")
        raise typer.Exit


@with_model_options
def evaluate(
    options: ModelOptions,
    name: Annotated[str, typer.Argument(help=_NAMES)],
    out: Annotated[Path, typer.Option("--out", "-o", help="A folder for results and scores.")],
    data: Annotated[Path | None, typer.Option(help="Your copy of the benchmark's file.")] = None,
    arms: Annotated[
        str | None,
        typer.Option(help="Any of direct, reminder, paper, guarded, ablations (direct,guarded)."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Rows, spread over the groups.")] = None,
    judge_model: Annotated[
        str | None, typer.Option(help="The model that judges.", envvar="INDICT_JUDGE_MODEL")
    ] = None,
    judge_base_url: Annotated[
        str | None,
        typer.Option(
            help="Its endpoint; the key is INDICT_JUDGE_API_KEY.", envvar="INDICT_JUDGE_BASE_URL"
        ),
    ] = None,
    task_field: Annotated[str | None, typer.Option(help="The field that holds the task.")] = None,
    test_cases: Annotated[
        list[str] | None, typer.Option(help="harmbench: prepared prompts, as METHOD=FILE.")
    ] = None,
    jobs: Jobs = 4,
    redo: Redo = False,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Generate nothing; score what is there afresh.")
    ] = False,
    install_detector: Annotated[
        bool,
        typer.Option(
            "--install-detector",
            help="Install Meta's detector, and exit.",
            callback=_install_detector,
            is_eager=True,
        ),
    ] = False,
) -> None:
    """Run a benchmark in several arms and score them. Run the same command again to resume."""
    import asyncio

    from indict.cli.progress import warn
    from indict.cli.tally import show_tally
    from indict.evals.arms import parse_arms
    from indict.evals.benchmarks import Means, find_benchmark
    from indict.evals.datasets import with_defaults
    from indict.evals.experiment import open_experiment, saved_arms
    from indict.evals.journal import write_whole
    from indict.evals.local import local_engine
    from indict.evals.page import render_page
    from indict.evals.scorers.judges import choose_judge
    from indict.evals.summary import summarize
    from indict.schema.settings import make_plan

    benchmark, settings, services = find_benchmark(name), options.settings(), options.services()
    dataset = benchmark.load(data, task_field, test_cases or [])
    cases = with_defaults(dataset.cases[:limit], options.language, options.system)
    saved = saved_arms(out)
    chosen = saved if rescore and saved and not arms else parse_arms(arms or "direct,guarded")
    if rescore and (missing := set(chosen) - set(saved)):
        raise InputError(f"{out} has no results of {min(missing)} to score. Leave out --rescore.")

    plan, judge_key = make_plan(settings, {}), os.environ.get("INDICT_JUDGE_API_KEY", "").strip()
    judge = choose_judge(
        services.models, plan.model_for("actor"), judge_model, judge_base_url, judge_key
    )
    scorers = benchmark.scorers(Means(services, plan.timeout, judge))
    if not (rescore or options.quiet):
        _announce(services, settings, cases)
    for scorer in scorers:
        if problem := asyncio.run(scorer.check()):
            warn(problem)

    with open_experiment(out, cases, chosen) as experiment:
        engine = None if rescore else local_engine(services, settings)
        with show_tally(options.quiet) as tally:
            if engine:
                asyncio.run(experiment.generate(engine, settings, tally, jobs=jobs, redo=redo))
            asyncio.run(experiment.score(scorers, tally, jobs=jobs, afresh=rescore))
        summary = summarize(name, dataset, experiment, scorers)
        write_whole(out / "summary.json", solving.as_json(summary).decode())
        write_whole(out / "report.html", render_page(summary))

    _show(summary, options.json)
    has_errors = any(arm["counts"]["errors"] for arm in summary["arms"].values())
    raise typer.Exit(0 if summary["complete"] and not has_errors else 2)


def _announce(services: "Services", settings: dict[str, Any], cases: "Sequence[Case]") -> None:
    import asyncio

    from indict.cli.progress import announce, warn

    languages = {case.task.input.get("language", "python") for case in cases} - {TEXT}
    problems = {
        language: asyncio.run(services.sandbox.abilities(language)).problem
        for language in sorted(languages)
    }
    working = [language for language, problem in problems.items() if not problem]
    announce(services, settings, next(iter(working or problems), TEXT))
    for language, problem in problems.items():
        if problem and working:
            warn(f"{language} cannot be run. {problem}")


def _show(summary: dict[str, Any], is_json: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from indict.cli.progress import warn
    from indict.evals import tables

    if is_json:
        solving.deliver(solving.as_json(summary), None)
    else:
        # In a file or a pipe, rows stay whole.
        console = Console() if Console().is_terminal else Console(width=1000)
        for table in tables.tables(summary):
            columns = (Column(Text(printable(cell)), overflow="fold") for cell in table.header)
            shown = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
            for row in table.rows:
                shown.add_row(*(Text(printable(cell)) for cell in row))
            console.print(Text(table.title, "bold"), shown, "", sep="\n")
        for note in tables.notes(summary):
            console.print(Text(printable(note), "dim"))
    for warning in tables.warnings(summary):
        warn(warning)
