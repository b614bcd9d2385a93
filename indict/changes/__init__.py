"""Judging and reviewing a change to a project: `verify` and `review`, from Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from indict.nodes.runtime.services import Services
    from indict.schema.change import Review, Verification
    from indict.schema.result import Role

__all__ = ["review", "verify"]

StrPath = str | os.PathLike[str]


def verify(
    project: StrPath = ".",
    *,
    base: str | None = None,
    test_command: str | None = None,
    allow_changed_tests: bool = False,
    test_timeout: float | None = None,
    probes: Sequence[StrPath] = (),
    fuzz_seconds: float | None = None,
    lend: Sequence[StrPath] = (),
    sandbox: str | None = None,
    python: str | None = None,
) -> "Verification":
    """Judge a change by running it, with no model. The arguments are those of `indict verify`."""
    from indict.changes.opening import Target
    from indict.changes.verifying import verify_change, verifying_plan
    from indict.graph.background_loop import run_blocking

    target = Target.of(
        Path(project), base, test_command, list(map(Path, lend)), list(map(Path, probes))
    )
    services, plan = _services(sandbox, python), verifying_plan(test_timeout, fuzz_seconds)
    return run_blocking(
        verify_change(target, plan, services, _ignore, allow_changed_tests=allow_changed_tests)
    )


def review(
    project: StrPath = ".",
    *,
    base: str | None = None,
    test_command: str | None = None,
    fail_on: str = "medium",
    strict: bool = False,
    whole: bool = False,
    findings: StrPath | None = None,
    fix: bool = False,
    lend: Sequence[StrPath] = (),
    sandbox: str | None = None,
    python: str | None = None,
    model: "BaseChatModel | Mapping[Role, BaseChatModel] | None" = None,
    context: Mapping[str, Any] | None = None,
) -> "Review":
    """Have the critics review a change, and prove what they find. The project is never written.

    The arguments are those of `indict review`, with `whole` for `--all`. `model` is as for
    `build_graph`, and `context` holds the settings.
    """
    from indict.changes.opening import Target
    from indict.changes.reviewing import Reviewer, Wishes
    from indict.graph.background_loop import run_blocking
    from indict.schema.settings import make_plan

    target = Target.of(Path(project), base, test_command, list(map(Path, lend)))
    sarif = None if findings is None else Path(findings)
    wishes = Wishes(fail_on=fail_on, strict=strict, whole=whole, findings=sarif, fix=fix)
    plan = make_plan(context or {}, os.environ, browses=True)
    reviewer = Reviewer(target, wishes, plan, _services(sandbox, python, model))
    run_blocking(reviewer.prepare())
    run_blocking(reviewer.run(_ignore))
    return reviewer.report()


def _services(sandbox: str | None, python: str | None, model: object = None) -> "Services":
    from indict.graph.building import models_by_role, services_from_environment

    given = {"sandbox": sandbox, "python": python}
    return services_from_environment(given, models=models_by_role(model))()


def _ignore(_event: object) -> None:
    pass
