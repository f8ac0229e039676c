import json
import shutil

import pytest
from safetensors.torch import load_file

from kg_model import Extractor, KgError
from kg_model.config import BUNDLED, CONFIG_FILE, WEIGHTS_FILE, fingerprint
from kg_model.storage import export_model

TEXTS = ["Omar was born in Cairo and Sam lives in Oslo."]


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def edit_config(folder, **fields):
    path = folder / CONFIG_FILE
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_only_trained_tensors_are_stored(tiny_model):
    names = load_file(tiny_model / WEIGHTS_FILE).keys()
    assert any("attention" in name for name in names)
    assert not any("word_embeddings" in name for name in names)


def test_bundled_weights_stay_under_30_mb():
    assert 0 < sum(path.stat().st_size for path in BUNDLED.rglob("*.safetensors")) < 30e6


def test_an_export_needs_nothing_outside_itself(folder, tmp_path):
    export_model(folder, tmp_path / "export")
    edit_config(tmp_path / "export", encoder="/gone")
    assert Extractor.load(tmp_path / "export").extract(TEXTS) == Extractor.load(folder).extract(TEXTS)
    with pytest.raises(KgError, match="already exists"):
        export_model(folder, tmp_path / "export")


def test_the_fingerprint_follows_scores_and_not_thresholds(folder):
    before = fingerprint(folder)
    edit_config(folder, thresholds={"born": 0.9})
    assert fingerprint(folder) == before
    edit_config(folder, calibration_slope=2)
    assert fingerprint(folder) != before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / WEIGHTS_FILE).unlink(), "has no weights.safetensors"),
        (lambda folder: (folder / WEIGHTS_FILE).write_bytes(b"junk"), "weights.safetensors does not load"),
        (lambda folder: (folder / CONFIG_FILE).write_text("{"), "kg_model.json: Expecting"),
        (lambda folder: edit_config(folder, format_version=99), "found 99"),
        (lambda folder: edit_config(folder, relations=["born"]), "does not fit"),
        (lambda folder: edit_config(folder, head_width="wide"), "head_width"),
        (lambda folder: edit_config(folder, encoder=str(folder)), "encoder .* does not load"),
    ],
)
def test_a_damaged_model_gets_one_line(folder, damage, message):
    damage(folder)
    with pytest.raises(KgError, match=message) as caught:
        Extractor.load(folder)
    assert "\n" not in str(caught.value)
