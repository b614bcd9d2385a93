"""Who may call a deployed server: names and tokens from INDICT_SERVER_TOKENS."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from indict.schema.errors import InputError

VARIABLE = "INDICT_SERVER_TOKENS"
REFUSAL = "This server needs a valid token. Send the header `Authorization: Bearer TOKEN`."

_FORM = f"Set {VARIABLE} to NAME:TOKEN,NAME:TOKEN, with tokens from `openssl rand -hex 32`."
# A name is also a namespace in the store, where dots and wildcards have a meaning.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{0,63}")
_TOKEN = re.compile(r"[!-~]{16,}")
# The servers give these names to what they own themselves.
_RESERVED = ("system", "anonymous")
_OWN_SECRET = secrets.token_bytes(32)


@dataclass(frozen=True)
class Callers:
    names_by_digest: Mapping[bytes, str] = field(repr=False)

    def identify(self, authorization: str) -> str | None:
        """The caller whose token this header carries, in a time that says nothing of any token."""
        scheme, _, token = authorization.partition(" ")
        offered = _digest(token.strip())
        names = [
            name
            for digest, name in self.names_by_digest.items()
            if hmac.compare_digest(digest, offered)
        ]
        return names[0] if names and scheme.lower() == "bearer" else None


def read_callers(environ: Mapping[str, str]) -> Callers:
    """A name may have several tokens, so that one can be replaced without a gap."""
    entries = environ.get(VARIABLE, "").replace(",", " ").split()
    if not entries:
        raise InputError(f"This server does not start without a token. {_FORM}")
    names: dict[bytes, str] = {}
    for number, entry in enumerate(entries, 1):
        name, colon, token = entry.partition(":")
        if not colon or not _NAME.fullmatch(name):
            fault = "does not start with a name of letters, digits or hyphens, and a colon"
        elif name.lower() in _RESERVED:
            fault = "has a name that the server keeps for itself"
        elif not _TOKEN.fullmatch(token):
            fault = "needs a token of 16 or more ASCII characters"
        elif _digest(token) in names:
            fault = "repeats an earlier token"
        else:
            names[_digest(token)] = name
            continue
        # No part of the entry is repeated: with a slip, any part may be the token.
        raise InputError(f"Entry {number} of {VARIABLE} {fault}. {_FORM}")
    return Callers(names | {_digest(own_token(name)): name for name in names.values()})


def own_token(name: str) -> str:
    """The token with which this process asks its own API about a caller. It never leaves it."""
    return hmac.new(_OWN_SECRET, name.encode(), "sha256").hexdigest()


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
