import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from indict.schema.errors import InputError
from indict.schema.languages import LANGUAGES
from indict.tools.scan import scan_paths, workers

BAD = "eval(input())\n"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


def reasons(report):
    return {skip["path"]: skip["reason"] for skip in report["skipped"]}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_any_common_encoding_gives_the_right_lines(tree, encoding, newline):
    lines = ["# coding: latin-1", "import telnetlib  # café", "telnetlib.Telnet('é')", BAD]
    tree({"a.py": newline.join(lines).encode(encoding)})
    assert [finding["line"] for finding in scan_paths(["a.py"])["findings"]] == [3, 4]


def test_whatever_is_left_out_is_listed_with_its_reason(tree):
    tree({"a.py": BAD, "b.rb": BAD, "c.py": b"\x00\x01\x02" * 9, "d.py": "#" * 2_000_001})
    tree({"node_modules/e.js": BAD, "env/pyvenv.cfg": "", ".git/f.py": BAD})
    os.symlink(".", "loop")
    os.mkfifo("pipe.py")
    report = scan_paths(["."])
    assert report["scanned"] == ["a.py"]
    assert reasons(report) == {
        "b.rb": "not a supported language",
        "c.py": "a binary file, not text",
        "d.py": "larger than the limit of 2,000 KB",
        "env": "installed packages; name the folder to scan it",
        "loop": "a symbolic link; name it to scan it",
        "node_modules": "installed packages; name the folder to scan it",
        "pipe.py": "not a regular file",
    }


def test_gitignore_files_apply_from_the_repositorys_root_down(tree):
    tree({".git/HEAD": "", ".gitignore": "build/\r\n!\r\n*.gen.py\r\n/top.py\r\n"})
    tree({"src/.gitignore": "!keep.gen.py\n"})
    tree(dict.fromkeys(["src/build/a.py", "src/b.gen.py", "src/keep.gen.py", "src/top.py"], BAD))
    report = scan_paths(["src"])
    assert report["scanned"] == ["src/keep.gen.py", "src/top.py"]
    assert (
        reasons(report)["src/build"] == reasons(report)["src/b.gen.py"] == "ignored by .gitignore"
    )


def test_what_is_named_is_scanned_once_even_if_ignored(tree):
    tree({".git/HEAD": "", ".gitignore": "a.py\nbuild/\n", "a.py": BAD, "build/b.py": BAD})
    assert scan_paths([".", "a.py", "./a.py"])["scanned"] == ["a.py"]
    assert scan_paths(["build"])["scanned"] == ["build/b.py"]


def test_silencing_comments_are_honoured(tree):
    tree({"a.py": "eval(input())  # indict: ignore\n" + BAD})
    assert [finding["line"] for finding in scan_paths(["a.py"])["findings"]] == [2]


def places(report):
    return [(finding["path"], finding["line"]) for finding in report["findings"]]


def test_typescript_is_read_with_or_without_elements(tree):
    cast, element = "eval(<string>location.hash);", "const a = <p>{eval(location.hash)}</p>;"
    tree({"a.ts": cast, "b.mts": cast, "c.cts": cast, "d.tsx": element})
    report = scan_paths(["."])
    assert places(report) == [("a.ts", 1), ("b.mts", 1), ("c.cts", 1), ("d.tsx", 1)]
    assert report["skipped"] == []


def test_vendored_and_minified_files_are_listed_and_scanned_only_on_request(tree):
    packed, image = "a();" * 200, f"const logo = '{'A' * 900}';"
    tree({"lib/vendor/a.py": BAD, "b.min.js": "a();", "c.js": packed, "d.js": image})
    assert reasons(scan_paths(["."])) == {
        "lib/vendor": "another project's code; --vendored scans it",
        "b.min.js": "minified; --vendored scans it",
        "c.js": "minified; --vendored scans it",
    }
    named = ["lib/vendor/a.py", "c.js"]
    assert scan_paths(["."], vendored=True)["skipped"] == scan_paths(named)["skipped"] == []
    assert scan_paths(named, vendored=False)["scanned"] == []


@pytest.mark.parametrize(
    ("name", "code", "lines"),
    [
        ("a.js", "eval(location.hash);\n\nlet = ) 1;\n", [1]),
        # Only bandit sees the second line, and only its parser refuses the third.
        ("a.py", "import telnetlib\ntelnetlib.Telnet(h)\nprint 'old'\n", [2]),
    ],
)
def test_file_that_parses_in_part_is_scanned_and_listed(tree, name, code, lines):
    tree({name: code})
    report = scan_paths([name])
    assert places(report) == [(name, line) for line in lines] and report["scanned"] == [name]
    assert reasons(report) == {name: "partly checked: syntax not understood on line 3"}


def test_no_finding_in_a_test_is_high(tree):
    tree({"tests/a.py": BAD, "test_b.py": BAD + "assert 1", "test.py": BAD})
    severities = {f["path"]: f["severity"] for f in scan_paths(["."])["findings"]}
    assert severities == {"tests/a.py": "medium", "test_b.py": "medium", "test.py": "high"}


def test_base_leaves_only_the_findings_that_are_new_or_graver(tree):
    run = "def run(line):\n    os.system(line)\n"
    tree({"same.py": BAD, "more.py": BAD, "moved.py": "a = 1\n" + BAD, "graver.py": run})
    tree({"loud.py": "eval(input())  # nosec\n", "vendor/old.py": BAD, ".gitignore": "own.py"})
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b.test commit -qm a"):
        subprocess.run(["git", *command.split()], check=True)
    os.remove("moved.py")
    tree({"more.py": f"if a:\n    {BAD}b = 1\nexec(input())\n", "src/moved.py": "a = 1\n" + BAD})
    tree({"graver.py": run + "run(input())", "loud.py": BAD, "new.py": BAD, "own.py": BAD})
    report = scan_paths(["."], base="HEAD")
    assert places(report) == [("graver.py", 2), ("loud.py", 1), ("more.py", 4), ("new.py", 1)]
    assert "same.py" not in report["scanned"] and report["skipped"] == []
    assert places(scan_paths(["src", "same.py", "own.py"], base="HEAD")) == [("own.py", 1)]


@pytest.fixture
def many(tree, monkeypatch):
    monkeypatch.setattr(workers, "BYTES_A_WORKER", 10)
    tree({f"{n}.js": "\n" * n + "eval(location.hash);" for n in range(4)})
    return [(f"{n}.js", n + 1) for n in range(4)]


def test_workers_serve_a_thread_and_import_nothing_from_the_scanned_folder(tree, many, monkeypatch):
    tree({"json.py": "raise SystemExit"})
    alone = scan_paths(["."], jobs=1)
    monkeypatch.delattr(workers, "scan_file")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(scan_paths, ["."], jobs=2).result() == alone
    assert places(alone) == many


def test_small_scan_starts_no_process(tree, monkeypatch):
    tree({"a.py": BAD, "b.py": BAD})
    monkeypatch.delattr(workers, "_start")
    assert scan_paths(["."], jobs=2)["scanned"] == ["a.py", "b.py"]


def test_scan_goes_on_without_workers_that_cannot_start(many, monkeypatch):
    monkeypatch.setattr(workers, "_COMMAND", [sys.executable, "-S", "-c", "pass"])
    assert places(scan_paths(["."], jobs=2)) == many


def test_file_on_which_a_worker_dies_is_a_failure_and_the_rest_are_scanned(many, monkeypatch):
    monkeypatch.setattr(workers, "_COMMAND", [sys.executable, "-Suc", "print('ready'); input()"])
    report = scan_paths(["."], jobs=2)
    assert places(report) == many[:2]
    failure = "the scanner failed: its process ended early"
    assert reasons(report) == {"2.js": failure, "3.js": failure}


def test_missing_path_is_an_error(tree):
    with pytest.raises(InputError, match=r"gone\.py does not exist"):
        scan_paths(["gone.py"])


def test_pre_commit_hook_takes_every_supported_suffix():
    (hook,) = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    suffixes = [suffix for language in LANGUAGES.values() for suffix in language.suffixes]
    assert all(re.search(hook["files"], f"a{suffix}") for suffix in suffixes)
    assert not re.search(hook["files"], "a.json")
