import re
from pathlib import Path

import pytest

from indict.graph import graph
from indict.graph.edges import Edges
from indict.schema.errors import InputError
from tests.released.record import THREAD, unpack
from tests.released.test_first_release import CHECKPOINTS, recorded


def stored_state(place):
    return unpack(CHECKPOINTS[place]["checkpoint"]).get(THREAD)["channel_values"]


def test_readme_shows_the_graph_that_studio_shows():
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    drawn = set(re.findall(r"^  (\w+) -[-.] (.+) [-.]-> (\w+)$", readme, re.MULTILINE))
    edges = graph.get_graph().edges
    assert drawn == {(edge.source, edge.data, edge.target) for edge in edges if edge.conditional}
    assert len(drawn) == len(edges) - 2


@pytest.mark.parametrize(
    "place", [place for place in CHECKPOINTS if not re.search("intake|finished", place)]
)
def test_edge_leads_where_the_first_release_went_from_its_state(place):
    pause = CHECKPOINTS[place]
    last, following = recorded(pause["preset"], pause["story"], pause["nodes_done"] - 1)["nodes"][
        :2
    ]
    edges = Edges(last)
    assert edges.targets[edges.invoke(stored_state(place))] == following


def test_thread_of_a_later_release_is_refused_by_name():
    state = stored_state("guarded, before executor post_hoc") | {"state_version": 99}
    with pytest.raises(InputError, match="later release"):
        Edges("summarizer").invoke(state)
