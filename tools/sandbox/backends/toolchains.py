"""Finds a compiler or interpreter on the host, and the folders of its installation."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from indict.tools.sandbox.backend import MissingProgram
from indict.tools.sandbox.backends.dotnet import find_dotnet
from indict.tools.sandbox.backends.exposure import PROGRAM_FOLDERS, SYSTEM, Exposure

INSTALLED_PARTS = (
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "conf",
    "release",
    "etc/mono",
    "ssl/openssl.cnf",
)
_PACKAGE_PARTS = ("bin", "lib", "dist", "node_modules", "package.json", "index.js")


@dataclass(frozen=True)
class Toolchain:
    # A path that shows the folder above bin/ to be an installation of it.
    marker: str
    # Arguments that make it print its own path or its installation's. Version managers put a
    # shim on PATH, which cannot run without the user's home folder.
    question: tuple[str, ...] = ()
    answer: str = r"(/.+)"
    # What of the installation a box may read.
    parts: tuple[str, ...] = INSTALLED_PARTS


TOOLCHAINS = {
    "gcc": Toolchain("lib/gcc"),
    "g++": Toolchain("lib/gcc"),
    "go": Toolchain(
        "pkg/tool", ("env", "GOROOT"), parts=("bin", "lib", "src", "pkg", "go.env", "VERSION")
    ),
    "git": Toolchain("libexec/git-core", parts=(*INSTALLED_PARTS, "share/git-core")),
    # Its conf/settings.xml may hold passwords.
    "mvn": Toolchain(
        "boot",
        ("--version",),
        r"Maven home: (.+)",
        ("bin", "boot", "lib", "conf/logging", "conf/toolchains.xml"),
    ),
    **dict.fromkeys(
        ("npm", "npx", "yarn", "pnpm"),
        Toolchain("package.json", parts=_PACKAGE_PARTS),
    ),
    # npm puts their compiled parts inside the package, or beside it.
    **{
        name: Toolchain("package.json", parts=(*_PACKAGE_PARTS, f"../@{package}"))
        for name, package in (("esbuild", "esbuild"), ("tsc", "typescript"))
    },
    "java": Toolchain("release", ("-XshowSettings", "-version"), r"java\.home = (.+)"),
    "javac": Toolchain("release", ("-J-XshowSettings", "-version"), r"java\.home = (.+)"),
    "mcs": Toolchain("lib/mono"),
    "mono": Toolchain("lib/mono"),
    "node": Toolchain("include/node", ("-p", "process.execPath")),
    "php": Toolchain("include/php", ("-n", "-r", "echo PHP_BINARY;")),
    "rustc": Toolchain("lib/rustlib", ("--print", "sysroot")),
}

# What a project's command may call, each with the programs that are installed beside it.
BUILD_TOOLS = {
    **dict.fromkeys(("make", "git", "php", "mvn", "npm", "npx", "yarn", "pnpm", "mono", "mcs"), ()),
    "dotnet": (),
    "esbuild": (),
    "gcc": ("cc",),
    "g++": ("c++",),
    "go": ("gofmt",),
    "java": ("javac", "jar"),
    "node": ("npm", "npx"),
    "rustc": ("cargo", "rustdoc"),
}


def find_build_tools() -> Exposure:
    """Those that the host has."""
    return _build_tools(*map(os.environ.get, ("PATH", "HOME", "RUSTUP_HOME", "DOTNET_ROOT")))


@cache
def _build_tools(*_variables: str | None) -> Exposure:
    exposed = Exposure()
    for name, companions in BUILD_TOOLS.items():
        with suppress(MissingProgram):
            found = find_program(name)
            folder = Path(found.links[f"bin/{name}"]).parent
            beside = [path for other in companions if (path := folder / other).exists()]
            links = {f"bin/{path.name}": str(path) for path in beside}
            exposed = Exposure([*links.values()], links=links) | exposed | found
    return exposed | _rustup()


def _rustup() -> Exposure:
    """rustup itself, so that a project's rust-toolchain.toml chooses among those installed."""
    rustup, cargo = shutil.which("rustup"), shutil.which("cargo")
    home = Path(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup"))
    settings = home / "settings.toml"
    if not (rustup and cargo and os.path.samefile(rustup, cargo) and settings.is_file()):
        return Exposure()
    programs = ("cargo", "rustc", "rustdoc", "rustfmt", "cargo-clippy", "cargo-fmt", "rustup")
    return Exposure(
        [rustup, str(settings), str(home / "toolchains")],
        links={f"bin/{name}": os.path.abspath(rustup) for name in programs},
        env={"RUSTUP_HOME": str(home), "RUSTUP_AUTO_INSTALL": "0"},
    )


def find_program(name: str) -> Exposure:
    if name == "dotnet":
        return find_dotnet()
    toolchain = TOOLCHAINS.get(name)
    for folder in filter(os.path.isabs, [*os.get_exec_path(), *PROGRAM_FOLDERS]):
        found = Path(folder, name)
        if not (os.path.isfile(found) and os.access(found, os.X_OK)):
            continue
        program = found.resolve()
        if _is_system(program) and program.name != "rustup":
            return Exposure(links={f"bin/{name}": str(found)})
        parts = _installation(program, toolchain)
        if toolchain and toolchain.question and not parts:
            if (located := _ask(found, toolchain)) is None:
                continue
            program, parts = located, _installation(located, toolchain)
        # A wrapper script would only fail on whatever it calls.
        if parts or _is_binary(program):
            return Exposure([str(program), *parts], links={f"bin/{name}": str(program)})
    raise MissingProgram(name)


def _is_system(program: Path) -> bool:
    return any(program.is_relative_to(folder) for folder in SYSTEM)


def _is_binary(program: Path) -> bool:
    with program.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _installation(program: Path, toolchain: Toolchain | None) -> list[str]:
    root = program.parent.parent
    if toolchain is None or not (root / toolchain.marker).exists():
        return []
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if root in (home, home / ".local"):
        return [str(root / toolchain.marker), *map(str, root.glob("lib/*.so*"))]
    return [str(root / part) for part in toolchain.parts]


def _ask(shim: Path, toolchain: Toolchain) -> Path | None:
    try:
        # From /, so that a project's own settings neither choose nor download a toolchain.
        reply = subprocess.run(
            [shim, *toolchain.question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            cwd="/",
            env={**os.environ, "GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0"},
            timeout=30,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    match = re.search(toolchain.answer, reply.stdout + "\n" + reply.stderr)
    if match is None:
        return None
    path = Path(match[1].strip())
    program = path / "bin" / shim.name if path.is_dir() else path
    return program.resolve() if program.is_file() else None
