import pytest

from kg_model import Extractor
from tests.tiny_model import make_encoder, train_tiny


@pytest.fixture(scope="session")
def general():
    return Extractor.load(device="cpu", precision="float32")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train_tiny(tiny_encoder, folder, epochs=12)
    return folder
