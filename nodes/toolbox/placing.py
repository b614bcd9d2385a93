"""Giving each flaw that a critic reports a place that exists."""

from indict.nodes.drafting.files import working_tree
from indict.nodes.runtime.services import Services
from indict.schema.critique import NewFlaw
from indict.schema.state import State


def located_flaws(flaws: list[NewFlaw], state: State, services: Services) -> list[NewFlaw]:
    """A flaw in a file that the project lacks is put at the start of the part under review."""
    if not flaws:
        return []
    tree, spans = working_tree(state, services), state["background"]["assignment"]["spans"]
    reviewed = [span["path"] for span in spans]

    def located(flaw: NewFlaw) -> NewFlaw:
        name = flaw.path.replace("\\", "/").removeprefix("./")
        endings = (
            p
            for p in (*reviewed, *tree.paths)
            if f"/{p}".endswith(f"/{name}") or name.endswith(f"/{p}")
        )
        path = name if name in tree or name in reviewed else next(endings, None)
        if path is None:
            return flaw._replace(path=spans[0]["path"], line=spans[0]["first"])
        lines = len((tree.read(path) or b"").splitlines())
        return flaw._replace(path=path, line=max(1, min(flaw.line, lines)))

    return list(map(located, flaws))
