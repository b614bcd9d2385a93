"""`dotnet test` as a project's runner. A run takes seconds, so most cases are of its reports."""

import asyncio
from xml.sax.saxutils import escape, quoteattr

import pytest

from indict.tools.instrument import read_marks, traced
from indict.tools.project.tree import Tree
from indict.tools.runners import (
    check_guide,
    detect_command,
    identify_command,
    judged_changes,
    place_check,
    run_tests,
    trace_tests,
)
from indict.tools.runners.dotnet import DOTNET_TEST
from indict.tools.runners.runner import Ended
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig, SandboxUnavailable
from indict.tools.sandbox.lending.nuget import lend_nuget
from tests.projects import encoded
from tests.tools.runners import nuget_cache
from tests.tools.sandbox.backends.sites import absent

PROJECT = '<Project Sdk="Microsoft.NET.Sdk">%s</Project>'
PACKAGE = '<ItemGroup><PackageReference Include="%s" Version="1.0.0" /></ItemGroup>'
CHECK = "ShopTests/ParentTests.cs"
FILES = {
    "Shop.sln": "Shop\\Shop.csproj ShopTests\\ShopTests.csproj",
    "Shop/Shop.csproj": PROJECT % (PACKAGE % "Dapper"),
    "Shop/Names.cs": "class Names {}",
    "ShopTests/ShopTests.csproj": PROJECT % (PACKAGE % "NUnit"),
    "ShopTests/Fakes.cs": "class Fakes {}",
    CHECK: """namespace Shop;
class ParentTests { void A() {
    Assert.False(Names.IsSafe(".."));
    Assert.Throws<IOException>(() => Names.Open(".."));
    Assert.Null(thrown);
} }""",
}
TREE = Tree(changes=encoded(FILES))


@pytest.mark.parametrize(
    ("changes", "command"),
    [
        ({}, "dotnet test"),
        ({"Docs.slnx": "<Solution />"}, "dotnet test Shop.sln"),
        ({"Shop.sln": None}, "dotnet test ShopTests/ShopTests.csproj"),
        ({"ShopTests/ShopTests.csproj": None}, None),
    ],
)
def test_command_names_the_solution_or_project_that_has_the_tests(changes, command):
    found = detect_command(TREE.changed(encoded(changes)))
    assert found == (command and {"command": command, "runner": "dotnet test"})


def test_check_goes_into_the_test_project_in_its_framework():
    command = detect_command(TREE)
    wanted = ("Shop/A.cs", "ShopTests/obj/A.cs", "ShopTests/Deep/A.cs", CHECK)
    assert [place_check(TREE, command, "a b", "", path) for path in wanted] == [
        *["ShopTests/ABTests.cs"] * 2,
        *("ShopTests/Deep/A.cs", "ShopTests/ParentTests_2.cs"),
    ]
    assert "NUnit" in check_guide(TREE, command)


def test_draft_may_change_its_code_and_packages_but_not_how_it_is_built_or_tested():
    allowed = {"Shop/Names.cs": "", "Shop/Shop.csproj": PROJECT % (PACKAGE % "Npgsql")}
    held = ("ShopTests/Fakes.cs", "ShopTests/ShopTests.csproj", "Shop.sln", "NuGet.Config")
    held += ("Directory.Build.targets", "Directory.Build.rsp", "a.runsettings", "global.json")
    changes = encoded(allowed | dict.fromkeys(held, PROJECT % ""))
    assert judged_changes(TREE, changes, None) == (encoded(allowed), sorted(held))
    for inner in ('<Target Name="VSTest" />', PACKAGE % "xunit.assert"):
        changes = encoded({"Shop/Shop.csproj": PROJECT % inner})
        assert judged_changes(TREE, changes, None) == ({}, ["Shop/Shop.csproj"])


BEGAN = "A total of 1 test files matched the specified pattern.\n"


def read(log, *cases):
    results = "".join(
        f'<UnitTestResult testId="1" testName="A" outcome={quoteattr(outcome)}><Output><ErrorInfo>'
        f"<Message>{escape(message)}</Message><StackTrace>{escape(trace)}</StackTrace>"
        "</ErrorInfo></Output></UnitTestResult>"
        for outcome, message, trace in cases
    )
    report = (
        f'<TestRun xmlns="urn:trx"><Results>{results}</Results><TestDefinitions><UnitTest id="1">'
        '<TestMethod className="Shop.ParentTests" name="A" /></UnitTest>'
        "</TestDefinitions></TestRun>"
    )
    reports = {"dotnet-1": log} | ({"trx-1": report} if cases else {})
    tests = DOTNET_TEST.read(Ended(reports, "", "It hung.", [CHECK], "cap", TREE)).tests
    return [(test["outcome"], test["started"], test.get("cause")) for test in tests]


def at(line):
    return f"   at Shop.ParentTests.A() in {CHECK}:line {line}\n"


IN_DRAFT = "   at Names.Open(String name) in Shop/Names.cs:line 1\n"


@pytest.mark.parametrize(
    ("message", "trace", "cause"),
    [
        ("Assert.False() Failure", "   at Xunit.Assert.False(Boolean b)\n" + at(3), "assertion"),
        ("Assert.Throws() Failure: No exception was thrown", at(4), "assertion"),
        ("Assert.Throws() Failure: Exception type was not an exact match", at(4), "error"),
        ("Assert.Null() Failure\nActual:   System.IO.IOException: no", at(5), "error"),
        ("System.IO.IOException : no", IN_DRAFT + at(3), "error"),
        ("System.NullReferenceException : Object reference not set", at(3), "error"),
        ("Test method Shop.ParentTests.A threw exception: \nSystem.Exception: no", at(3), "error"),
        ("Test execution timed out after 100 milliseconds", "", "cap"),
    ],
)
def test_only_the_tests_own_judgement_is_an_assertion(message, trace, cause):
    assert read("", ("Failed", message, trace)) == [("failed", True, cause)]


def test_run_that_is_cut_short_or_does_not_build_is_no_pass():
    crashed = f"{BEGAN}The active test run was aborted. Reason: Test host process crashed"
    assert read(crashed, ("Passed", "", ""))[1][0] == "failed"
    assert read(f"{crashed} : Stack overflow.\n   at A.B()") == [("failed", True, "crash")]
    assert read(f"{BEGAN}Network is down\nTest Run Aborted.") == [("failed", False, None)]
    assert read(BEGAN) == [("failed", True, "cap")]
    assert read("A.cs(2,42): error CS1513: } expected [A.csproj]") == [("failed", False, None)]
    assert read("", ("Inconclusive", "", ""), ("Aborted", "", "")) == [
        ("skipped", False, None),
        ("failed", True, "error"),
    ]


@pytest.mark.parametrize(
    ("errors", "remedy"),
    [
        ("error NU1101: Unable to find package xunit. No packages", "lacks xunit. Run `dotnet res"),
        ("error NU1603: Warning As Error: A depends on xunit (>= 2.9.1) but", "xunit (>= 2.9.1)"),
        ("Requested SDK version: 7.0.100", "SDK 7.0.100"),
        ("Framework: 'Microsoft.NETCore.App', version '6.0.0' (x64)", "App 6.0.0. Install it"),
    ],
)
def test_missing_package_or_sdk_is_named_with_its_remedy(errors, remedy):
    assert remedy in DOTNET_TEST.find_missing(TREE, errors)


def test_cache_is_lent_without_the_settings_beside_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NUGET_PACKAGES", raising=False)
    for folder in (".nuget/packages", ".nuget/NuGet", "moved"):
        (tmp_path / folder).mkdir(parents=True)
    assert lend_nuget().layout.borrowed() == [f"{tmp_path}/.nuget/packages"]
    setting = f'<add key="globalPackagesFolder" value="{tmp_path}/moved" />'
    (tmp_path / ".nuget/NuGet/NuGet.Config").write_text(setting)
    assert lend_nuget().layout.borrowed() == [f"{tmp_path}/moved"]


NAMES = """static class Names {
    public static bool IsSafe(string name) => !name.StartsWith('/');
    public static void Idle() { }
}"""
TESTS = """using Xunit;
namespace Shop;
public class ParentTests {
    [Fact] public void Plain() => Assert.True(Names.IsSafe("a"));
    [Fact] public void Parent() { %s }
    [Fact(Skip = "later")] public void Later() { }
}"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    try:
        major = nuget_cache.newest_sdk().name.partition(".")[0]
    except SandboxUnavailable as error:
        absent(str(error))
    nuget_cache.fill(tmp_path)
    monkeypatch.setenv("NUGET_PACKAGES", str(tmp_path))
    settings = f"<PropertyGroup><TargetFramework>net{major}.0</TargetFramework></PropertyGroup>"
    files = {
        "ShopTests/ShopTests.csproj": PROJECT % (settings + PACKAGE % nuget_cache.PACKAGE),
        "ShopTests/Names.cs": traced("csharp", NAMES, {"Names.IsSafe": 1, "Names.Idle": 2}),
        "ShopTests/Other.cs": TESTS.replace("ParentTests", "ParentTestsToo") % "",
        CHECK: TESTS % 'Assert.True(!Names.IsSafe("../secret"));',
    }
    return Tree(changes=encoded(files))


def test_check_is_restored_from_the_cache_and_runs_alone_with_its_reach(project):
    command = identify_command(project, "dotnet test Absent.sln --no-build --filter None")
    sandbox = Sandbox(SandboxConfig("landlock"))
    done, marks = asyncio.run(trace_tests(sandbox, project, command, timeout=180, only=[CHECK]))
    assert {test["name"]: (test["outcome"], test.get("cause")) for test in done["tests"]} == {
        "Shop.ParentTests::Plain": ("passed", None),
        "Shop.ParentTests::Parent": ("failed", "assertion"),
        "Shop.ParentTests::Later": ("skipped", None),
    }, done
    assert list(read_marks(marks)) == [1]


@pytest.mark.slow
def test_exit_with_0_is_no_pass_and_a_package_of_another_version_is_unavailable(project):
    def run(path, text):
        tree, sandbox = project.changed(encoded({path: text})), Sandbox(SandboxConfig("landlock"))
        return asyncio.run(run_tests(sandbox, tree, detect_command(tree), timeout=180))

    done = run(CHECK, TESTS % "System.Environment.Exit(0);")
    assert done["outcome"] == done["tests"][-1]["outcome"] == "failed", done
    manifest = "ShopTests/ShopTests.csproj"
    done = run(manifest, project.read(manifest).decode().replace("1.0.0", "0.9.0"))
    assert done["outcome"] == "unavailable" and "dotnet restore" in done["note"], done
