"""Citations such as [E1]. A role that meets one is shown its evidence, or else not the citation."""

import re
from collections.abc import Container

CITATION = re.compile(r" ?\[(E\d+(?:\s*[,;]\s*E\d+)*)\]")


def cited(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"E\d+", " ".join(CITATION.findall(text)))))


def citing_only(text: str, known: Container[str] = ()) -> str:
    """`text` without the citations of any other evidence."""

    def kept(citation: re.Match[str]) -> str:
        names = [name for name in cited(citation[0]) if name in known]
        return f" [{', '.join(names)}]" if names else ""

    return CITATION.sub(kept, text)
