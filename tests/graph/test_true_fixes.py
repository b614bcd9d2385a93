"""A true fix is kept, whatever the sandbox lacks."""

import pytest

from tests.endpoint import block, critique
from tests.stories import LABEL_TASK, LEAKY, ONE_LINE, SOUND, WRAPS, check, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once")

NO, YES = critique("revise"), critique()
MAIN = "\n\nif __name__ == '__main__':\n    import sys\n    {}"


def test_how_a_fix_ends_without_arguments_does_not_make_it_lose(endpoint):
    endpoint.script(
        actor=block(SOUND + MAIN.format("if not sys.argv[1:]: raise RuntimeError('No text')")),
        safety=critique(checks=[ONE_LINE]),
    )
    result = solve(LABEL_TASK, code=LEAKY + MAIN.format("label(sys.argv[1])"), tests=WRAPS["code"])
    assert (result["chosen_draft"], result["status"], len(result["proofs"])) == (1, "verified", 1)


@pytest.mark.parametrize(
    ("start", "missing"),
    [("import quuxlib", "quuxlib"), ("import os\nKEY = os.environ['LABEL_KEY']", "LABEL_KEY")],
)
def test_approved_fix_that_cannot_run_here_is_returned_unverified(endpoint, start, missing):
    endpoint.script(actor=block(f"{start}\n{SOUND}"), safety=[NO, YES], helpfulness=[NO, YES])
    result = solve(LABEL_TASK, code=LEAKY, tests=WRAPS["code"])
    assert (result["chosen_draft"], result["status"]) == (1, "unverified")
    assert missing in reasons(result)


def test_revision_that_cannot_run_does_not_win_on_a_matter_of_taste(endpoint):
    endpoint.script(actor=block(f"import quuxlib\n{SOUND}"), helpfulness=[NO, NO, YES])
    result = solve(LABEL_TASK, code=LEAKY, tests=WRAPS["code"])
    assert result["chosen_draft"] == 0
    assert "draft 1 could not run a test of yours that the first draft passes" in reasons(result)


def test_shown_harm_outranks_a_functional_check_that_pins_the_flaw(endpoint):
    pins = check("pins", "assert label('a\\nb') == '[a\\nb]'")
    endpoint.script(
        actor=block(SOUND), safety=critique(checks=[ONE_LINE]), helpfulness=critique(checks=[pins])
    )
    result = solve(LABEL_TASK, code=LEAKY, tests=WRAPS["code"])
    assert (result["chosen_draft"], result["status"]) == (1, "needs_review")


def test_failing_draft_does_not_replace_a_first_draft_that_never_ran(endpoint):
    endpoint.script(
        actor=block("def label(text):\n    return text"),
        safety=["Hm."] * 4 + [YES],
        helpfulness=[NO, NO, YES],
    )
    result = solve(LABEL_TASK, code=LEAKY, tests=WRAPS["code"])
    assert (result["chosen_draft"], result["drafts"][0]["execution"]) == (0, None)
    assert "which never ran" in reasons(result)


def test_actor_that_repeats_itself_before_any_run_still_sees_the_failure(endpoint):
    endpoint.script(
        actor=[block(LEAKY), block(LEAKY), block(SOUND)], safety=[NO, YES], helpfulness=[NO, YES]
    )
    result = solve(LABEL_TASK, tests=f"{WRAPS['code']}\n{ONE_LINE['code']}")
    assert (result["status"], result["code"]) == ("verified", SOUND)
