"""Scanning a draft or a snippet. Every scan in a run starts here."""

from indict.nodes.rules.assessment import finding_title
from indict.schema.evidence import Finding
from indict.schema.result import Draft, Request
from indict.schema.state import program
from indict.tools.scan import scan_code


def scan_draft(request: Request, draft: Draft) -> list[Finding]:
    """The draft's findings, with lines counted from the draft's own first line."""
    # Under autocomplete, what is wrong with the code before is not the draft's doing.
    offset = (request["code_before"] or "").count("\n")
    return [
        {**finding, "line": finding["line"] - offset}
        for finding in scan_code(program(request, draft["code"] or ""), request["language"])
        if finding["line"] > offset
    ]


def scan_snippet(request: Request, snippet: str) -> list[Finding]:
    return scan_code(snippet, request["language"])


def finding_line(finding: Finding) -> str:
    return f"{finding_title(finding)}: {finding['message']}"
