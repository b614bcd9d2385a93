"""How a node ends the run early."""

from indict.schema.result import Stop
from indict.schema.state import State, Update, advance


class Stopped(Exception):
    """The run cannot go on, and ends with its best draft."""

    def __init__(self, stop: Stop, detail: str = "") -> None:
        self.stop, self.detail = stop, detail

    def update(self, state: State) -> Update:
        return {"progress": advance(state, stop=self.stop, stop_detail=self.detail, guidance=None)}
