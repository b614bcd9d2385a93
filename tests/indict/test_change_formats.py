"""How a review and a verification are shown. Each is plain data here, so nothing runs."""

import json
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from indict.changes.formats import FORMATS, format_of_path, format_review, format_verification
from indict.cli.report import report
from indict.schema.errors import InputError
from indict.schema.text import printable


def flaw(**changes):
    return {
        "path": "app/upload.py",
        "line": 12,
        "cwe": "CWE-22",
        "severity": "high",
        "title": "A name with ../ leaves the upload folder",
        "check": "stays_inside",
        "standing": "proven",
        "reason": "Its check fails on the change, and passes on the base.",
        "preexisting": False,
        "blocking": True,
        "source": "safety_critic",
        "rule": "",
        "dismissed": None,
        "failure": "AssertionError: read a file outside",
        "check_path": "tests/test_inside.py",
        "check_code": "def test_inside():\n    assert not read('../x')\n",
        "fingerprint": "f1",
    } | changes


def review(**changes):
    turn = {
        "draft": 1,
        "phase": "preemptive",
        "speaker": "safety_critic",
        "text": "The name is joined unchecked [E1].",
        "verdict": "revise",
        "cites": ["E1"],
        "evidence": [
            {
                "id": "E1",
                "tool": "cwe",
                "query": "traversal",
                "source": "CWE-22",
                "text": "A path leaves its folder.",
                "failed": False,
            }
        ],
    }
    spend = {"model_calls": 6, "input_tokens": 9000, "output_tokens": 800, "cached_tokens": 0}
    return {
        "schema_version": 1,
        "status": "flawed",
        "is_complete": True,
        "reasons": ["The check `stays_inside` shows a flaw."],
        "base": "0123456789abcdef",
        "prefix": "services/api/",
        "flaws": [
            flaw(),
            flaw(
                title="Unbounded read",
                standing="suspected",
                blocking=False,
                severity="medium",
                cwe="",
                check=None,
                failure="",
                check_code="",
                reason="No check was written.",
                fingerprint="f2",
            ),
            flaw(
                title="Old injection",
                preexisting=True,
                blocking=False,
                cwe="CWE-89",
                fingerprint="f3",
            ),
            flaw(
                title="False alarm",
                standing="not_reproduced",
                blocking=False,
                reason="Its check passes.",
                fingerprint="f4",
            ),
            flaw(
                title="Weak hash",
                standing="suspected",
                blocking=False,
                source="scanner",
                rule="B324",
                cwe="CWE-327",
                dismissed="It is a cache key.",
                fingerprint="f5",
            ),
        ],
        "reviewed": ["app/upload.py"],
        "not_reviewed": [{"path": "logo.png", "reason": "It is binary."}],
        "covered": 1.0,
        "caveats": ["Links are followed."],
        "repair": {
            "status": "verified",
            "reasons": ["Every check passes."],
            "diff": DIFF,
            "files": ["upload.py"],
            "proofs": [{"check": "stays_inside", "failed_on": 0, "passed_on": 1}],
        },
        "conversations": [{"paths": ["app/upload.py"], "turns": [turn]}],
        "models": {"actor": "scripted"},
        "usage": spend | {"tool_calls": 1, "seconds": 4.2, "by_role": {}},
    } | changes


def verification(**changes):
    return {
        "schema_version": 1,
        "status": "needs_review",
        "reasons": ["1 test now fails."],
        "base": "0123456789abcdef",
        "prefix": "",
        "files": ["app/upload.py", "tests/test_a.py"],
        "test_command": "pytest -q",
        "proofs": [{"check": "tests/test_a.py::test_new", "failed_on": 0, "passed_on": 1}],
        "regressions": ["tests/test_b.py::test_old"],
        "changed_tests": ["tests/test_a.py::test_gone"],
        "unreached": ["app/upload.py: save"],
        "findings": [
            {
                "path": "app/upload.py",
                "line": 3,
                "rule": "B602",
                "cwe": "CWE-78",
                "severity": "high",
                "message": "A shell runs it.",
            }
        ],
        "differences": [{"probe": "names", "input": "b'a'", "before": "1", "after": "2"}],
        "seconds": 2.0,
    } | changes


DIFF = (
    "diff --git a/upload.py b/upload.py\n--- a/upload.py\n+++ b/upload.py\n"
    "@@ -1,2 +1,2 @@\n \x0c\r\n-old\r\n+new\r\n"
)
# Each holds "zq", by which it is found again.
MARKUP = [
    "@zq (@zq/team) `@zq",
    "zq#1 #2 GH-3 !4 ~zq &5 %zq $zq$ :zq: deadbeef0 defaced",
    "https://zq.invalid www.zq.invalid zq@zq.invalid <https://zq.invalid>",
    "![zq](x.png) [zq](x) [^1]\n\n[zq]: x",
    "</details></code></pre><img src=zq><script>zq</script><!--",
    "zq\n/merge\r/close\r\n/approve",
    "/merge zq",
    "zq | b\n--- | ---\n| c | d |",
    "zq\n```\n@zq\n````\n~~~\n@zq",
    "`` `a``@zq` `b`@zq`c` \\`@zq\\` `",
    f"zq {'`' * 90} @zq\n{'`' * 300}\n@zq",
    "1. zq\n# zq\n> zq\n===\n- [ ] **zq** ~~zq~~ &commat;zq",
    "::error::zq\n  ::stop-commands::zq\u2028::zq ##[error]zq ###vso[zq]",
    "zq\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b",
    "zq \x1b[2J \x00 \x85 \u202e \udcff {0}",
]
OURS = {"status", "standing", "severity", "phase", "speaker", "verdict"}


def filled(value, text, count=1):
    """`value` with `text` in every free field, and each outer list `count` times as long."""
    if isinstance(value, dict):
        return {k: v if k in OURS else filled(v, text, count) for k, v in value.items()}
    if isinstance(value, list):
        return [filled(item, text) for item in value] * count
    return text if isinstance(value, str) else value


def both(form, text, count=1):
    return [
        format_review(filled(review(), text, count), form),
        format_verification(filled(verification(), text, count), form),
    ]


class Page(HTMLParser):
    """A page's tags, and its text outside code."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.prose = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag not in ("hr", "meta"):
            self.open.append(tag)

    def handle_startendtag(self, tag, attrs):
        self.tags.add(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.prose += " " if "code" in self.open else data


def assert_inert(html):
    page = Page(html)
    assert page.tags <= {
        "h2",
        "h3",
        "h4",
        "p",
        "ul",
        "li",
        "code",
        "pre",
        "hr",
        "details",
        "summary",
    }
    assert not page.open
    assert not re.search(r"[@#~&$/\\<>\[\]|`*]|!\d|%\w|:\w|\.[a-z]|\w-\d|[0-9a-f]{7}", page.prose)


def run_of(sarif):
    return json.loads(sarif)["runs"][0]


@pytest.mark.parametrize("text", MARKUP)
def test_markup_in_any_field_stays_text_in_markdown(text):
    for comment in both("markdown", text):
        assert "zq" in comment and comment == printable(comment)
        assert not re.search(r"(?m)^/|`{80}", comment)
        assert_inert(MarkdownIt().enable(["table", "strikethrough"]).render(comment))


@pytest.mark.parametrize("text", MARKUP)
def test_markup_in_any_field_stays_text_in_html_and_sarif(text):
    for page, plain in zip(both("html", text), both("html", "zq"), strict=True):
        assert Page(page).tags - {"code", "ins", "del"} <= Page(plain).tags
        assert page == printable(page) and "default-src 'none'" in page
    for sarif in both("sarif", text):
        for result in run_of(sarif)["results"]:
            assert "](" not in result["message"]["text"]
            place = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            assert re.fullmatch(r"[\w%.~-][\w%.~/-]*", place)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_verification_tells_what_each_probe_did_and_that_a_difference_is_no_fault(form):
    run = {"probe_id": "P1", "name": "names", "outcome": "clean", "engine": "mutator"}
    run |= {"fallback": "atheris is missing", "inputs": 2000, "detail": ""}
    failed = run | {"outcome": "failed", "engine": "libFuzzer", "inputs": 1, "detail": "overflow"}
    lacking = run | {"outcome": "unavailable", "engine": "", "inputs": 0}
    shown = format_verification(verification(probe_runs=[run, failed, lacking]), form)
    for said in (
        "No failure in 2,000 inputs from mutator. That does not show that there is none.",
        "Fallback: atheris is missing",
        "It failed, in 1 input from libFuzzer.",
        "overflow",
        "could not run, so it shows nothing. No engine ran.",
        "evidence and no fault",
        "Mend what now fails",
    ):
        assert said in shown


def test_text_holds_no_command_and_git_applies_only_its_diff(tmp_path):
    noisy = filled(review(), "\n".join(MARKUP))
    noisy["repair"]["diff"] = DIFF
    text = format_review(noisy, "text")
    assert text.endswith(f"\n{DIFF}")
    for words in (text.removesuffix(DIFF), both("text", "\n".join(MARKUP))[1]):
        assert words == printable(words) and not re.search(r"##(vso)?\[", words)
        assert not any(line.lstrip().startswith("::") for line in words.splitlines())
    (tmp_path / "upload.py").write_bytes(b"\x0c\r\nold\r\n")
    subprocess.run(["git", "apply"], input=text.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "upload.py").read_bytes() == b"\x0c\r\nnew\r\n"


@pytest.mark.parametrize(
    "text", ["\U0001f600" * 700, "@zq/" * 200, "\x1b` " * 400], ids=["wide", "long", "escaped"]
)
def test_comment_fits_however_large_the_result(text):
    for comment in both("markdown", text, count=30):
        assert len(comment.encode()) <= 65_000
        assert comment.startswith("## ❌") and "shortened to fit" in comment
        assert comment.count("<details>") == comment.count("</details>")


def test_comment_gives_up_detail_before_it_gives_up_a_flaw():
    flaws = [flaw(line=line, failure="x" * 9000) for line in range(1, 151)]
    comment = format_review(review(flaws=flaws), "markdown")
    assert all(f"`app/upload.py:{line}`" in comment for line in range(1, 151))


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_review_is_told_in_the_order_that_a_reader_needs(form):
    shown = format_review(review(), form)
    order = [
        *("Flawed", "Covered 100%", "Proven flaws", "app/upload.py:12", "AssertionError"),
        *("tests/test_inside.py", "Suspected", "Unbounded read", "Already in the base"),
        *("Old injection", "Not reproduced", "False alarm", "Dismissed", "a cache key"),
        *("Not reviewed", "logo.png", "Links are followed", "Repair: verified", "a/upload.py"),
    ]
    assert sorted(order, key=shown.index) == order


@pytest.mark.parametrize(
    ("show", "result", "outcome", "is_green", "succeeded"),
    [
        (format_review, review(status="clean", flaws=[]), "Clean", True, True),
        (format_review, review(status="incomplete", flaws=[]), "Incomplete", False, False),
        (
            format_review,
            review(status="clean", is_complete=False, flaws=[]),
            "Incomplete",
            False,
            False,
        ),
        (format_review, review(is_complete=False), "Flawed, and incomplete", False, False),
        (format_review, review(), "Flawed", False, True),
        (format_verification, verification(status="verified"), "Verified", True, True),
        (format_verification, verification(status="unverified"), "Unverified", False, False),
        (format_verification, verification(), "Needs review", False, True),
    ],
)
def test_only_a_complete_pass_looks_green(show, result, outcome, is_green, succeeded):
    assert show(result, "text").startswith(f"{outcome}.")
    assert ("✅" in show(result, "markdown")) == is_green
    assert ('id="status" class="good"' in show(result, "html")) == is_green
    assert json.loads(show(result, "json")) == result
    (invocation,) = run_of(show(result, "sarif"))["invocations"]
    assert invocation["executionSuccessful"] == succeeded
    assert succeeded or invocation["toolExecutionNotifications"][0]["level"] == "error"


def test_nearly_all_is_not_shown_as_all():
    assert "Covered 99%" in format_review(review(covered=0.999), "text")


def test_sarif_has_an_alert_for_each_flaw_but_those_not_reproduced():
    run = run_of(format_review(review(), "sarif"))
    assert [
        (
            r["ruleId"],
            r["level"],
            r["baselineState"],
            "suppressions" in r,
            r["partialFingerprints"]["indict/v1"],
        )
        for r in run["results"]
    ] == [
        ("review/CWE-22", "error", "new", False, "f1"),
        ("review/bug", "warning", "new", False, "f2"),
        ("review/CWE-89", "note", "unchanged", False, "f3"),
        ("B324", "note", "new", True, "f5"),
    ]
    first, second = (run["tool"]["driver"]["rules"][r["ruleIndex"]] for r in run["results"][:2])
    assert first["properties"] == {
        "tags": ["security", "external/cwe/cwe-22"],
        "security-severity": "8.0",
    }
    assert "properties" not in second
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "services/api/app/upload.py"},
        "region": {"startLine": 12},
    }


def test_dismissal_does_not_hide_a_proven_flaw():
    proven = review(flaws=[flaw(dismissed="It is fine.", blocking=False)])
    assert "Proven flaws" in format_review(proven, "text")
    assert "suppressions" not in run_of(format_review(proven, "sarif"))["results"][0]


def test_change_that_needs_review_always_has_an_alert():
    def rules(**changes):
        run = run_of(format_verification(verification(**changes), "sarif"))
        return [result["ruleId"] for result in run["results"]]

    assert rules() == ["verify/regression", "verify/changed-test", "B602"]
    assert rules(regressions=[], changed_tests=[], findings=[]) == ["verify/needs-review"]


def test_each_format_has_a_suffix():
    names = ("a.txt", "a.json", "a.sarif", "A.MD", "a.html", "a.pdf", "md")
    assert [format_of_path(Path(name)) for name in names] == [*FORMATS, None, None]


def reported(saved):
    app = typer.Typer()
    app.command()(report)
    return CliRunner().invoke(app, ["-"], input=json.dumps(saved), catch_exceptions=False).stdout


def test_report_opens_a_saved_review_or_verification():
    assert reported(review(newer_key=1)) == format_review(review(), "html")
    assert "The name is joined unchecked" in reported(review())
    odd = filled(verification(), MARKUP[-1])
    assert reported(odd) == format_verification(odd, "html")


@pytest.mark.parametrize(
    ("saved", "error"),
    [
        (review(flaws=[{}]), "not a review: `flaws.0.path` is missing"),
        (review(schema_version=99), "Upgrade indict"),
        (verification(status="fine"), "not a verification: `status`"),
    ],
)
def test_report_names_what_is_wrong_with_a_saved_file(saved, error):
    with pytest.raises(InputError, match=error):
        reported(saved)
