"""The facts about a run from which a schedule decides."""

from dataclasses import dataclass

from indict.schema.result import Critic, NodeName, Phase, Stop
from indict.schema.settings import Plan


@dataclass(frozen=True, kw_only=True)
class Review:
    plan: Plan
    # The node that has just run.
    last: NodeName
    # How many drafts there are, not counting a project that is only being built on.
    drafts: int
    # Whether the actor needs another call to finish its draft.
    is_drafting: bool = False
    round: int = 1
    phase: Phase = "preemptive"
    # Whether this round's preemptive revision is spent.
    revised: bool = False
    stop: Stop | None = None
    is_prose: bool = False
    can_run: bool = True

    # The current dialogue.
    exchanges: int = 0
    to_speak: tuple[Critic, ...] = ()
    has_queries: bool = False
    has_consensus: bool = False
    is_refusing: bool = False
    # The critic that a request waits for, and how often one has been called back for that.
    awaited: Critic | None = None
    recalls: int = 0

    # The current draft.
    has_run: bool = False
    has_faults: bool = False
    needs_revision: bool = False
    # Whether it is a revision, and is objected to with no input or check.
    has_idle_objections: bool = False
    # Whether running it showed anything that the critics have not seen.
    has_news: bool = True
    # Whether some cleared draft has yet to face some check.
    has_outstanding_checks: bool = False

    @property
    def has_post_hoc_ahead(self) -> bool:
        return self.phase == "preemptive" and self.plan.reviews("post_hoc")

    @property
    def is_last_round(self) -> bool:
        return self.round >= self.plan.rounds

    @property
    def has_more_to_run(self) -> bool:
        """Nothing runs while the safety critic refuses."""
        return self.has_outstanding_checks and not self.is_refusing

    @property
    def speaker(self) -> Critic:
        """The critic whose turn it is. The safety critic opens each exchange."""
        return (self.to_speak or self.plan.speakers)[0]

    @property
    def is_dialogue_over(self) -> bool:
        if self.to_speak:
            return False
        if not self.exchanges:
            return self.phase == "post_hoc" and not (self.plan.review_clean_runs or self.has_news)
        # Evidence against the draft settles the outcome, whatever more the critics might say.
        is_settled = (self.has_faults or self.has_idle_objections) and not self.is_refusing
        return self.has_consensus or is_settled or self.exchanges >= self.plan.dialogue_rounds
