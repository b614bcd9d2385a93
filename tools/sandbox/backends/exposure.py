"""What of the host a Landlock box may read."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

PROGRAM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin")

# Not /usr or /etc whole: projects live in /usr/src, and secrets in /etc.
SYSTEM = (
    *PROGRAM_FOLDERS,
    *("/lib", "/lib32", "/lib64", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec"),
    *("/usr/include", "/usr/share", "/usr/local/include", "/usr/local/lib", "/usr/local/lib64"),
    *("/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/localtime"),
    *("/etc/nsswitch.conf", "/etc/protocols", "/etc/services", "/etc/timezone"),
    *("/etc/ssl/openssl.cnf", "/etc/ssl/certs", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies"),
    *("/etc/mime.types", "/etc/apache2/mime.types", "/etc/httpd/conf/mime.types"),
    *("/etc/maven/m2.conf", "/etc/maven/logging", "/etc/maven/toolchains.xml"),
    *("/etc/python3*", "/etc/java*", "/etc/mono", "/etc/php.ini", "/etc/php.d"),
    *("/etc/php/*/cli", "/etc/php/*/mods-available", "/etc/php/php.ini", "/etc/php/conf.d"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/kernel/mm/transparent_hugepage"),
)


@dataclass(frozen=True)
class Exposure:
    readable: list[str] = field(default_factory=list)
    # Laid out in a read-only folder beside the box's own, whose bin/ comes first on PATH.
    files: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Exposure") -> "Exposure":
        return Exposure(
            self.readable + other.readable,
            self.files | other.files,
            self.links | other.links,
            self.env | other.env,
        )


def system() -> Exposure:
    return Exposure([path for pattern in SYSTEM for path in glob.glob(pattern)])


def without_private_folders(paths: Iterable[str], project: str | None = None) -> list[str]:
    """The same paths, less the home folder, the working directory and the project within them."""
    private = [Path(os.path.realpath(path)) for path in (os.path.expanduser("~"), project) if path]
    with suppress(FileNotFoundError):
        private.append(Path.cwd())
    real = {Path(os.path.realpath(path)) for path in paths}
    return sorted({str(part) for path in real for part in _around(path, private)})


def _around(path: Path, private: list[Path]) -> Iterator[Path]:
    if not any(folder.is_relative_to(path) for folder in private):
        yield path
    elif path not in private:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, private)
