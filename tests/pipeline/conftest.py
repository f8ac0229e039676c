import pytest

from kg_pipeline import build_graph
from tests.graphs import EXAMPLES


@pytest.fixture(scope="session")
def example_graph(tmp_path_factory):
    output = tmp_path_factory.mktemp("example") / "graph"
    build_graph(EXAMPLES, output)
    return output
