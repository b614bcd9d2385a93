import os
import subprocess

import pytest

from indict.fixing.whole_project import project_source
from indict.schema.errors import InputError
from indict.tools.knowledge import LookupFailed
from indict.tools.project import browsing, listing
from indict.tools.project.browsing import grep, list_folder, read_part
from indict.tools.project.overview import find_pointers, overview
from indict.tools.project.tree import Tree
from indict.tools.project.workspace import open_folder
from tests.graph.projects.stories import write


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def tree_of(files):
    return Tree(changes={path: text.encode() for path, text in files.items()})


@pytest.mark.parametrize("is_repository", [True, False])
def test_project_is_what_git_tracks_or_would_add(tmp_path, is_repository):
    kept = [".gitignore", "a.py", "sub/.gitignore", "sub/b.py"]
    left = ["x.db", "sub/gen.py", "node_modules/m/i.js", "env/pyvenv.cfg", "env/lib/p.py", ".env"]
    write(tmp_path, dict.fromkeys(kept + left, ""))
    write(tmp_path, {".gitignore": "*.db\n", "sub/.gitignore": "gen.py\n"})
    if is_repository:
        git(tmp_path, "init")
    assert list(open_folder(tmp_path).base.paths) == kept


@pytest.mark.parametrize(
    ("manifest", "built"),
    [
        ("Cargo.toml", "target/debug/a"),
        ("pom.xml", "target/classes/A.class"),
        ("Shop.sln", "Shop/obj/project.assets.json"),
        ("Shop.csproj", "bin/Debug/net10.0/Shop.dll"),
    ],
)
def test_builds_are_left_out_only_beside_their_manifest(tmp_path, manifest, built):
    assert built in open_folder(write(tmp_path, {built: "", "bin/run.sh": ""})).base
    paths = open_folder(write(tmp_path, {manifest: ""})).base.paths
    assert sorted(paths) == sorted([manifest, "bin/run.sh"])


@pytest.mark.parametrize("manifest", ["pyproject.toml", "Shop.sln"])
def test_project_of_a_file_is_the_nearest_folder_with_a_manifest(tmp_path, manifest):
    write(tmp_path, {"package.json": "", f"shop/{manifest}": "", "shop/src/a.cs": ""})
    source, _ = project_source(None, is_fixing=True, file=tmp_path / "shop/src/a.cs")
    assert (source.root, source.focus) == (tmp_path / "shop", "src/a.cs")


def test_tracked_files_count_though_ignored_and_inner_repositories_are_entered(tmp_path):
    write(tmp_path, {".gitignore": "*.db\n", "seed.db": "", "gone.py": "", "inner/a.py": ""})
    git(tmp_path, "init")
    git(tmp_path / "inner", "init")
    git(tmp_path, "add", "-f", "seed.db", "gone.py")
    (tmp_path / "gone.py").unlink()
    assert open_folder(tmp_path).base.paths == (".gitignore", "inner/a.py", "seed.db")


def test_projects_git_settings_run_nothing(tmp_path):
    git(write(tmp_path, {"a.py": ""}), "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "config", "core.fsmonitor", f"touch {tmp_path}/ran; false")
    open_folder(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_links_that_leave_the_project_are_left_out_and_closed_to_edits(tmp_path):
    root = write(tmp_path / "project", {"a.py": "x"})
    write(tmp_path, {"outside/secret.txt": "x"})
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "in.py").symlink_to("a.py")
    os.mkfifo(root / "pipe")
    workspace = open_folder(root)
    assert workspace.base.paths == ("a.py", "in.py")
    assert workspace.notices == ("Links that lead outside the project are left out: out.",)
    closed = [
        path for path in ("a.py", "in.py", "out/new.py", "pipe") if workspace.why_closed(path)
    ]
    assert closed == ["in.py", "out/new.py", "pipe"]


def test_project_over_the_limit_is_refused(tmp_path, monkeypatch):
    assert listing.MOST_FILES > 100_000
    monkeypatch.setattr(listing, "MOST_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        open_folder(write(tmp_path, dict.fromkeys("abc", "")))


def test_digest_follows_content_and_not_time(tmp_path):
    first = open_folder(write(tmp_path, {"a.py": "1"}))
    assert open_folder(write(tmp_path, {"a.py": "2"})).digest != first.digest
    assert open_folder(write(tmp_path, {"a.py": "1"})).digest == first.digest


SOURCES = {
    "lib/res.js": "var a = 1;\nres.location = function location(url) {\n  return url;\n};\n",
    "pkg/a.go": "package a\nfunc (p *P) Parse(s string) {\n\treturn\n}\n",
    "src/A.java": "class A {\n  public int depth(int n) {\n    return n;\n  }\n}\n",
    "src/lib.rs": "impl V {\n    pub fn insert_many(&self) {\n        ()\n    }\n}\n",
    "src/a.ts": "const x = 1;\nexport function typed(a: string): void {\n  return;\n}\n",
    "src/f.py": "x = 1\n@mark\ndef do_xmlattr(d):\n    return d\n",
}


@pytest.mark.parametrize(
    ("path", "name"),
    list(
        zip(
            SOURCES,
            ["location", "Parse", "depth", "insert_many", "typed", "do_xmlattr"],
            strict=True,
        )
    ),
)
def test_function_is_found_from_the_task_and_read_by_name(path, name):
    tree = tree_of(SOURCES)
    assert find_pointers(tree, f"Mend {name.removeprefix('do_')} now.") == [f"{path}:{name}"]
    [part] = read_part(tree, f"{path}:{name}")
    assert part["source"].startswith(f"{path}:2-4 of")
    assert part["text"] == "\n".join(SOURCES[path].split("\n")[1:4])


def test_answers_and_the_map_stay_short_in_a_large_project():
    files = {f"part{n % 90}/file{n}.py": "def same():\n    pass\n" * 30 for n in range(3000)}
    tree = tree_of(files | {"long.py": "".join(f"def f{n}():\n    pass\n" for n in range(4000))})
    answers = [list_folder(tree, ""), grep(tree, "same"), *read_part(tree, "long.py")]
    assert max(len(answer["text"]) for answer in answers) < 4000
    assert "Narrow it" in answers[1]["text"]
    assert len(overview(tree, [])) < 1600
    assert "cut short: read on to line 8000" in read_part(tree, "long.py:1-99999")[0]["source"]


def test_grep_gives_up_on_a_pattern_that_would_never_end(monkeypatch):
    monkeypatch.setattr(browsing, "_GREP_SECONDS", 0.2)
    assert "stopped" in grep(tree_of({"a.txt": "a" * 200 + "!"}), "(a|aa)+$")["text"]


def test_grep_takes_a_broken_pattern_as_plain_text():
    assert "1: call(x" in grep(tree_of({"a.py": "call(x"}), "call(")["text"]


@pytest.mark.parametrize("wanted", ["../a.py", "/etc/passwd", "a.py:9", "a.py:nope", "prod.env"])
def test_read_refuses_what_is_outside_absent_or_secret(wanted):
    with pytest.raises(LookupFailed):
        read_part(tree_of({"a.py": "x = 1\n", "prod.env": "KEY=1\n"}), wanted)


def test_name_written_like_code_wins_over_ordinary_words_and_namesakes():
    method = (
        "class %s {\n  public int toObject() { return 1; }\n  public int allows() { return 1; }\n}"
    )
    tree = tree_of({f"src/{name}.java": method % name for name in ("A", "XML", "C", "D")})
    assert find_pointers(tree, "XML.toObject allows a crash.") == ["src/XML.java:toObject"]


def test_models_are_told_the_languages_version_and_a_functions_imports():
    tree = tree_of({"go.mod": "module m\n\ngo 1.16\n", "a.py": "import re\n\ndef f():\n    pass\n"})
    assert "go.mod says: go 1.16" in overview(tree, [])
    assert read_part(tree, "a.py:f")[-1]["text"] == "import re"
