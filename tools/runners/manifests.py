"""Manifests hold both what a project ships and how it is tested. A draft may change only the first.

Each function takes the base's file (None if it has none), the draft's, and the test command. It
returns the file that the tests will see.
"""

import configparser
import json
import re
import tomllib
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import ParseError, canonicalize, tostring

from defusedxml.ElementTree import fromstring

from indict.tools.runners.msbuild import TEST_PACKAGES
from indict.tools.runners.reading import table

Judge = Callable[[bytes | None, bytes, str], bytes | None]

_SHIPPED_KEYS = frozenset(
    {
        *("version", "description", "keywords", "author", "contributors", "license", "homepage"),
        *("repository", "bugs", "funding", "private", "files", "engines", "sideEffects", "bin"),
        *("main", "module", "browser", "types", "exports", "type", "dependencies"),
        *("devDependencies", "peerDependencies", "optionalDependencies", "overrides"),
    }
)
_SHIPPED_ELEMENTS = re.compile(
    r"(Assembly|File|Informational)?Version(Prefix|Suffix)?|Description|Authors|Copyright"
    r"|Package(Reference|Version|ReleaseNotes|Tags|ProjectUrl|LicenseExpression)"
)
_ASSERTION_PACKAGES = re.compile(r"(?i)Assert|Shouldly|\bMoq\b|NSubstitute|FakeItEasy|TestAdapter")


def _package_json(old: bytes | None, new: bytes, command: str) -> bytes | None:
    try:
        before, after = table(json.loads(old or b"{}")), table(json.loads(new))
    except (ValueError, RecursionError):
        return old
    shipped = _SHIPPED_KEYS if old else _SHIPPED_KEYS | {"name"}
    kept = {key: value for key, value in before.items() if key not in shipped}
    kept |= {key: value for key, value in after.items() if key in shipped}
    scripts, wanted = table(before, "scripts"), table(after, "scripts")
    callers = " ".join([command, *map(str, scripts.values())])

    def may_run(name: str) -> bool:
        stem = re.sub(r"^(pre|post)", "", name).partition(":")[0]
        return "test" in name or bool(re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", callers))

    if scripts or wanted:
        kept["scripts"] = {name: text for name, text in scripts.items() if may_run(name)}
        kept["scripts"] |= {name: text for name, text in wanted.items() if not may_run(name)}
    if kept == after:
        return new
    return old if kept == before else json.dumps(kept, indent=2).encode() + b"\n"


def _unless_changed(test_settings: Callable[[str], object]) -> Judge:
    """A judge that lets a manifest through whole if its test settings are the base's."""

    def judge(old: bytes | None, new: bytes, _command: str) -> bytes | None:
        try:
            before, after = (
                test_settings((data or b"").decode("utf-8-sig")) for data in (old, new)
            )
        except (ValueError, RecursionError, ParseError, configparser.Error):
            return old
        return new if before == after else old

    return judge


def _pyproject(text: str) -> object:
    manifest = tomllib.loads(text)
    tools = [table(manifest, "tool", name) for name in ("pytest", "coverage", "tox", "hypothesis")]
    return tools, table(manifest, "project", "entry-points", "pytest11")


def _setup_cfg(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    sections = (name for name in parser.sections() if re.search("test|coverage|tox|alias", name))
    return {name: dict(parser[name]) for name in sections}, "pytest11" in text


def _cargo_toml(text: str) -> object:
    manifest = tomllib.loads(text)
    settings: dict[str, Any] = {
        key: manifest.get(key) for key in ("test", "profile", "patch", "replace")
    }
    binaries = manifest.get("bin")
    targets = [manifest.get("lib"), *(binaries if isinstance(binaries, list) else ())]
    settings["targets"] = [
        (table(target).get("name"), key, value)
        for target in targets
        for key, value in table(target).items()
        if key in ("test", "doctest", "harness")
    ]
    settings["package"] = [table(manifest, "package").get(key) for key in ("autotests", "build")]
    settings["workspace"] = [
        table(manifest, "workspace").get(key) for key in ("default-members", "exclude")
    ]
    # A library of assertions must not be swapped for a folder of the draft's.
    settings["local"] = {
        name: source
        for scope in (manifest, *table(manifest, "target").values())
        for key in ("dev-dependencies", "dev_dependencies")
        for name, source in table(scope, key).items()
        if table(source).keys() & {"path", "package", "git"}
    }
    return settings


def _go_mod(text: str) -> object:
    return sorted(line.strip() for line in text.splitlines() if re.search(r"=>|^\s*ignore\b", line))


def _pom_xml(text: str) -> object:
    if not text:
        return None
    root = fromstring(text)
    for key in ("version", "name", "description", "url", "licenses", "developers", "scm"):
        for element in root.findall(f"{{*}}{key}"):
            root.remove(element)
    for group in root.findall("{*}dependencies"):
        for dependency in list(group):
            words = " ".join(dependency.itertext())
            if not re.search(r"\b(test|system)\b|junit|hamcrest|assertj|mockito", words):
                group.remove(dependency)
        if not len(group):
            root.remove(group)
    return canonicalize(tostring(root, encoding="unicode"), strip_text=True)


def _msbuild_project(text: str) -> object:
    """All but its version, its description, and the packages that are not for tests."""
    if not text:
        return None
    root = fromstring(text)
    for group in [*root.findall("{*}PropertyGroup"), *root.findall("{*}ItemGroup")]:
        for element in list(group):
            kind = element.tag.rpartition("}")[2]
            package = element.get("Include") or element.get("Update") or ""
            is_for_tests = TEST_PACKAGES.search(package) or _ASSERTION_PACKAGES.search(package)
            if _SHIPPED_ELEMENTS.fullmatch(kind) and not is_for_tests:
                group.remove(element)
        if not len(group):
            root.remove(group)
    return canonicalize(tostring(root, encoding="unicode"), strip_text=True)


_MANIFESTS: dict[str, Judge] = {
    "package.json": _package_json,
    "pyproject.toml": _unless_changed(_pyproject),
    "setup.cfg": _unless_changed(_setup_cfg),
    "Cargo.toml": _unless_changed(_cargo_toml),
    "go.mod": _unless_changed(_go_mod),
    "pom.xml": _unless_changed(_pom_xml),
    "Directory.Packages.props": _unless_changed(_msbuild_project),
    "*.csproj": _unless_changed(_msbuild_project),
}


def manifest_judge(name: str) -> Judge | None:
    """The judge of a file with this name, if that is a manifest."""
    return _MANIFESTS.get(name) or _MANIFESTS.get(f"*.{name.rpartition('.')[2]}")
