import numpy as np
import pytest
import torch

from kg_model import Extractor, KgError, Triple
from kg_model.config import WEIGHTS_FILE
from kg_model.records import ANY_RELATION, UNSURE, Example
from kg_model.scoring import score
from kg_model.storage import load_network
from kg_model.training import trainer
from kg_model.training.calibration import Outcomes, calibration_error, fit_calibration, lowest_threshold
from kg_model.training.checkpoint import CHECKPOINT_FILE
from kg_model.training.targets import TargetBuilder
from tests.tiny_model import make_examples, train_tiny


def test_learns_whose_object_is_whose(tiny_model):
    unseen = make_examples(100, seed=2)
    found = Extractor.load(tiny_model, "cpu").extract(example.text for example in unseen)
    assert score(unseen, found).f1 > 0.97
    assert sum(e.mentions == f.mentions for e, f in zip(unseen, found, strict=True)) >= 97


def train_until_killed(encoder, folder, monkeypatch):
    def save_then_die(*args):
        save(*args)
        if args[-1].rounds_done:
            raise KeyboardInterrupt

    save = trainer.save_checkpoint
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "save_checkpoint", save_then_die)
        train_tiny(encoder, folder, epochs=2)


def test_a_resumed_run_ends_with_the_same_weights(tiny_encoder, tmp_path, monkeypatch):
    train_tiny(tiny_encoder, tmp_path / "whole", epochs=2)
    train_until_killed(tiny_encoder, tmp_path / "killed", monkeypatch)
    halfway = (tmp_path / "killed" / WEIGHTS_FILE).read_bytes()
    train_tiny(tiny_encoder, tmp_path / "killed", epochs=2)
    resumed = (tmp_path / "killed" / WEIGHTS_FILE).read_bytes()
    assert halfway != resumed == (tmp_path / "whole" / WEIGHTS_FILE).read_bytes()
    assert not (tmp_path / "killed" / CHECKPOINT_FILE).exists()


def test_another_runs_checkpoint_is_refused(tiny_encoder, tmp_path, monkeypatch):
    train_until_killed(tiny_encoder, tmp_path, monkeypatch)
    with pytest.raises(KgError, match="other data or settings"):
        train_tiny(tiny_encoder, tmp_path, epochs=2, seed=1)


def test_partial_labels_reach_the_loss_only_where_they_speak(tiny_model):
    network = load_network(tiny_model)
    whole = next(example for example in make_examples(10, 0) if len(example.mentions) == 4)
    a, b, c, d = whole.mentions
    labels = Triple(a, ANY_RELATION, b, 0.0), Triple(a, "born", b, 0.8), Triple(c, "lives", d, UNSURE)
    example = Example(whole.text, whole.mentions, labels, judged=frozenset({"lives"}), negative_weight=0.25)
    targets = TargetBuilder(network.config, torch.device("cpu"))(
        [example], network.cut_windows([example.text]), np.array([0])
    )
    pairs = zip(targets.subjects.tolist(), targets.objects.tolist(), strict=True)
    cells = dict(
        zip(pairs, torch.cat([targets.relations, targets.relation_weights], 1).tolist(), strict=True)
    )
    assert cells[0, 1] == pytest.approx([0.8, 0, 1, 1])
    assert cells[1, 0] == [0, 0, 0, 0.25]
    assert len(cells) == 11 and (2, 3) not in cells


def test_calibration_undoes_overconfidence_and_finds_weak_relations():
    random = np.random.default_rng(0)
    logits, relations = random.normal(1, 3, 8000), random.choice(["good", "weak"], 8000)
    right = random.random(8000) < 1 / (1 + np.exp(-(0.5 * logits - 6 * (relations == "weak"))))
    outcomes = Outcomes(relations, 1 / (1 + np.exp(-logits)), right)
    calibration = fit_calibration(outcomes, ["good", "weak"])
    calibrated = calibration.apply(outcomes)
    assert calibration.slope == pytest.approx(0.5, abs=0.05)
    assert calibration_error(calibrated) < 0.02 and calibration_error(outcomes) > 0.2
    assert lowest_threshold(calibrated.where(relations == "good"), 0.7, least=0.5) == 0.5
    assert lowest_threshold(outcomes.where(relations == "weak"), 0.7, least=0.5) is None
