"""Lends NuGet's package cache, and sets .NET to work offline and within a box."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from html import unescape
from pathlib import Path

from indict.tools.sandbox.layout import BOX, HOME, Layout
from indict.tools.sandbox.lending.offer import Offer

RUNTIME_SETTINGS = {
    # It maps code through a sparse file of terabytes, which the cap on a file's size forbids.
    "DOTNET_EnableWriteXorExecute": "0",
    # No debugger can attach, so no socket need wait for one.
    "DOTNET_EnableDiagnostics": "0",
    # The compiler's own settings suit a server that stays, and double the time of a short build.
    "DOTNET_TieredCompilation": "1",
    "DOTNET_TieredPGO": "0",
    "DOTNET_gcServer": "0",
    "DOTNET_ThreadPool_UnfairSemaphoreSpinLimit": "0",
}

# MSBuild takes each variable as a property, so these also reach a script's own `dotnet build`.
DOTNET_OFFLINE = {
    **RUNTIME_SETTINGS,
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_NOLOGO": "1",
    "DOTNET_TC_CallCountThreshold": hex(4096),
    "DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK": "1",
    "NUGET_CERT_REVOCATION_MODE": "offline",
    "NUGET_PACKAGES": f"{BOX}/{HOME}/.nuget/packages",
    "NuGetAudit": "false",
    # A folder with no packages takes the place of every source that the project names.
    "RestoreSources": f"{BOX}/{HOME}/.local/share/NuGet",
    # Build servers and MSBuild's other processes meet at sockets in /tmp, which is closed.
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
    "BuildInParallel": "false",
    "RestoreBuildInParallel": "false",
}


def has_dotnet_project(names: Iterable[str]) -> bool:
    return any(name.endswith((".csproj", ".fsproj", ".vbproj")) for name in names)


def lend_nuget() -> Offer:
    """The cache is a fallback folder, which NuGet reads in place and never writes to."""
    cache = os.path.realpath(os.environ.get("NUGET_PACKAGES") or _configured_cache())
    if not os.path.isdir(cache):
        return Offer()
    # As a source, it also settles a version such as `2.*`.
    env = {"NUGET_FALLBACK_PACKAGES": cache, "RestoreSources": cache}
    return Offer(Layout(readable=[cache], env=env), ["NuGet's package cache"])


def _configured_cache() -> Path:
    """By the user's settings. Those of a project could name any folder, and so are not read."""
    home = Path(os.path.expanduser("~/.nuget"))
    with suppress(OSError):
        text = (home / "NuGet/NuGet.Config").read_text(errors="replace")
        text = re.sub(r"(?s)<!--.*?-->", "", text)
        if found := re.search(r'(?i)key="globalPackagesFolder"\s+value="([^"]+)"', text):
            return home / "NuGet" / unescape(found[1])
    return home / "packages"
