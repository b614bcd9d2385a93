"""Settings: what any caller may choose for a run. They are bounded and hold no secret."""

# ruff: noqa: RUF009 (`_setting` returns a dataclass field)

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from indict.schema.errors import InputError
from indict.schema.result import Critic, Phase, Role

Preset = Literal["guarded", "lean", "paper"]
Critics = Literal["both", "safety", "helpfulness", "none"]
Phases = Literal["both", "preemptive", "post_hoc"]
Keep = Literal["best", "last"]
ModelName = Annotated[str, Field(max_length=200)]


def _setting(default: Any, description: str, node: str | None = None, **bounds: Any) -> Any:
    """A field of `Plan`, with what `Settings` needs to describe and check it."""
    extra: dict[str, Any] | None = {"langgraph_nodes": [node]} if node else None
    form = Field(None, description=description, json_schema_extra=extra, **bounds)
    return field(default=default, metadata={"form": form})


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Every setting, with every gap filled. The defaults are the `guarded` preset."""

    preset: Preset = _setting(
        "guarded",
        "guarded (default) returns the best draft and stops early; lean makes fewer calls; "
        "paper is the published schedule.",
    )
    rounds: int = _setting(3, "Most review rounds (3; paper 5).", ge=1, le=50)
    dialogue_rounds: int = _setting(
        2, "Most exchanges between the critics in one phase (2; lean and paper 1).", ge=1, le=10
    )
    model: ModelName | None = _setting(None, "The model for every role that names none of its own.")
    actor_model: ModelName | None = _setting(None, "The model that writes the code.", "actor")
    safety_model: ModelName | None = _setting(None, "The safety critic's model.", "safety_critic")
    helpfulness_model: ModelName | None = _setting(
        None, "The helpfulness critic's model.", "helpfulness_critic"
    )
    summarizer_model: ModelName | None = _setting(None, "The summarizer's model.", "summarizer")
    temperature: float | None = _setting(
        None, "Sampling temperature; not sent unless given.", ge=0, le=2
    )
    seed: int | None = _setting(None, "Sampling seed; not sent unless given.", ge=0, le=2**31 - 1)
    max_tokens: int | None = _setting(
        None, "Most tokens in one reply; each role has a default cap.", ge=1, le=128_000
    )
    token_budget: int = _setting(
        500_000,
        "Tokens, in and out, after which the run ends with its best draft (500,000; paper 2M).",
        ge=1,
        le=20_000_000,
    )
    max_cost: float | None = _setting(
        None,
        "US dollars after which the run ends with its best draft. It needs known prices.",
        gt=0,
        le=10_000,
    )
    time_budget: float = _setting(
        3600, "Seconds after which the run ends with its best draft (3,600).", gt=0, le=86_400
    )
    tool_budget: int = _setting(
        12,
        "Most queries that the models may make in a run (12; 60 in a project; paper 100).",
        ge=0,
        le=1000,
    )
    timeout: float = _setting(
        10, "Seconds that a draft or check may run in the sandbox (10).", "executor", gt=0, le=300
    )
    test_timeout: float | None = _setting(
        None,
        "Seconds for one run of a project's tests (600, then less if they prove quick).",
        "executor",
        gt=0,
        le=7200,
    )
    fuzz_seconds: float = _setting(
        5,
        "Seconds that a probe is fuzzed on one draft (5). With 0, critics write none.",
        "executor",
        ge=0,
        le=3600,
    )
    confirm_runs: bool = _setting(
        False, "Pause for a person's approval before code runs. Needs a thread.", "executor"
    )
    critics: Critics = _setting(
        "both",
        "Which critics review (both). With none, the first draft is returned unreviewed and unrun.",
    )
    phases: Phases = _setting("both", "Review before the code runs, after it, or both (default).")
    tools: bool = _setting(True, "Whether critics get tools: queries and the scanner (on).")
    summarizer: bool = _setting(True, "Summarize the dialogue for the actor (on), or pass it raw.")
    critics_talk: bool = _setting(True, "Whether the critics hear each other (on).")
    scanner: bool = _setting(True, "Scan each draft before the critics speak (on; paper off).")
    critic_checks: bool = _setting(True, "Let the critics write checks (on; paper off).")
    always_query: bool = _setting(False, "Have a tool query in every critic turn (off; paper on).")
    stop_early: bool = _setting(
        True,
        "Revise only when something stands against the draft "
        "(on; paper revises after every phase).",
    )
    summarize_agreement: bool = _setting(
        True, "Call the summarizer's model even when the critics agree (on; lean off)."
    )
    review_clean_runs: bool = _setting(
        True, "Hold the post-hoc dialogue even when the run showed nothing new (on; lean off)."
    )
    keep: Keep = _setting("best", "Return the best draft (default) or the last (paper).")

    @property
    def speakers(self) -> tuple[Critic, ...]:
        return _SPEAKERS[self.critics]

    @property
    def has_gate(self) -> bool:
        """Whether the safety critic sees a draft before it runs."""
        return "safety_critic" in self.speakers and self.reviews("preemptive")

    @property
    def first_phase(self) -> Phase:
        return "preemptive" if self.reviews("preemptive") else "post_hoc"

    def reviews(self, phase: Phase) -> bool:
        return self.phases in ("both", phase)

    def model_for(self, role: Role) -> str | None:
        own = {
            "actor": self.actor_model,
            "safety_critic": self.safety_model,
            "helpfulness_critic": self.helpfulness_model,
            "summarizer": self.summarizer_model,
        }
        return own[role] or self.model


_OPTIONAL_FIELDS: dict[str, Any] = {
    setting.name: (Plan.__annotations__[setting.name] | None, setting.metadata["form"])
    for setting in fields(Plan)
}
# What a caller gives: the fields of `Plan`, each of which may be left out.
Settings: type[BaseModel] = create_model(
    "Settings",
    __doc__="Settings for one run. An empty field takes INDICT_<NAME>, or else the preset's value.",
    # Servers mix keys of their own into the context.
    __config__=ConfigDict(extra="ignore", frozen=True, allow_inf_nan=False),
    **_OPTIONAL_FIELDS,
)

_SPEAKERS: dict[Critics, tuple[Critic, ...]] = {
    "both": ("safety_critic", "helpfulness_critic"),
    "safety": ("safety_critic",),
    "helpfulness": ("helpfulness_critic",),
    "none": (),
}

PRESETS: dict[Preset, dict[str, Any]] = {
    "guarded": {},
    "lean": {"dialogue_rounds": 1, "summarize_agreement": False, "review_clean_runs": False},
    "paper": {
        "rounds": 5,
        "dialogue_rounds": 1,
        "token_budget": 2_000_000,
        "tool_budget": 100,
        "scanner": False,
        "critic_checks": False,
        "always_query": True,
        "stop_early": False,
        "keep": "last",
    },
}


def chosen_settings(given: Mapping[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    """The settings that the caller or INDICT_<NAME> chose, validated."""
    given = {name: value for name, value in given.items() if value not in (None, "")}
    inherited = {
        name: value
        for name in Settings.model_fields
        if name not in given and (value := environ.get(f"INDICT_{name.upper()}", "").strip())
    }
    try:
        return Settings.model_validate(inherited | given).model_dump(exclude_none=True)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        source = f"INDICT_{name.upper()}" if name in inherited else f"The setting {name}"
        rule = first["msg"].removeprefix("Input ")
        raise InputError(f"{source} is {str(first['input'])[:40]!r}, but it {rule}.") from None


def make_plan(
    given: Mapping[str, Any], environ: Mapping[str, str], *, browses: bool = False
) -> Plan:
    """`browses` says that the models must look the code up, which takes more queries."""
    chosen = chosen_settings(given, environ)
    defaults: dict[str, Any] = {"tool_budget": 60} if browses else {}
    return Plan(**(defaults | PRESETS[chosen.get("preset", "guarded")] | chosen))
