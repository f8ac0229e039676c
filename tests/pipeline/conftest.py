from functools import partial

import pytest

from kg_pipeline import build_graph
from tests.graphs import EXAMPLES
from tests.tiny_model import make_encoder, train_tiny


@pytest.fixture(scope="session")
def example_graph(tmp_path_factory):
    output = tmp_path_factory.mktemp("example") / "graph"
    build_graph(EXAMPLES, output)
    return output


@pytest.fixture(scope="session")
def build_tiny(tmp_path_factory):
    """`build_graph` with a model that knows who was born where, and who lives where."""
    folder = tmp_path_factory.mktemp("model")
    train_tiny(make_encoder(tmp_path_factory.mktemp("encoder")), folder, epochs=12)
    return partial(build_graph, model=folder, precision="float32")
