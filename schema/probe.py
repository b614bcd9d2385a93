"""Probes: small functions from bytes to a result, which a fuzzer drives."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict


class Probe(TypedDict):
    # Unique in the run, such as "P1".
    id: str
    name: str
    # "probe" stands for the user, as it does in the checks that the user's probes find.
    origin: Literal["safety_critic", "helpfulness_critic", "probe"]
    code: str
    # The inputs that a critic gave to start from. A user's stand in the code.
    seeds: list[str]
    # In a project, where its author would have it, so that relative imports work.
    path: str | None
    # Set once its author has withdrawn or replaced it.
    is_retired: NotRequired[bool]


class Difference(TypedDict):
    """An input for which a probe returns something else after a change. It is no fault."""

    probe: str
    # Text with backslash escapes for the bytes that cannot be printed.
    input: str
    before: str
    after: str


class ProbeRun(TypedDict):
    """One probe, driven on one draft."""

    probe_id: str
    name: str
    # `broken` is the probe's own fault, and `unavailable` the sandbox's.
    outcome: Literal["clean", "failed", "broken", "unavailable"]
    # Such as "atheris", "libFuzzer" or "mutator". Empty if none ran.
    engine: str
    # Why a better engine did not run, with the remedy.
    fallback: str
    inputs: int
    # The failure, or why the probe could not be driven.
    detail: str
