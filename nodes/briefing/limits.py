"""How much of a prompt each part may take. The task and the draft are never trimmed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PromptLimits:
    # In characters, but for `checks`: how many failing checks are shown with their code.
    tests: int
    memory: int
    transcript: int
    entry: int
    # All that is shown of the code that a model has looked up.
    browsed: int
    guidance: int
    checks: int


# Each overflow of the model's context moves a prompt one row down.
PROMPT_LIMITS = (
    PromptLimits(
        tests=8000,
        memory=2000,
        transcript=16_000,
        entry=3000,
        browsed=30_000,
        guidance=4000,
        checks=2,
    ),
    PromptLimits(
        tests=2000, memory=0, transcript=3000, entry=900, browsed=7500, guidance=1200, checks=0
    ),
    PromptLimits(
        tests=400, memory=0, transcript=0, entry=250, browsed=1500, guidance=400, checks=0
    ),
)
