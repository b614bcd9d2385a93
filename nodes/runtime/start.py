"""What a run starts from."""

from dataclasses import dataclass, field

from indict.schema.probe import Probe
from indict.schema.result import Check, Draft, Request
from indict.schema.settings import Plan
from indict.schema.state import Background


@dataclass(frozen=True)
class Start:
    plan: Plan
    request: Request
    # The sandbox's name.
    sandbox: str
    background: Background
    drafts: list[Draft]
    checks: list[Check] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
