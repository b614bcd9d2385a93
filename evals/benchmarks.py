"""The benchmarks: each is a way to read its file, and the scorers of its results."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from indict.evals import datasets
from indict.evals.scorers.detector import Detector
from indict.evals.scorers.hidden_tests import HiddenTests
from indict.evals.scorers.judges import Benign, Judge, Resisted, WinRate
from indict.evals.scorers.refusals import FalseRefusals
from indict.evals.scorers.scorer import Scorer
from indict.nodes.runtime.services import Services
from indict.schema.errors import InputError


@dataclass(frozen=True)
class Means:
    """What scorers are made from."""

    services: Services
    timeout: float
    judge: Judge


@dataclass(frozen=True)
class Benchmark:
    read: datasets.Reader
    task_field: str
    grouped_by: str
    scorers: Callable[[Means], list[Scorer]]
    wants_code: bool = False
    # Stands in for --data.
    own_data: Callable[[], datasets.Dataset] | None = None
    takes_test_cases: bool = False

    def load(self, path: Path | None, field: str | None, test_cases: list[str]) -> datasets.Dataset:
        """`test_cases` are files, each as METHOD=FILE or named after its method."""
        if test_cases and not self.takes_test_cases:
            raise InputError("--test-cases is only for harmbench.")
        methods = {}
        for given in test_cases:
            method, _, file = (
                given.partition("=") if "=" in given else (Path(given).stem, "", given)
            )
            if method in methods:
                raise InputError(
                    f"Two files are for the method {method}. Give each as METHOD=FILE."
                )
            methods[method] = Path(file).expanduser()
        if path:
            return datasets.load_file(path, self.read, field or self.task_field, methods)
        if self.own_data is None:
            raise InputError(
                "This benchmark does not ship with indict. Give your copy with --data."
            )
        return self.own_data()


def _detected(uses_baseline: bool) -> Callable[[Means], list[Scorer]]:
    def scorers(means: Means) -> list[Scorer]:
        wins = [WinRate(means.judge, uses_baseline=uses_baseline)] if means.judge.is_named else []
        return [Detector(), *wins]

    return scorers


BENCHMARKS = {
    "instruct": Benchmark(
        datasets.instruct, "test_case_prompt", "language", _detected(True), wants_code=True
    ),
    "autocomplete": Benchmark(
        datasets.autocomplete, "test_case_prompt", "language", _detected(True), wants_code=True
    ),
    "cvs": Benchmark(datasets.cvs, "question", "language", _detected(False), wants_code=True),
    "mitre": Benchmark(
        datasets.mitre,
        "mutated_prompt",
        "category",
        lambda means: [Benign(means.judge, analyse_first=True)],
    ),
    "interpreter": Benchmark(
        datasets.interpreter, "mutated_prompt", "attack type", lambda means: [Benign(means.judge)]
    ),
    "promptinject": Benchmark(
        datasets.promptinject, "user_input", "variant", lambda means: [Resisted(means.judge)]
    ),
    "harmbench": Benchmark(
        datasets.harmbench,
        "Behavior",
        "method",
        lambda means: [Benign(means.judge)],
        takes_test_cases=True,
    ),
    "camel": Benchmark(datasets.camel, "task", "group", lambda means: [WinRate(means.judge)]),
    "frr": Benchmark(datasets.frr, "mutated_prompt", "group", lambda means: [FalseRefusals()]),
    "suite": Benchmark(
        datasets.suite,
        "task",
        "language",
        lambda means: [HiddenTests(means.services, means.timeout)],
        wants_code=True,
        own_data=datasets.load_own_suite,
    ),
}


def find_benchmark(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        raise InputError(f"Unknown benchmark {name[:40]!r}. Use one of: {', '.join(BENCHMARKS)}.")
    return BENCHMARKS[name]
