"""What a critic can look up: MITRE's weakness catalogue offline, and the web."""

from indict.tools.knowledge.catalogue import CWE_NOTICE
from indict.tools.knowledge.entries import cwe_entry, cwe_guidance
from indict.tools.knowledge.errors import LookupFailed
from indict.tools.knowledge.ranking import search_cwe
from indict.tools.knowledge.web import SearchConfig, search_web

__all__ = [
    "CWE_NOTICE",
    "LookupFailed",
    "SearchConfig",
    "cwe_entry",
    "cwe_guidance",
    "search_cwe",
    "search_web",
]
