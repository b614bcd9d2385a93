"""Probes: small functions from bytes to a result, which a fuzzer drives."""

from typing import Literal

from typing_extensions import TypedDict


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
