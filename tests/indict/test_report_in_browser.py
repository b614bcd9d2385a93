"""What a reader sees of a page in a real browser: on a laptop, on a phone and on paper."""

import json
import os
from pathlib import Path

import pytest

from indict.report import read_result, render_batch, render_page
from indict.report.reading import Batch
from tests.indict.browser import CHROMIUM, LAPTOP, PHONE, chromium_tab

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="It needs Chromium.")
both_sizes = pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
FIXTURE = Path(__file__).parents[1] / "fixtures" / "result-v1.json"


@pytest.fixture(scope="module")
def tab():
    with chromium_tab() as opened:
        yield opened


@pytest.fixture
def show(tab, tmp_path):
    def open_page(page, size, media="screen"):
        if isinstance(page, dict):
            page = render_page(read_result(json.dumps(page).encode(), "result.json"))
        (file := tmp_path / "page.html").write_text(page, encoding="utf-8")
        tab.set_viewport_size(size)
        tab.emulate_media(media=media)
        tab.goto(file.as_uri())

    return open_page


@pytest.fixture
def saved():
    return json.loads(FIXTURE.read_text())


@pytest.fixture
def wordy(saved):
    """The same run, had it taken five drafts, a long file, and a model with much to say."""
    saved["reasons"] += ["Caveat: " + "Another program may swap the link. " * 9] * 6
    saved["request"]["task"] *= 20
    saved["setup"]["path"] = "services/" * 12 + "uploads.py"
    saved["dialogue"][0]["text"] *= 10
    for draft in saved["drafts"]:
        draft["code"] = "".join(f"LIMIT_{n} = {'9' * 120}\n" for n in range(80)) + draft["code"]
    first, fixed = saved["drafts"]
    saved.update(drafts=[first, first, first, fixed, first], chosen_draft=3, code=fixed["code"])
    saved["proofs"] = [proof | {"passed_on": 3} for proof in saved["proofs"]] * 5
    return saved


def is_on_screen(tab, selector):
    """Whether the first such element is drawn, and lies wholly inside the window."""
    element, size = tab.locator(selector).first, tab.viewport_size
    if not element.evaluate("element => element.checkVisibility()"):
        return False
    box = element.bounding_box()
    is_across = box["x"] >= 0 and box["x"] + box["width"] <= size["width"]
    return is_across and box["y"] >= 0 and box["y"] + box["height"] <= size["height"]


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


@both_sizes
def test_first_screen_has_the_flaw_the_change_and_the_proof(tab, show, wordy, size):
    show(wordy, size)
    for part in "header", "h1", "#flaw", "#proof", "#change del", "#change ins":
        assert is_on_screen(tab, part), part
    assert not is_on_screen(tab, "#draft-0 .source") and not scrolls_sideways(tab)


def test_phones_first_screen_has_room_for_the_next_step_too(tab, show, wordy):
    wordy["reasons"].reverse()
    show(wordy | {"status": "needs_review"}, PHONE)
    for part in "h1", ".verdict li", ".next", "#flaw", "#proof", "#change del":
        assert is_on_screen(tab, part), part


@both_sizes
def test_proofs_failed_cells_and_citations_open_the_folds_that_they_link_to(tab, show, saved, size):
    show(saved, size)
    for link, shown in {
        "#proof a:has-text('rejects_link_out')": "rejects_link_out security check",
        "#proof a:has-text('fails on draft 0')": "test_solution.py:12",
        "#checks tr:has-text('rejects_link_out') a.bad": "test_solution.py:13",
        "#flaw a:has-text('E2')": "CWE-22",
    }.items():
        tab.locator(link).first.click()
        target = tab.locator(":target", has_text=shown)
        target.wait_for(state="visible")
        assert 0 <= target.bounding_box()["y"] < size["height"], link


@both_sizes
def test_grid_shows_the_returned_draft_without_scrolling(tab, show, wordy, size):
    show(wordy, size)
    tab.locator(".grid").evaluate("grid => grid.scrollIntoView()")
    assert is_on_screen(tab, ".grid th:has-text('returned')")
    assert is_on_screen(tab, ".grid tr:has-text('rejects_link_out') .good")
    assert is_on_screen(tab, ".grid tr:has-text('rejects_link_out') .bad")


def test_print_opens_every_fold_and_cuts_nothing_short(tab, show, wordy):
    hidden = """[...document.querySelectorAll('details > :not(summary), .wide')]
        .filter(element => !element.checkVisibility()).length"""
    cut = """[...document.querySelectorAll('main *')].filter(element =>
        getComputedStyle(element).overflow != 'visible' && (
        element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth
        )).length"""
    paper = {"width": 718, "height": 1047}
    show(wordy, paper)
    assert tab.evaluate(hidden) and tab.evaluate(cut)
    show(wordy, paper, "print")
    assert (tab.evaluate(hidden), tab.evaluate(cut), scrolls_sideways(tab)) == (0, 0, False)


def test_batchs_first_screen_has_the_task_that_needs_attention(tab, show, saved):
    records = {str(n): saved for n in range(10)} | {"last": saved | {"status": "needs_review"}}
    show(render_batch(Batch(records, 0), "results.jsonl"), PHONE)
    assert is_on_screen(tab, ".entry:has(b:text-is('last'))") and not scrolls_sideways(tab)
