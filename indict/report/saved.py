"""A result as a reader must take it.

`indict.schema.result` is what this version writes. A saved file may be older or newer, so here
most fields are optional, unknown ones are ignored, and a word we do not know is only text.
"""

from typing import Any

from pydantic import BaseModel


class Finding(BaseModel):
    path: str = ""
    line: int | None = None
    rule: str = ""
    cwe: str = ""
    severity: str = ""
    message: str = ""
    dismissed: str | None = None


class Execution(BaseModel):
    outcome: str
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""
    seconds: float | None = None
    note: str = ""


class CheckResult(BaseModel):
    name: str
    origin: str
    outcome: str
    kind: str = ""
    detail: str = ""
    excused: str = ""

    @property
    def is_security(self) -> bool:
        if self.kind:
            return self.kind == "security"
        return self.origin in ("safety_critic", "attack", "probe")


class Check(BaseModel):
    name: str
    origin: str
    code: str = ""
    standing: str = ""
    reason: str = ""
    path: str | None = None
    # The id of the probe that found its input.
    probe: str | None = None
    is_attack: bool = False


class ProbeRun(BaseModel):
    name: str = ""
    outcome: str
    engine: str = ""
    fallback: str = ""
    inputs: int = 0
    detail: str = ""


class Difference(BaseModel):
    probe: str = ""
    input: str = ""
    before: str = ""
    after: str = ""


class Edit(BaseModel):
    path: str = ""
    new: str | None = None


class Draft(BaseModel):
    code: str | None = None
    edits: list[Edit] | None = None
    cleared: bool | None = None
    diff: str = ""
    text: str = ""
    defect: str = ""
    scan: str | None = None
    findings: list[Finding] = []
    execution: Execution | None = None
    checks: list[CheckResult] = []
    probe_runs: list[ProbeRun] = []


class Evidence(BaseModel):
    id: str = ""
    tool: str = ""
    query: str = ""
    source: str = ""
    text: str = ""
    failed: bool = False


class Turn(BaseModel):
    draft: int
    phase: str
    speaker: str
    text: str
    verdict: str | None = None
    evidence: list[Evidence] = []
    cites: list[str] = []


class Proof(BaseModel):
    check: str
    failed_on: int
    passed_on: int


class Spend(BaseModel):
    model_calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int | None = None
    cost_usd: float | None = None


class Usage(Spend):
    seconds: float
    tool_calls: int | None = None
    by_role: dict[str, Spend] = {}


class Request(BaseModel):
    task: str = ""
    tests: str | None = None
    system: str | None = None
    code_before: str | None = None


class Setup(BaseModel):
    models: dict[str, str] = {}
    sandbox: str = ""
    prompt_version: str = ""
    test_command: str | None = None
    settings: dict[str, Any] = {}
    started: str | None = None
    path: str | None = None


class SavedResult(BaseModel):
    schema_version: int
    status: str
    reasons: list[str]
    drafts: list[Draft]
    dialogue: list[Turn]
    language: str = ""
    code: str | None = None
    answer: str = ""
    chosen_draft: int | None = None
    proofs: list[Proof] = []
    checks: list[Check] = []
    usage: Usage | None = None
    request: Request = Request()
    setup: Setup | None = None
    # A task's id in a batch.
    id: str | int | None = None
    files: list[str] = []
    stopped: str = ""
    unreached: list[str] = []
    caveats: list[str] = []
    probe_runs: list[ProbeRun] = []
    differences: list[Difference] = []

    def draft(self, index: int | None) -> Draft | None:
        return self.drafts[index] if index is not None and 0 <= index < len(self.drafts) else None

    @property
    def returned(self) -> Draft | None:
        return self.draft(self.chosen_draft)

    @property
    def is_project(self) -> bool:
        return bool(self.drafts) and self.drafts[0].edits == []
