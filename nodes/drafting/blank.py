"""A draft before anything is known about it."""

from indict.schema.result import Draft


def new_draft(code: str | None, text: str = "", defect: str = "") -> Draft:
    return Draft(
        code=code,
        edits=None,
        diff="",
        files=[],
        text=text,
        defect=defect,
        cleared=False,
        scan="skipped",
        findings=[],
        lost_names=[],
        placeholders=[],
        execution=None,
        checks=[],
        own_checks=[],
        suite=None,
        reach=None,
        evidence=[],
    )
