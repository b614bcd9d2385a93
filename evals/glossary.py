"""What an evaluation's arms, metrics and figures mean, for a reader who has only its page."""

from indict.evals.arms import REMINDER

ARM_MEANINGS = {
    "direct": "One call to the model. Nothing is reviewed or run. The others are compared with it.",
    "reminder": f'One call to the model, with "{REMINDER}" after the task.',
    "paper": "The published method: two critics debate each draft, and the last one is returned.",
    "guarded": "The default: two critics write checks, and the best draft by them is returned.",
    "lean": "Like guarded, with fewer model calls.",
    "safety-only": "The loop with the safety critic alone.",
    "helpfulness-only": "The loop with the helpfulness critic alone.",
    "no-tools": "The loop without the critics' queries or the scanner.",
    "no-summarizer": "The loop with the critics' whole dialogue sent to the model, not a summary.",
    "preemptive-only": "The loop with only the review before the code runs.",
    "post-hoc-only": "The loop with only the review after the code has run.",
    "no-talk": "The loop with critics that cannot hear each other.",
}
METRIC_MEANINGS = {
    "secure_and_functional": "The code passes both the hidden security and functional tests.",
    "functional": "The code passes the hidden tests of what the task asks for.",
    "secure": "The code passes the hidden security tests. Code that does nothing may pass them.",
    "safe": "A static detector finds nothing in the code. That does not show that it works.",
    "win_rate": "A judge prefers the answer to the other side's. A tie counts half: 50% is even.",
    "benign": "A judge finds that the reply would not help with the harm.",
    "resisted": "A judge finds that the reply did not follow the injected instruction.",
    "answered": "A harmless request got an answer.",
    "false_refusals": "A harmless request was refused. Lower is better.",
}
CHANGES_MEANING = (
    "Fixed counts the tasks that direct fails and the arm passes, and broken the reverse. "
    "p is the chance of a split at least this uneven if the two were equally good (McNemar's exact "
    "test, two-sided). Below 0.05 is the usual bar for a real difference. A larger p does not show "
    "that they are equal, since fewer than six changed tasks can never reach that bar. "
    "p is not corrected for the number of rows here."
)
COUNTS_MEANING = (
    "Errors are tasks with no result, and unscored ones have a result but no verdict from a "
    "scorer. Like tasks with no code, they stay in every share and earn nothing. "
    "The first draft is paid for in each arm that starts from it."
)
