"""What a .NET project's files say: its solutions, its projects, and which of those hold tests."""

import posixpath
import re
from collections.abc import Iterator

from indict.tools.project.tree import Tree
from indict.tools.runners.reading import joined, text_of

# In a project's file, or in a package's name.
TEST_PACKAGES = re.compile(
    r"(?i)Microsoft\.NET\.Test\.Sdk|Microsoft\.Testing|\b(xunit|NUnit\w*|MSTest|TUnit)\b"
)
_IS_TESTS = re.compile(r"(?i)<IsTestProject>\s*(true|false)")
_REFERENCES = re.compile(r'<PackageReference\s[^>]*?Include="([^"]+)"|\bSdk="([^"]+)"')


def projects(tree: Tree) -> Iterator[str]:
    return (path for path in tree.paths if path.endswith(".csproj"))


def project_of(tree: Tree, path: str) -> str | None:
    """The project whose folder is the closest above `path`."""
    above = [one for one in projects(tree) if path.startswith(one[: one.rfind("/") + 1])]
    return max(above, key=lambda one: one.count("/"), default=None)


def settings_of(tree: Tree, project: str) -> str:
    """A project's file, with the shared settings that apply to it whatever its name."""
    folder, texts = project, [text_of(tree, project)]
    while folder:
        folder = posixpath.dirname(folder)
        shared = text_of(tree, joined(folder, "Directory.Build.props"))
        texts.append(
            re.sub(r"(?s)<(\w+Group)\s+Condition.*?</\1>|<[^<>]*\bCondition[^<]*", "", shared)
        )
    return re.sub(r"(?s)<!--.*?-->", "", "\n".join(texts))


def is_test_project(tree: Tree, project: str) -> bool:
    settings = settings_of(tree, project)
    if said := _IS_TESTS.search(settings):
        return said[1].lower() == "true"
    if any(TEST_PACKAGES.search("".join(names)) for names in _REFERENCES.findall(settings)):
        return True
    # Shared settings often give the test packages to the projects with such a name.
    return bool(re.search(r"(Tests?|Specs)\.csproj$|(^|/)tests?/", project))


def projects_of_tests(tree: Tree) -> list[str]:
    return [project for project in projects(tree) if is_test_project(tree, project)]
