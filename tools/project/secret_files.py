"""Tells a file that holds secrets from one that does not, by its name and its first bytes."""

import os
import re
from pathlib import Path, PurePosixPath

HEAD_BYTES = 64 * 2**10

_NAMES = re.compile(
    r"\.env(\..+)?|.+\.env(\.(local|prod\w*|dev\w*|stag\w*|test|bak|old))?|\.envrc"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?"
    r"|.+\.(p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate(\.backup)?)"
    r"|[._](netrc|pgpass|htpasswd|pypirc|npmrc|git-credentials)|htpasswd|kubeconfig|master\.key"
    r"|([\w.-]*[._-])?(credentials?|secrets?)([._-][\w-]+)?"
    r"\.(json|ya?ml|toml|ini|cfg|conf|xml|csv|txt|properties)"
    r"|\.?(credentials|secrets?)",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|dist|schema)([._-]|$)", re.IGNORECASE)
_KEY_FILE = re.compile(r".+\.(pem|key)", re.IGNORECASE)
_PUBLIC = re.compile(rb"-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)")
# With its body: code that only parses keys has the first line too.
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])+"
    rb"(?:[A-Za-z0-9+/]{16}|Proc-Type|Version)"
)
_TOKEN = re.compile(
    rb"\b(?:AKIA(?![0-9A-Z]*EXAMPLE)[0-9A-Z]{16}\b|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}"
    rb"|glpat-[\w-]{20}|xox[abprs]-\d[\w-]{20}|sk_live_\w{20}|sk-(?:proj|ant)-[\w-]{30}"
    rb"|AIza[\w-]{35}|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40})"
)
_SETTINGS = frozenset(
    {
        "",
        ".cfg",
        ".cnf",
        ".conf",
        ".ini",
        ".json",
        ".local",
        ".properties",
        ".toml",
        ".yaml",
        ".yml",
    }
)
# A value has both letters and digits and is no version, unlike "password": "Your password".
_PASSWORD = re.compile(
    rb"(?im)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
    rb"[\"']? ?[:=] ?[\"']?"
    rb"(?!\d+\.\d+\.)"
    rb"(?=[^\s\"']{0,200}\d)(?=[^\s\"']{0,200}[a-z])[^\s\"'$<{%^~][^\s\"']{7,200}[\"']?,?\r?$"
    rb"|\b[a-z+]{2,20}://[\w.-]{1,100}:[^\s@/$<{%]{4,200}@"
)
_CODE = frozenset(
    {".c", ".cc", ".cjs", ".cpp", ".cs", ".go", ".h", ".java", ".js", ".jsx", ".mjs", ".php", ".py"}
    | {".rs", ".ts", ".tsx"}
)


def holds_secrets(path: str, head: bytes) -> bool:
    """`head` is the file's first HEAD_BYTES.

    A password in source code does not count: it is a flaw to repair, and tests need the file.
    """
    file = PurePosixPath(path)
    if (b"PRIVATE KEY" in head and _PRIVATE_KEY.search(head)) or _TOKEN.search(head):
        return True
    if file.suffix in _CODE or _TEMPLATE.search(file.name):
        return False
    if _KEY_FILE.fullmatch(file.name):
        return b"PRIVATE KEY" in head or not _PUBLIC.search(head)
    if _NAMES.fullmatch(file.name):
        return True
    return file.suffix in _SETTINGS and bool(_PASSWORD.search(head))


def file_holds_secrets(path: Path) -> bool:
    """The same for a file on disk. Only a regular file is read."""
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return holds_secrets(path.name, file.read(HEAD_BYTES))
