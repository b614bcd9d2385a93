"""What is special to C#: top-level statements, finding the SDK, and Mono in its place."""

import asyncio
from dataclasses import replace
from pathlib import PurePosixPath

import pytest

from indict.tools.sandbox import merge_checks
from indict.tools.sandbox.backend import MissingProgram
from indict.tools.sandbox.backends import dotnet
from indict.tools.sandbox.languages import TOOLCHAINS
from indict.tools.sandbox.languages.csharp import CSHARP
from indict.tools.sandbox.toolchain import Source
from tests.tools.sandbox.backends.sites import absent
from tests.tools.sandbox.driver import Driver, assert_outcomes

SCRIPT = """using System.Text.RegularExpressions;
const int Limit = 3;
var seen = new List<string>();
Note(Clip("abcdef"));
return seen.Count;
void Note(string word) => seen.Add(word);
string Clip(string word) => Words.One().IsMatch(word) ? word[..Limit] : throw new FormatException();
partial class Words { [GeneratedRegex("^[a-z]+$")] public static partial Regex One(); }
"""


def test_check_reaches_top_level_functions_and_their_errors_keep_their_lines():
    check = 'Debug.Assert(Program.Main() == 1 && Solution.Clip("abcd") == "abc");\nClip("!");'
    [test] = Driver("csharp").test(SCRIPT, check)
    assert (test["outcome"], test["cause"]) == ("failed", "error"), test
    assert "FormatException" in test["detail"] and "solution.cs:line 7" in test["detail"]


@pytest.mark.parametrize(
    ("code", "errors", "named"),
    [
        ("", "Couldn't find a valid ICU package installed on the system.", "libicu"),
        ("", "Framework: 'Microsoft.AspNetCore.App', version '10.0.0-0' (x64)", "ASP.NET Core"),
        ("", "error CS1069: It has been forwarded to assembly 'System.IO.Ports, V", "IO.Ports"),
        ("using System.Web;", "error CS0103: The name 'HttpContext' does not", "Web.HttpContext"),
        ("using System.Text;", "error CS0103: The name 'Text' does not exist", None),
        ("using System.Web;", "error CS0246: The type or namespace name 'Cart' could not", None),
    ],
)
def test_what_the_sdk_lacks_is_told_from_a_slip_of_the_draft(code, errors, named):
    note = CSHARP.lacks(errors, Source(code, PurePosixPath("solution.cs"), {}, None), "")
    assert named in note if named else note is None


def install(root, version):
    for path in ("dotnet", f"sdk/{version}/Roslyn/bincore/csc.dll", "corefx/cryptography/a.pfx"):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch(0o755)


@pytest.mark.parametrize("place", ["home/.dotnet", "named", "conda/lib/dotnet"])
def test_recent_sdk_is_found_behind_an_old_one_and_lent_without_its_keys(
    tmp_path, monkeypatch, place
):
    monkeypatch.setattr(dotnet, "_USUAL_PLACES", dotnet._USUAL_PLACES[:1])
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DOTNET_ROOT", str(tmp_path / "named"))
    monkeypatch.setenv("PATH", f"{tmp_path}/old:{tmp_path}/conda/bin")
    install(tmp_path / "old", "6.0.400")
    with pytest.raises(MissingProgram):
        dotnet.find_dotnet()
    install(tmp_path / place, "8.0.100")
    found = dotnet.find_dotnet()
    assert found.links == {"bin/dotnet": f"{tmp_path}/{place}/dotnet"}
    keys = tmp_path / place / "corefx"
    assert not any(keys.is_relative_to(path) for path in found.readable)


@pytest.fixture
def mono(monkeypatch):
    driver = Driver("csharp")
    monkeypatch.setitem(TOOLCHAINS, "csharp", replace(CSHARP, programs=("absent-dotnet",)))
    abilities = asyncio.run(driver.sandbox.abilities("csharp"))
    if abilities.problem:
        absent(abilities.problem)
    assert abilities.toolchain.startswith("C# 7 on Mono")
    return driver


def test_without_an_sdk_mono_runs_the_checks_and_blames_no_draft_for_new_syntax(mono):
    code = "namespace Shop;\npublic class Calc { public static int Add(int a, int b) => a + b; }"
    checks = [(str(n), f'Debug.Assert(Calc.Add(2, 3) == {n}, "not {n}");') for n in (5, 6)]
    tests = mono.test(code, merge_checks("csharp", checks))
    assert_outcomes(tests, "failed")
    assert tests[0]["cause"] == "assertion" and "not 6" in tests[0]["detail"]
    run = mono.execute("class P { static int F(int a) => a switch { 1 => 2, _ => 3 }; }")
    assert run["outcome"] == "unavailable", run
    assert "C# 7" in run["note"] and ".NET SDK" in run["note"]
