"""Lends the package caches of Go, Cargo, Maven and NuGet, and sets every package tool offline.

Each cache is named folder by folder, so that the credential files beside it stay closed.
"""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from indict.tools.project.tree import Tree
from indict.tools.sandbox.layout import BOX, HOME, WORK, Layout, Loan
from indict.tools.sandbox.lending.nuget import DOTNET_OFFLINE, has_dotnet_project, lend_nuget
from indict.tools.sandbox.lending.offer import Offer

# Java finds its home folder in /etc/passwd and ignores TMPDIR. It echoes this variable.
JAVA_ECHO = r"(?m)^Picked up JAVA_TOOL_OPTIONS: .*\n"

_DEBIAN_MAVEN = Path("/usr/share/maven-repo")

OFFLINE = Layout(
    env={
        **DOTNET_OFFLINE,
        "CARGO_HOME": f"{BOX}/{HOME}/.cargo",
        "CARGO_NET_OFFLINE": "true",
        "COMPOSER_DISABLE_NETWORK": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GOPROXY": "off",
        "GOSUMDB": "off",
        "GOTOOLCHAIN": "local",
        "JAVA_TOOL_OPTIONS": f"-Duser.home={BOX}/{HOME} -Djava.io.tmpdir={BOX}/{WORK}/.tmp "
        "-XX:-UsePerfData",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_INDEX": "1",
        "UV_OFFLINE": "1",
        "YARN_ENABLE_NETWORK": "0",
        "npm_config_globalconfig": f"{BOX}/{HOME}/.npmrc-global",
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
    },
    texts={
        # Maven before 3.9 takes no options from the environment, but its script reads this file.
        f"{HOME}/.mavenrc": 'set -- "$@" --offline --global-settings "$HOME/.m2/none.xml"\n',
        f"{HOME}/.m2/none.xml": "<settings/>\n",
        # Until it finds this file, NuGet takes a lock in /tmp.
        f"{HOME}/.local/share/NuGet/Migrations/1": "",
    },
)


def lend_caches(tree: Tree, names: Collection[str]) -> Offer:
    """Those of the tools whose manifest is among `names`, the names of the project's files."""
    offer = Offer()
    for manifest, lend in _LENDERS.items():
        if manifest in names:
            offer |= lend(tree)
    if has_dotnet_project(names):
        offer |= lend_nuget()
    return offer


def _go(_: Tree) -> Offer:
    workspace = _go_setting("GOPATH").split(os.pathsep)[0] or _home() / "go"
    cache = _real(_go_setting("GOMODCACHE") or Path(workspace, "pkg/mod"))
    if not (cache / "cache/download").is_dir():
        return Offer(Layout(cached=["go"]))
    # cache/vcs holds git's settings for private modules, whose addresses may hold tokens.
    parts = [cache / "cache/download", *(part for part in cache.iterdir() if part.name != "cache")]
    layout = Layout(readable=[*map(str, parts)], env={"GOMODCACHE": str(cache)}, cached=["go"])
    return Offer(layout, ["Go's module cache"])


def _go_setting(name: str) -> str:
    """From the environment, or else as `go env -w` saved it."""
    config = os.environ.get("XDG_CONFIG_HOME") or _home() / ".config"
    saved = Path(os.environ.get("GOENV") or Path(config, "go/env"))
    found = re.search(rf"(?m)^{name}=(.+)", _text(saved))
    return os.environ.get(name) or (found[1] if found else "")


def _cargo(_: Tree) -> Offer:
    home = _real(os.environ.get("CARGO_HOME") or _home() / ".cargo")
    loans = []
    for name in ("registry", "git"):
        if (source := _real(home / name)).is_dir():
            # Cargo unpacks a crate, or checks a commit out, the first time that it is needed.
            growing = [*source.glob("src/*"), *source.glob("checkouts/*"), *source.glob("index/*")]
            opened = {str(path.relative_to(source)) for path in growing}
            opened |= {"src", "checkouts", "index"}
            loans.append(Loan(str(source), f"{HOME}/.cargo/{name}", opened=sorted(opened)))
    # Cargo opens no git dependency if git's settings exist and are closed to it.
    absent = ["/etc/gitconfig"] if (home / "git").is_dir() else []
    return Offer(Layout(loans=loans, absent=absent), ["Cargo's package cache"] if loans else [])


def _maven(tree: Tree) -> Offer:
    options = " ".join(os.environ.get(name, "") for name in ("MAVEN_ARGS", "MAVEN_OPTS"))
    settings = re.sub(r"(?s)<!--.*?-->", "", _text(_home() / ".m2/settings.xml"))
    named = re.search(r"-Dmaven\.repo\.local=[\"']?([^\s\"']+)", options) or re.search(
        r"<localRepository>\s*(.+?)\s*</", settings
    )
    path = named[1].replace("${user.home}", str(_home())) if named else _home() / ".m2/repository"
    # A project's own setting wins, but it could name any folder, so it must name a repository.
    own = b" ".join(tree.read(f".mvn/{name}.config", 10_000) or b"" for name in ("maven", "jvm"))
    asked = re.search(r"-Dmaven\.repo\.local=(/[^\s\0]+)", os.fsdecode(own))
    if asked and os.path.isdir(f"{asked[1]}/org/apache/maven/plugins"):
        path = asked[1]
    repository = _real(path)
    if not repository.is_dir():
        return Offer()
    # Debian's is made of links to the system's libraries, so an image must have its own.
    readable = [] if repository == _DEBIAN_MAVEN else [str(repository)]
    # Without the user's settings, Maven would refuse whatever came from a mirror that they name.
    untracked = "-Daether.enhancedLocalRepository.trackingFilename=_untracked"
    link = f"{HOME}/.m2/repository"
    layout = Layout(readable=readable, links={link: str(repository)}, env={"MAVEN_OPTS": untracked})
    return Offer(layout, ["Maven's local repository"])


def _home() -> Path:
    return Path(os.path.expanduser("~"))


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


_LENDERS: dict[str, Callable[[Tree], Offer]] = {
    "go.mod": _go,
    "Cargo.toml": _cargo,
    "pom.xml": _maven,
}
