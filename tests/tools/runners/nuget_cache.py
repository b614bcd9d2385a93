"""A NuGet cache with one package, which holds the SDK's own test host and a small test framework.

The framework stands in for xUnit, which only NuGet's registry has. `dotnet test`, the restore,
VSTest and its TRX logger are the SDK's.
"""

import base64
import hashlib
import json
import subprocess
import zipfile
from pathlib import Path

from indict.tools.sandbox.backends.dotnet import find_dotnet

PACKAGE = "Example.Testing"

_FRAMEWORK = """
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using System; using System.Collections.Generic; using System.Linq; using System.Reflection;
namespace Xunit;

public class FactAttribute : Attribute { public string Skip { get; set; } }
public class AssertException(string message) : Exception(message);
public static class Assert {
    public static void True(bool holds) { if (!holds) throw new AssertException("Not true"); }
}

[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address)]
public class Adapter : ITestDiscoverer, ITestExecutor {
    const string Address = "executor://example";

    public void RunTests(IEnumerable<string> files, IRunContext context, IFrameworkHandle report) {
        var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => null);
        foreach (var file in files)
        foreach (var method in Assembly.LoadFrom(file).GetTypes().SelectMany(t => t.GetMethods())) {
            var name = $"{method.DeclaringType}.{method.Name}";
            var test = new TestCase(name, new Uri(Address), file);
            if (method.GetCustomAttribute<FactAttribute>() is not { } fact) continue;
            if (filter?.MatchTestCase(test, _ => name) == false) continue;
            var result = new TestResult(test) { Outcome = TestOutcome.Skipped };
            try {
                if (fact.Skip == null) {
                    method.Invoke(Activator.CreateInstance(method.DeclaringType), null);
                    result.Outcome = TestOutcome.Passed;
                }
            } catch (TargetInvocationException thrown) {
                var error = thrown.InnerException;
                result.Outcome = TestOutcome.Failed;
                result.ErrorMessage = $"{error.GetType()} : {error.Message}";
                result.ErrorStackTrace = error.StackTrace;
            }
            report.RecordResult(result);
        }
    }

    public void RunTests(IEnumerable<TestCase> tests, IRunContext c, IFrameworkHandle report) =>
        throw new NotSupportedException();
    public void DiscoverTests(IEnumerable<string> files, IDiscoveryContext c,
        Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging.IMessageLogger log,
        ITestCaseDiscoverySink sink) => throw new NotSupportedException();
    public void Cancel() { }
}
"""
TEST_SETTINGS = """<Project><PropertyGroup>
  <IsTestProject>true</IsTestProject>
  <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
  <CopyLocalLockFileAssemblies>true</CopyLocalLockFileAssemblies>
</PropertyGroup></Project>"""
_HOST_FILES = (
    *("testhost.dll", "Newtonsoft.Json.dll", "Microsoft.VisualStudio.TestPlatform.[CO][ob]*.dll"),
    "Microsoft.TestPlatform.[CPU]*.dll",
)


def newest_sdk():
    folders = Path(find_dotnet().env["DOTNET_ROOT"]).glob("sdk/*")
    return max(folders, key=lambda folder: int(folder.name.partition(".")[0]))


def host_files(sdk):
    found = (path for pattern in _HOST_FILES for path in sdk.glob(pattern))
    return {f"lib/net8.0/{path.name}": path.read_bytes() for path in found}


def add_package(cache, name, version, files):
    """Lays a package out as a restore does."""
    folder, stem = cache / name.lower() / version, f"{name.lower()}.{version}.nupkg"
    about = f"<id>{name}</id><version>{version}</version><authors>-</authors>"
    nuspec = f"<package><metadata>{about}<description>-</description></metadata></package>"
    files = {f"{name.lower()}.nuspec": nuspec.encode(), **files}
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / stem, "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
        archive.extractall(folder)
    digest = base64.b64encode(hashlib.sha512((folder / stem).read_bytes()).digest()).decode()
    (folder / f"{stem}.sha512").write_text(digest)
    (folder / ".nupkg.metadata").write_text(json.dumps({"version": 2, "contentHash": digest}))


def fill(cache):
    """Builds the framework, and puts its package in `cache`."""
    sdk, adapter = newest_sdk(), cache / f"{PACKAGE}.TestAdapter.dll"
    root, major = sdk.parents[1], sdk.name.partition(".")[0]
    pack = next(root.glob(f"packs/Microsoft.NETCore.App.Ref/{major}.*"))
    model = sdk / "Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"
    references = [f"-r:{path}" for path in (model, *pack.glob("ref/*/*.dll"))]
    compiler = [root / "dotnet", sdk / "Roslyn/bincore/csc.dll", "-t:library", f"-out:{adapter}"]
    subprocess.run([*compiler, *references, "-"], input=_FRAMEWORK.encode(), check=True)
    files = {
        **host_files(sdk),
        f"lib/net8.0/{adapter.name}": adapter.read_bytes(),
        f"build/{PACKAGE}.props": TEST_SETTINGS.encode(),
    }
    add_package(cache, PACKAGE, "1.0.0", files)
