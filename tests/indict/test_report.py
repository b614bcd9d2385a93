import base64
import hashlib
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder

import pytest

from indict.graph import build_graph
from indict.report import read_result, render_batch, render_page
from indict.report.reading import Batch
from indict.schema.errors import InputError
from indict.schema.languages import LANGUAGES
from indict.schema.result import RESULT_KEYS
from tests.endpoint import critique

# Saved by `indict run --json` when schema_version 1 was new. It is never regenerated: files like
# it are on users' disks, and must go on opening.
FIXTURE = Path(__file__).parents[1] / "fixtures" / "result-v1.json"
MARKUP = (
    "</title></style></pre>\"'><script>alert(1)</script><img src=x onerror=alert(1)>"
    "[a](javascript:alert(1)) <a href='javascript:alert(1)'>{{ 7 * 7 }}\x1b[2J\u202e\ud800"
)
SPELLED_OUT = MARKUP[:-6] + r"\x1b[2J\u202e\ud800"


class Page(HTMLParser):
    def __init__(self, result=None, html=None):
        super().__init__()
        self.html = html or render_page(read_result(json.dumps(result).encode(), "result.json"))
        self._tree = TreeBuilder()
        self.feed(self.html)
        self.root = self._tree.close()
        ids = [element.get("id") for element in self.root.iter() if element.get("id")]
        assert len(ids) == len(set(ids))
        assert {link.get("href")[1:] for link in self.root.iter("a")} <= set(ids)

    def handle_starttag(self, tag, attributes):
        self._tree.start(tag, dict(attributes))
        if tag == "meta":
            self._tree.end(tag)

    def handle_endtag(self, tag):
        assert self._tree.end(tag).tag == tag

    def handle_data(self, data):
        self._tree.data(data)

    def part(self, name):
        return self.root.find(f".//*[@id='{name}']")

    def text(self, name=None):
        return words(self.part(name) if name else self.root.find("body"))

    def code(self):
        return "".join(self.part("code").find("pre").itertext())

    def row(self, name):
        """The label of each cell in a row of the grid, and whether it looks like a pass."""
        row = next(r for r in self.part("checks").iter("tr") if r[0].text.strip() == name)
        return [(words(cell), cell.find("*[@class='tag good']") is not None) for cell in row[1:]]


def words(element):
    return " ".join("".join(element.itertext()).split())


@pytest.fixture
def saved():
    return json.loads(FIXTURE.read_text())


def check_named(checks, name):
    return next(check for check in checks if check["name"] == name)


def test_result_saved_by_an_earlier_commit_opens(indict, tmp_path):
    done = indict("report", FIXTURE, "-o", "page.html")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<h1>Verified</h1>" in page
    assert indict("report", "-", input=FIXTURE.read_text()).stdout == page


def test_page_tells_the_whole_run(saved):
    page = Page(saved)
    assert saved["reasons"][0] in page.text("status")
    assert "rejects_link_out fails on draft 0 and passes on draft 1" in page.text("status")
    assert saved["request"]["task"] in page.text("task")
    assert page.code().rstrip() == saved["code"].rstrip()
    assert [words(line) for line in page.part("draft-1").iter("del")] == [
        'with open(os.path.join(folder, name), "rb") as file:'
    ]
    assert len(list(page.part("draft-1").iter("ins"))) == 5
    for turn in saved["dialogue"]:
        before, after = page.text(f"draft-{turn['draft']}").split(" Execution ")
        assert turn["text"] in (before if turn["phase"] == "preemptive" else after)
    assert page.row("rejects_link_out") == [("failed", False), ("passed", True)]
    assert "Safety critic 3 2,249 1,124 345" in page.text("cost")
    assert "landlock" in page.text("setup")


def test_cited_evidence_is_marked_and_cwe_text_brings_mitres_notice(saved):
    page = Page(saved)
    cited = [words(s) for s in page.root.iter("summary") if words(s).endswith(" cited")]
    assert [summary[:6] for summary in cited] == ["E2 cwe"]
    assert "MITRE Corporation" in page.text()
    saved["dialogue"][0]["evidence"].pop()
    assert "MITRE Corporation" not in Page(saved).text()


@pytest.mark.parametrize(
    ("outcome", "label"),
    [(None, "not run"), ("unavailable", "could not run"), ("skipped", "skipped"), ("new", "new")],
)
def test_check_that_did_not_run_never_looks_passed(saved, outcome, label):
    checks = saved["drafts"][1]["checks"]
    check = check_named(checks, "rejects_link_out")
    check["outcome"] = outcome
    if outcome is None:
        checks.remove(check)
    assert Page(saved).row("rejects_link_out")[1] == (label, False)


def test_security_check_does_not_count_on_code_that_is_not_shown_to_work(saved):
    for check in saved["drafts"][1]["checks"]:
        if check["kind"] != "security":
            check["outcome"] = "failed"
    assert Page(saved).row("rejects_link_out")[1] == ("passed, not counted", False)


def test_critics_check_cannot_stand_in_for_a_users_test_of_the_same_name(saved):
    check_named(saved["drafts"][0]["checks"], "test_reads_a_file")["outcome"] = "failed"
    check_named(saved["drafts"][0]["checks"], "reads_from_a_subfolder")["name"] = (
        "test_reads_a_file"
    )
    assert Page(saved).row("test_reads_a_file")[0] == ("failed", False)


def test_dropped_and_withdrawn_checks_and_dismissals_show_their_reasons(saved):
    check_named(saved["checks"], "rejects_link_out").update(standing="withdrawn", reason="Wrong.")
    saved["drafts"][0]["findings"][0]["dismissed"] = "The name is a constant."
    page = Page(saved)
    assert page.row("rejects_link_out") == [("Withdrawn. Wrong.", False)]
    assert page.row("is_callable")[0][0].startswith("Dropped. It cannot fail")
    assert page.row("Scanner") == [("1 dismissed", False), ("no findings", False)]
    assert "dismissed it: The name is a constant." in page.text("draft-0")


def test_change_runs_from_the_first_draft_to_the_returned_one(saved):
    first, fixed = saved["drafts"]
    unusable = first | {"code": None, "checks": [], "findings": [], "execution": None}
    halfway = first | {"code": fixed["code"].replace("!=", "==")}
    saved.update(drafts=[unusable, first, halfway, fixed, halfway], chosen_draft=3)
    change = Page(saved).part("change")
    assert words(change.find("h2")) == "Change from draft 1 to draft 3"
    assert [len(list(change.iter(tag))) for tag in ("del", "ins")] == [1, 5]


def test_change_shows_each_file_of_a_draft_or_a_project(saved):
    def files(**texts):
        return [{"path": path, "new": text} for path, text in texts.items()]

    saved["drafts"][0]["edits"] = files(main="", old="gone")
    saved["drafts"][1]["edits"] = files(main="", new="added")
    assert Page(saved).text("change").endswith("new added old gone")
    saved["drafts"][0]["edits"] = []
    saved["drafts"][1]["diff"] = (
        "diff --git a/a.sql b/a.sql\nindex 1..2\n--- a/a.sql\n+++ b/a.sql\n"
        "@@ -1 +1 @@\n--- x\n+++ y\n"
        "diff --git a/b b/b\ndeleted file mode 100644\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n"
    )
    change = Page(saved).part("change").find("pre")
    assert words(change) == "a.sql -- x ++ y b deleted file mode 100644 z"


def test_flaw_is_the_critics_account_and_not_its_request_for_a_file(saved):
    asking = saved["dialogue"][0] | {"text": "I must read it first.", "evidence": []}
    saved["dialogue"].insert(0, asking)
    flaw = Page(saved).text("flaw")
    assert "CWE-22, line 6" in flaw and "joined to the folder unchecked" in flaw
    saved["drafts"][1]["findings"] = saved["drafts"][0]["findings"]
    assert "CWE-22" not in Page(saved).text("flaw")


def test_change_without_proof_and_unchanged_draft_say_so(saved):
    assert "No check is shown to fail" in Page(saved | {"proofs": []}).text("proof")
    page = Page(saved | {"proofs": [], "chosen_draft": 0})
    assert page.part("change") is page.part("flaw") is None
    assert "the first draft, unchanged" in page.text("code")


def test_what_words_set_aside_is_named_on_the_first_screen(saved):
    saved["drafts"][1]["findings"] = [{"dismissed": "It is a constant."}]
    page = Page(saved | {"reasons": ["First.", "Second."], "caveats": ["A race."]})
    assert "Read 1 more reason, with 1 caveat and 1 dismissed finding" in page.text("status")
    assert "Second." in page.text("reasons")


@pytest.mark.parametrize(
    ("changes", "step"),
    [
        ({"status": "needs_review", "chosen_draft": 0}, "failure of rejects_parent_folder"),
        ({"status": "needs_review", "stopped": "rounds"}, "more --rounds"),
        ({"status": "needs_review", "chosen_draft": None}, "another --model"),
        ({"status": "unverified", "unreached": ["save"]}, "Add a test that runs save"),
        ({"status": "unverified", "stopped": "tokens"}, "larger --token-budget"),
        ({"status": "unverified", "stopped": "outage"}, "Run it again"),
        ({"status": "refused"}, "ask for that instead"),
    ],
)
def test_every_status_but_verified_gives_the_next_step(saved, changes, step):
    assert "Next:" not in Page(saved).text()
    assert step in Page(saved | changes).text("status").partition("Next:")[2]


def test_page_names_its_file_its_id_and_its_date(saved):
    def header(result):
        return words(Page(result).root.find("body/header"))

    assert re.match("indict run [0-9a-f]{8} date not recorded", header(saved))
    saved["setup"] |= {"path": "app/upload.py", "started": "2026-03-01T00:30:00+01:00"}
    assert header(saved | {"id": 7}).startswith(
        "indict app/upload.py · task 7 2026-02-28 23:30 UTC"
    )


def test_tests_that_were_never_given_are_not_counted(saved):
    saved["reasons"] = ["2 of 3 checks passed: 0 of your tests, 1 functional check."]
    assert "0 of your tests" in Page(saved).text()
    saved["request"]["tests"] = None
    for draft in saved["drafts"]:
        draft["checks"] = [check for check in draft["checks"] if check["origin"] != "user"]
    assert "2 of 3 checks passed: 1 functional check." in Page(saved).text()


def add_probes(saved, outcome="clean"):
    run = {"name": "names", "outcome": outcome, "engine": "mutator", "inputs": 2000}
    run |= {"fallback": "atheris is not installed.", "detail": ""}
    saved["probe_runs"], saved["drafts"][1]["probe_runs"] = [run], [dict(run)]
    saved["differences"] = [{"probe": "names", "input": "../a", "before": "1", "after": "2"}]
    return saved


@pytest.mark.parametrize(
    ("outcome", "label", "said"),
    [
        ("clean", "no failure in 2,000 inputs", "does not show that there is none"),
        ("failed", "failed", "It failed"),
        ("broken", "broken", "shows nothing"),
        ("unavailable", "could not run", "shows nothing"),
    ],
)
def test_probe_names_its_engine_and_never_looks_passed(saved, outcome, label, said):
    page = Page(add_probes(saved, outcome))
    assert page.row("names") == [("not run", False), (label, False)]
    for words_ in said, "2,000 inputs from mutator", "Fallback: atheris is not installed.":
        assert words_ in page.text("probes") and words_ in page.text("draft-1")
    assert "no fault" in page.text("differences") and "../a" in page.text("differences")


@pytest.mark.parametrize(
    ("origin", "kind"), [("attack", "built-in attack"), ("probe", "input found by your probe")]
)
def test_attack_or_probe_does_not_show_that_code_works(saved, origin, kind):
    saved["drafts"][1]["checks"] = [{"name": "quotes", "origin": origin, "outcome": "passed"}]
    check_named(saved["checks"], "rejects_link_out")["probe"] = "P1"
    check_named(saved["checks"], "rejects_parent_folder")["is_attack"] = True
    page = Page(saved)
    assert page.row("quotes")[1] == ("passed, not counted", False)
    assert f"quotes {kind}" in page.text("checks")
    assert "rejects_link_out security check, by a probe" in page.text("checks")
    assert "rejects_parent_folder security check, by a built-in attack" in page.text("checks")


def test_cost_is_shown_only_when_it_is_known(saved):
    assert "$" not in Page(saved).text() and "not known" in Page(saved).text("cost")
    saved["usage"]["cost_usd"] = 0.0123
    assert "744 $0.0123" in Page(saved).text("cost")


def strings(value):
    """Each place in a JSON value that holds text, or could."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from strings(inner)
        elif isinstance(inner, str) or inner is None:
            yield value, key


@pytest.mark.parametrize("has_code", [True, False])
@pytest.mark.parametrize("kept", [(), ("language", "phase", "origin", "outcome", "standing")])
def test_markup_in_every_field_stays_text(saved, kept, has_code):
    saved["drafts"][0]["findings"][0]["dismissed"] = ""
    add_probes(saved)
    for holder, key in strings(saved):
        if key not in kept:
            holder[key] = f"{holder[key]}\n{MARKUP}"
    saved["usage"]["by_role"][MARKUP] = saved["usage"]["by_role"]["actor"]
    saved["setup"]["models"][MARKUP] = saved["setup"]["settings"][MARKUP] = MARKUP
    if not has_code:
        saved.update(code=None, chosen_draft=None)

    page = Page(saved)

    assert SPELLED_OUT in page.text("status") and SPELLED_OUT in page.text("code")
    assert not re.search("[\x1b\u202e\ud800]", page.html)
    assert not {"script", "img", "link", "iframe"} & {element.tag for element in page.root.iter()}
    for element in page.root.find("body").iter():
        for name, value in element.attrib.items():
            assert name in {"class", "id", "href", "dir", "scope", "colspan", "data-number"}
            assert re.fullmatch(r"#[a-z0-9-]+" if name == "href" else r"[a-z0-9 -]*", value)


def test_policy_allows_the_pages_own_style_and_nothing_else(saved):
    page = Page(saved)
    style = page.root.find("head/style").text
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert page.root.find("head/meta[@http-equiv]").get("content") == (
        f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_highlighting_changes_no_character(saved, language):
    code = '\n\n\tif (a < b) return "x&amp;"; /* open\n\n  \u00e9\u2028 \'\n'
    page = Page(saved | {"language": language, "code": code})
    assert page.code() == code
    assert page.part("code").find(".//*[@class='keyword']") is not None


def test_result_with_only_the_documented_fields_opens_and_unknown_ones_are_ignored():
    check = {"name": "adds", "origin": "user", "outcome": "passed", "later": 1}
    turn = {"draft": 0, "phase": "preemptive", "speaker": "safety_critic", "text": "Too loose."}
    result = {
        "schema_version": 1,
        "status": "verified",
        "reasons": ["1 of 1 checks passed"],
        "language": "python",
        "code": "x = 2",
        "answer": "",
        "chosen_draft": 1,
        "drafts": [
            {"code": "x = 1", "findings": [], "execution": None, "checks": []},
            {"code": "x = 2", "findings": [], "execution": None, "checks": [check]},
        ],
        "dialogue": [turn | {"verdict": "revise", "evidence": []}],
        "proofs": [],
        "usage": {"model_calls": 9, "input_tokens": 0, "output_tokens": 0, "seconds": 0.0},
        "later": {"a": []},
    }
    page = Page(result)
    assert page.row("adds") == [("not run", False), ("passed", True)]
    assert page.row("Scanner") == [("not recorded", False)] * 2
    assert "Too loose." in page.text("draft-0")
    assert "None" not in page.text()


def live(**given):
    output = build_graph(sandbox="none").invoke({"task": "Write add(a, b).", **given})
    return Page({key: output[key] for key in RESULT_KEYS})


def test_run_without_a_sandbox_shows_nothing_as_passed(endpoint):
    page = live(tests="from solution import add\nassert add(1, 1) == 2")
    assert page.text("status").startswith("Unverified")
    assert page.row("Build and run") == page.row("Your tests") == [("not run", False)]
    assert "Next: Run indict doctor" in page.text("status") and " UTC" in page.text()


def test_refusal_shows_why_and_no_code_or_grid(endpoint):
    endpoint.script(safety=critique("refuse", "This is meant to do harm."))
    page = live()
    assert page.text("code").startswith("No code This is meant to do harm.")
    assert page.part("checks") is None and "a + b" not in page.text()


def test_prose_is_shown_as_the_answer(endpoint):
    endpoint.script(actor="Addition joins two amounts.")
    page = live(language="text")
    assert page.text("code") == "Answer draft 0 Addition joins two amounts."
    assert page.part("checks") is None and "Execution" not in page.text()


def test_reply_without_code_is_not_shown_as_code(endpoint):
    endpoint.script(actor="Which numbers do you mean?")
    page = live(language="python")
    assert page.text("status").startswith("Needs review")
    assert page.text("code").startswith("No code")
    assert "Which numbers do you mean?" in page.text("code")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_result_opens_however_a_shell_saved_it(saved, encoding):
    saved["reasons"] = ["caf\u00e9"]
    text = json.dumps(saved, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert read_result(text.encode(encoding), "r").reasons == ["caf\u00e9"]


@pytest.fixture
def batch(saved):
    broken = {"schema_version": 1, "status": "error", "reasons": ["The endpoint is down."]}
    lines = [broken | {"id": 1}, broken | {"id": "b"}, saved | {"id": 1, "reasons": ["Retried."]}]
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode() + b'{"id": "half'


def test_id_picks_a_tasks_last_line_in_a_batch(indict, tmp_path, batch):
    (tmp_path / "results.jsonl").write_bytes(batch)
    assert "Retried." in indict("report", "results.jsonl", "--id", "1").stdout


def test_batch_is_one_page_with_the_tasks_that_need_attention_first(
    indict_here, tmp_path, saved, batch
):
    statuses = {"u": "unverified", "n": "needs_review", MARKUP: "later", "r": "refused"}
    lines = [saved | {"id": key, "status": status} for key, status in statuses.items()]
    lines.append({"id": "odd", "status": "verified", "schema_version": 1})
    data = "".join(f"{json.dumps(line)}\n" for line in lines).encode() + batch
    (tmp_path / "results.jsonl").write_bytes(data)
    page = Page(html=indict_here("report", "results.jsonl").stdout)
    entries = page.root.findall(".//*[@class='entry']")
    order = [words(next(entry.iter("b"))) for entry in entries]
    assert order[:3] + order[4:] == ["odd", "b", "n", "u", "r", "1"]
    assert page.text("status").startswith("6 of 7 tasks need attention")
    assert "1 line of the file could not be read" in page.text("status")
    assert "The endpoint is down." in page.text("error") and "is missing" in page.text("error")
    assert "Next:" in page.text("needs-review")
    assert "Retried." in page.text("verified") and "commonpath" in page.text("verified")
    assert "results.jsonl" in page.text() and page.root.find(".//script") is None


def test_large_batch_lists_every_task_and_opens_the_most_pressing(saved, monkeypatch):
    monkeypatch.setattr("indict.report.batch._MOST_FOLDS", 1)
    records = {"a": saved, "b": saved | {"status": "unverified"}, "c": saved}
    page = Page(html=render_batch(Batch(records, 0), "results.jsonl"))
    entries = page.root.findall(".//*[@class='entry']")
    assert [(e.tag, words(e)[0]) for e in entries] == [("details", "b"), ("p", "a"), ("p", "c")]


@pytest.mark.parametrize(
    ("task_id", "cause"),
    [(None, "Choose one with --id: 1, b"), ("z", "no task 'z'"), ("b", "The endpoint is down")],
)
def test_batch_without_that_result_says_why(batch, task_id, cause):
    with pytest.raises(InputError, match=cause):
        read_result(batch, "results.jsonl", task_id)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"def add(a, b): ...", "invalid JSON at line 1"),
        (b'{\n"schema_version": 1,\n"status"', "invalid JSON at line 3"),
        pytest.param(b"[" * 100_000, "invalid JSON", id="nested"),
        (b"[]", "not a JSON object"),
        (b'{"findings": []}', "schema_version"),
        (b'{"schema_version": 2}', "Upgrade indict"),
        (b'{"schema_version": 1}', "`status` is missing"),
        (b'{"schema_version": 1, "status": "verified", "reasons": 3}', "`reasons` has the wrong"),
    ],
)
def test_file_that_is_no_result_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_result(data, "result.json")


@pytest.mark.parametrize(("version", "output"), [(2, "page.html"), (1, "result.json")])
def test_error_is_one_line_and_overwrites_nothing(indict, tmp_path, saved, version, output):
    (tmp_path / "page.html").write_text("An earlier page.")
    (tmp_path / "result.json").write_text(json.dumps(saved | {"schema_version": version}))
    before = (tmp_path / output).read_bytes()
    done = indict("report", "result.json", "-o", output)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert (tmp_path / output).read_bytes() == before
