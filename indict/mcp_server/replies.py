"""What the tools return. An agent pays for every token it reads, so the dialogue is left out."""

from pydantic import BaseModel, Field

from indict.schema.evidence import CheckOutcome, Finding
from indict.schema.result import CheckKind, Proof, Result, Status
from indict.schema.text import printable, shorten

_LONGEST_DETAIL = 600
_MOST_CHECKS = 200


class CheckSummary(BaseModel):
    name: str
    kind: CheckKind
    outcome: CheckOutcome
    detail: str = Field(description="Why it did not pass.")


class Cost(BaseModel):
    model_calls: int
    tokens: int
    seconds: float


class Lead(BaseModel):
    """What a caller should read first."""

    status: Status = Field(description="Only verified means that the code ran and passed checks.")
    reasons: list[str] = Field(description="What the status rests on, and what is missing.")
    code: str | None = Field(
        description="The best draft, whole. Null for prose, and for a project."
    )


class Change(BaseModel):
    changed: bool = Field(description="Whether the code differs from what was given.")


class Basis(BaseModel):
    diff: str = Field(description="A unified diff from the given code or project, if it changes.")
    files: list[str] = Field(description="The paths that the diff changes.")
    language: str
    answer: str | None = Field(description="The prose or the refusal, when there is no code.")
    proofs: list[Proof] = Field(description="Checks that fail on an earlier draft and pass now.")
    unreached: list[str] = Field(description="Changed functions that no passing check ran.")
    checks: list[CheckSummary] = Field(description="The checks' outcomes on this code.")
    findings: list[Finding] = Field(description="What the scanner sees in this code.")
    cost: Cost


# Pydantic lists the fields of the last base first.
class Generated(Basis, Lead):
    """The best draft, and how far it is proved."""


class Fixed(Basis, Change, Lead):
    """The best draft, its diff, and how far it is proved. No file was written."""


def summary(result: Result) -> Generated:
    index, usage = result["chosen_draft"], result["usage"]
    draft = None if index is None else result["drafts"][index]
    checks = draft["checks"] if draft else []
    is_project = bool(result["drafts"]) and result["drafts"][0]["edits"] == []
    if is_project:
        # `reasons` counts the project's own tests, which may be thousands.
        checks = [c for c in checks if c["origin"] != "user" or c["outcome"] == "failed"]
    has_diff = is_project or len(result["files"]) > 1
    return Generated(
        status=result["status"],
        reasons=[printable(reason) for reason in result["reasons"]],
        code=result["code"],
        diff=result["diff"] if has_diff else "",
        files=result["files"] if has_diff else [],
        language=result["language"],
        answer=printable(result["answer"])
        if result["code"] is None and not result["diff"]
        else None,
        proofs=result["proofs"],
        unreached=result["unreached"],
        checks=[
            CheckSummary(
                name=printable(check["name"]),
                kind=check["kind"],
                outcome=check["outcome"],
                detail=printable(shorten(check["detail"], _LONGEST_DETAIL)),
            )
            for check in checks[-_MOST_CHECKS:]
        ],
        findings=draft["findings"] if draft else [],
        cost=Cost(
            model_calls=usage["model_calls"],
            tokens=usage["input_tokens"] + usage["output_tokens"],
            seconds=usage["seconds"],
        ),
    )
