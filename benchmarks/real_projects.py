"""Sets up real projects, each at a release with a published flaw and at the one that fixes it.

    python -m benchmarks.real_projects FOLDER [--mirror FOLDER] [NAME...]

FOLDER/NAME/before and FOLDER/NAME/after are git repositories with one commit and their
dependencies installed. Python's come from PyPI. The others are cloned from GitHub, or from a mirror
that holds a git directory at OWNER+NAME/repo for each.

Maven's and Cargo's packages come from Debian (DEBIAN_PACKAGES), so that neither registry is needed.
For that, JSON-java's pom.xml takes Debian's versions and loses its parent and its publishing
plugins, and each of the two projects gains a configuration file that names Debian's folder.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

DEBIAN_PACKAGES = (
    *("maven", "libsurefire-java", "libmaven-compiler-plugin-java"),
    *("libmaven-resources-plugin-java", "junit4", "libmockito-java", "libjsonpath-java"),
    *("librust-serde-dev", "librust-bincode-dev"),
)
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
CARGO_REGISTRY = Path("/usr/share/cargo/registry")
_POM = "{http://maven.apache.org/POM/4.0.0}"


@dataclass(frozen=True)
class RealProject:
    name: str
    advisory: str
    # OWNER/NAME on GitHub, or a name on PyPI.
    source: str
    flawed: str
    fixed: str
    install: Callable[[Path], None]


def _run(folder: Path, *command: str | Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode:
        shown = " ".join(map(str, command))
        raise RuntimeError(f"{shown} failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _from_debian(path: Path) -> Path:
    if not path.exists():
        raise RuntimeError(f"{path} is missing. Run: apt-get install {' '.join(DEBIAN_PACKAGES)}")
    return path


def debian_version(group: str, artifact: str) -> str:
    """The newest version of a Maven artifact that Debian has installed."""
    folder = _from_debian(MAVEN_REPOSITORY / group.replace(".", "/") / artifact)
    versions = [path.name for path in folder.iterdir() if re.fullmatch(r"[\d.]+", path.name)]
    return max(versions, key=lambda version: [int(part) for part in version.split(".")])


def _install_python(folder: Path) -> None:
    # A source distribution has no .gitignore. Jinja's nose-style teardown needs pytest 7.
    _write(folder / ".gitignore", ".venv/\n__pycache__/\n*.egg-info/\n.pytest_cache/\n")
    _run(folder, sys.executable, "-m", "venv", ".venv")
    pip = (folder / ".venv/bin/python", "-m", "pip")
    _run(folder, *pip, "install", "-e", ".", "pytest==7.1.3", "trio==0.22.2")


def _install_npm(folder: Path) -> None:
    _run(folder, "npm", "install", "--no-package-lock", "--no-audit", "--no-fund")


def _install_qs(folder: Path) -> None:
    """Only what its tests require, since one of its linters installs from GitHub."""
    manifest = folder / "package.json"
    text, tests = manifest.read_text(), "".join(map(Path.read_text, folder.glob("test/*.js")))
    package = json.loads(text)
    needed = {name: v for name, v in package["devDependencies"].items() if f"'{name}'" in tests}
    manifest.write_text(json.dumps(package | {"devDependencies": needed, "scripts": {}}))
    _install_npm(folder)
    manifest.write_text(text)


def _mend_json_smart(dependencies: ElementTree.Element) -> None:
    """Debian's json-smart asks for accessors-smart as a bundle, which Debian has only as a jar."""
    group, accessors = "<groupId>net.minidev</groupId>", "<artifactId>accessors-smart</artifactId>"
    exclusion = f"<exclusions><exclusion>{group}{accessors}</exclusion></exclusions>"
    for artifact in (f"<artifactId>json-smart</artifactId>{exclusion}", accessors):
        dependencies.append(
            ElementTree.fromstring(
                f'<dependency xmlns="{_POM.strip("{}")}">{group}{artifact}'
                "<version>debian</version><scope>test</scope></dependency>"
            )
        )


def _install_json_java(folder: Path) -> None:
    ElementTree.register_namespace("", _POM.strip("{}"))
    pom = ElementTree.parse(folder / "pom.xml")
    root = pom.getroot()
    for name in ("parent", "packaging", "build"):
        for element in root.findall(_POM + name):
            root.remove(element)
    for dependency in root.iter(_POM + "dependency"):
        group, artifact = (dependency.findtext(_POM + key, "") for key in ("groupId", "artifactId"))
        for version in dependency.findall(_POM + "version"):
            version.text = debian_version(group, artifact)
    for dependencies in root.findall(_POM + "dependencies"):
        _mend_json_smart(dependencies)
    plugins = ElementTree.SubElement(ElementTree.SubElement(root, _POM + "build"), _POM + "plugins")
    for name in ("resources", "compiler", "surefire"):
        plugin, artifact = ElementTree.SubElement(plugins, _POM + "plugin"), f"maven-{name}-plugin"
        ElementTree.SubElement(plugin, _POM + "artifactId").text = artifact
        newest = debian_version("org.apache.maven.plugins", artifact)
        ElementTree.SubElement(plugin, _POM + "version").text = newest
    for properties in root.findall(_POM + "properties"):
        for key in ("source", "target"):
            ElementTree.SubElement(properties, f"{_POM}maven.compiler.{key}").text = "8"
    ElementTree.indent(pom, "    ")
    pom.write(folder / "pom.xml", encoding="unicode")
    _write(folder / ".mvn/maven.config", f"--offline\n-Dmaven.repo.local={MAVEN_REPOSITORY}\n")
    # One test of the fixed release is a chain of calls so long that it can fill javac's stack.
    _write(folder / ".mvn/jvm.config", "-Xss16m\n")


def _install_smallvec(folder: Path) -> None:
    _write(
        folder / ".cargo/config.toml",
        '[source.crates-io]\nreplace-with = "debian"\n\n'
        f'[source.debian]\ndirectory = "{_from_debian(CARGO_REGISTRY)}"\n',
    )


def _install_jwt(folder: Path) -> None:
    _run(folder, "go", "mod", "download")


PROJECTS = {
    project.name: project
    for project in (
        RealProject("jinja", "CVE-2024-22195", "Jinja2", "3.1.2", "3.1.3", _install_python),
        RealProject(
            "express", "CVE-2024-29041", "expressjs/express", "4.18.2", "4.19.2", _install_npm
        ),
        RealProject(
            "json-java",
            "CVE-2022-45688",
            "stleary/JSON-java",
            "20220924",
            "20230227",
            _install_json_java,
        ),
        RealProject(
            "smallvec",
            "CVE-2021-25900",
            "servo/rust-smallvec",
            "v1.6.0",
            "v1.6.1",
            _install_smallvec,
        ),
        RealProject("jwt", "CVE-2025-30204", "golang-jwt/jwt", "v4.5.1", "v4.5.2", _install_jwt),
        RealProject("jinja-next", "CVE-2024-34064", "Jinja2", "3.1.3", "3.1.4", _install_python),
        RealProject("sqlparse", "CVE-2024-4340", "sqlparse", "0.4.4", "0.5.0", _install_python),
        RealProject("qs", "CVE-2022-24999", "ljharb/qs", "v6.10.2", "v6.10.3", _install_qs),
    )
}


def _untar(archive: Path, folder: Path) -> Path:
    """`tarfile` cannot refuse unsafe members before Python 3.11.4, and Debian 12 has 3.11.2."""
    folder.mkdir()
    _run(folder, "tar", "--extract", "--no-same-owner", "--file", archive)
    return folder


def _unpack_sdist(name: str, version: str, scratch: Path) -> Path:
    _run(scratch, sys.executable, "-m", "venv", "pip")
    pip = (scratch / "pip/bin/python", "-m", "pip")
    _run(scratch, *pip, "download", "--no-deps", "--no-binary", name, f"{name}=={version}")
    return next(_untar(next(scratch.glob("*.tar.gz")), scratch / "files").iterdir())


def _unpack_tag(repository: str, tag: str, scratch: Path, mirror: Path | None) -> Path:
    if mirror:
        git_dir = mirror.resolve() / repository.replace("/", "+") / "repo"
    else:
        git_dir, url = scratch / "clone", f"https://github.com/{repository}.git"
        _run(scratch, "git", "clone", "--bare", "--depth=1", "--branch", tag, url, git_dir)
    _run(scratch, "git", f"--git-dir={git_dir}", "archive", "--output=tag.tar", tag)
    return _untar(scratch / "tag.tar", scratch / "files")


def _set_up_release(project: RealProject, version: str, folder: Path, mirror: Path | None) -> None:
    # The repository is made last, so a folder without one is left over from a failed attempt.
    if (folder / ".git").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        if "/" in project.source:
            files = _unpack_tag(project.source, version, Path(scratch), mirror)
        else:
            files = _unpack_sdist(project.source, version, Path(scratch))
        shutil.copytree(files, folder, symlinks=True)
    project.install(folder)
    author = ("-c", "user.name=indict benchmark", "-c", "user.email=benchmark@example.invalid")
    _run(folder, "git", "init", "--initial-branch=main")
    _run(folder, "git", "add", "--all")
    _run(folder, "git", *author, "commit", "--message", f"{project.source} {version}")


def set_up(project: RealProject, folder: Path, mirror: Path | None = None) -> tuple[Path, Path]:
    """The folders of the flawed release and the fixed one. A finished one is left as it is."""
    before, after = (folder.resolve() / project.name / side for side in ("before", "after"))
    _set_up_release(project, project.flawed, before, mirror)
    _set_up_release(project, project.fixed, after, mirror)
    return before, after


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Set up real projects with published flaws.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(PROJECTS)}; all by default")
    parser.add_argument("--mirror", type=Path, help="a folder of git directories: OWNER+NAME/repo")
    options = parser.parse_intermixed_args(arguments)
    if unknown := set(options.names) - set(PROJECTS):
        parser.error(f"There is no project {min(unknown)}. Choose from {', '.join(PROJECTS)}.")
    for name in options.names or PROJECTS:
        try:
            before, after = set_up(PROJECTS[name], options.folder, options.mirror)
        except (RuntimeError, FileNotFoundError) as error:
            sys.exit(f"{name}: {error}")
        print(f"{name}: {before} {after}", flush=True)


if __name__ == "__main__":
    main()
