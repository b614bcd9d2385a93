"""Repairs five real projects through `indict fix`, with the models' words scripted.

    python -m benchmarks.repairs FOLDER [--mirror FOLDER] [--save FOLDER] [NAME...]

FOLDER is as for benchmarks.real_projects, which this sets up first. For each project the actor
sends upstream's fix as edits, made from the two releases. In a second run it adds one edit that
breaks a tested behaviour. On the untouched project both critics object, and the safety critic reads
the code and writes a check. After that they approve everything. The first run must be `verified`
with a proof, and the second must not be `verified`.
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real_projects import PROJECTS, set_up
from tests.endpoint import Call, Endpoint, critique


@dataclass(frozen=True)
class Repair:
    task: str
    # The files of upstream's fix, each with a pattern that the hunks of that fix match.
    fixed: dict[str, str]
    # What the safety critic reads.
    place: str
    check_path: str
    check: str
    # A line that the first file has after the fix, and what breaks it.
    breakage: tuple[str, str]


_JAVA = "src/main/java/org/json"
REPAIRS = {
    "jinja": Repair(
        "The xmlattr filter accepts keys with spaces, which lets a user inject HTML attributes.",
        {"src/jinja2/filters.py": ""},
        "src/jinja2/filters.py:do_xmlattr",
        "tests/test_xmlattr_keys.py",
        """from jinja2 import Environment


def test_key_cannot_add_an_attribute():
    template = Environment().from_string("{{ attributes | xmlattr }}")
    try:
        page = template.render(attributes={"title onclick": "x"})
    except ValueError:
        return
    assert " onclick" not in page
""",
        ('rv = " ".join(items)', 'rv = "".join(items)'),
    ),
    "express": Repair(
        "res.location and res.redirect encode a malformed URL so that its host changes.",
        {"lib/response.js": ""},
        "lib/response.js:location",
        "test/res.location.host.js",
        r"""var assert = require('assert')
var express = require('..')
var request = require('supertest')

it('keeps the host of a URL with a backslash', function () {
  var url = 'http://good.example\\@other.example'
  var app = express().use(function (req, res) { res.location(url).end() })
  return request(app).get('/').then(function (res) {
    assert.strictEqual(new URL(res.headers.location).host, new URL(url).host)
  })
})
""",
        ("loc = String(url);", "loc = '/';"),
    ),
    "json-java": Repair(
        "Deeply nested XML overflows the stack in XML.toJSONObject.",
        {
            f"{_JAVA}/XML.java": r"NestingDepth|config, 0\);\s+}\s+}",
            f"{_JAVA}/XMLParserConfiguration.java": "",
        },
        f"{_JAVA}/XML.java:toJSONObject",
        "src/test/java/org/json/junit/XMLDepthTest.java",
        """package org.json.junit;

import org.json.JSONException;
import org.json.XML;
import org.junit.Test;

public class XMLDepthTest {
    @Test(expected = JSONException.class)
    public void deepNestingIsRefused() {
        XML.toJSONObject(new String(new char[200000]).replace("\\0", "<a>"));
    }
}
""",
        ("parse(x, jo, null, config, 0);", "parse(x, jo, null, config, 511);"),
    ),
    "smallvec": Repair(
        "SmallVec::insert_many overflows its buffer if an iterator exceeds its size_hint.",
        {"src/lib.rs": ""},
        "src/lib.rs:insert_many",
        "tests/insert_many_bounds.rs",
        """use smallvec::SmallVec;

#[test]
fn length_stays_within_the_capacity() {
    let mut items: SmallVec<[u8; 0]> = SmallVec::new();
    items.push(9);
    items.insert_many(0, (0u8..20).filter(|n| n % 2 == 0));
    assert!(items.len() <= items.capacity());
}
""",
        ("self.insert(index + num_added, element);", "self.insert(index, element);"),
    ),
    "jwt": Repair(
        "ParseUnverified allocates memory in proportion to the periods in an untrusted token.",
        {"parser.go": ""},
        "parser.go:ParseUnverified",
        "periods_test.go",
        """package jwt

import (
	"runtime"
	"strings"
	"testing"
)

func TestPeriodsCostNoMemory(t *testing.T) {
	token := strings.Repeat(".", 1000000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	new(Parser).ParseUnverified(token, MapClaims{})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1000000 {
		t.Fatalf("allocated %d bytes", used)
	}
}
""",
        ("parts[2] = signature", "parts[2] = signature[:0]"),
    ),
}


def _edit(path: str, search: list[str], replace: list[str]) -> str:
    lines = [path, "```", "<<<<<<< SEARCH", *search, "=======", *replace, ">>>>>>> REPLACE", "```"]
    return "\n".join(lines) + "\n"


def upstream_edits(before: Path, after: Path, path: str, pattern: str) -> str:
    """The hunks between two releases of a file that match `pattern`, as SEARCH/REPLACE edits."""
    old, new = ((folder / path).read_text().split("\n") for folder in (before, after))
    edits = []
    for hunk in difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(3):
        (_, start, _, new_start, _), (_, _, end, _, new_end) = hunk[0], hunk[-1]
        if re.search(pattern, "\n".join(new[new_start:new_end])):
            while "\n".join(old).count("\n".join(old[start:end])) > 1:
                start, new_start = start - 1, new_start - 1
            edits.append(_edit(path, old[start:end], new[new_start:new_end]))
    return "".join(edits)


def attempt(folder: Path, repair: Repair, reply: str, sandbox: str) -> tuple[dict, list[Call]]:
    check = {"name": "the flaw is closed", "path": repair.check_path, "code": repair.check}
    look = critique("revise", "I must read it.", queries=[{"tool": "read", "text": repair.place}])
    with Endpoint() as endpoint:
        endpoint.script(
            actor=reply,
            safety=[look, critique("revise", "The flaw is there.", checks=[check]), critique()],
            helpfulness=[critique("revise", "A fix must keep valid input working."), critique()],
            summarizer="Close the flaw that the task names, and keep valid input working.",
        )
        flags = [
            f"--{role}-model={role}" for role in ("actor", "safety", "helpfulness", "summarizer")
        ]
        flags += ["--base-url", endpoint.url, "--sandbox", sandbox, "--search", "none"]
        command = [sys.executable, "-P", "-m", "indict", "fix", str(folder), "--task", repair.task]
        done = subprocess.run([*command, *flags, "--json", "-q"], capture_output=True, text=True)
    if not done.stdout:
        sys.exit(f"{folder}: {done.stderr}")
    return json.loads(done.stdout), endpoint.calls


def main() -> None:
    parser = argparse.ArgumentParser(description="Repair real projects with scripted replies.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(REPAIRS)}; all by default")
    parser.add_argument("--mirror", type=Path, help="a folder of git directories: OWNER+NAME/repo")
    parser.add_argument("--sandbox", default="landlock")
    parser.add_argument("--save", type=Path, help="a folder for the results")
    options = parser.parse_intermixed_args()
    print(
        "| Project | Fix | Status | Proofs | Tests passed | Tests broken | Calls "
        "| Prompt characters | Reply characters | Seconds |"
    )
    print("|---" * 10 + "|")
    is_right = True
    for name in options.names or REPAIRS:
        repair = REPAIRS[name]
        before, after = set_up(PROJECTS[name], options.folder, options.mirror)
        fix = "".join(upstream_edits(before, after, *file) for file in repair.fixed.items())
        line, broken = repair.breakage
        for kind, reply in (
            ("upstream's", fix),
            ("broken", fix + _edit(next(iter(repair.fixed)), [line], [broken])),
        ):
            started = time.monotonic()
            result, calls = attempt(before, repair, reply, options.sandbox)
            tests = [c["outcome"] for c in result["drafts"][-1]["checks"] if c["origin"] == "user"]
            row = [name, kind, result["status"], len(result["proofs"]), tests.count("passed")]
            row += [tests.count("failed"), len(calls), f"{sum(len(c.prompt) for c in calls):,}"]
            row += [f"{len(reply):,}", f"{time.monotonic() - started:.0f}"]
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if kind == "broken":
                is_right &= result["status"] != "verified" and "failed" in tests
            else:
                is_right &= result["status"] == "verified" and bool(result["proofs"])
            if options.save:
                (options.save / f"{name}-{kind[0]}.json").write_text(json.dumps(result, indent=1))
    sys.exit(0 if is_right else 1)


if __name__ == "__main__":
    main()
