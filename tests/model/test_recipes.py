import importlib
import json
import pkgutil
from dataclasses import replace

import pytest

from kg_model.training.plan import make_plan
from recipes import figures
from tests.tiny_model import make_examples

NAMES = [module.name for module in pkgutil.iter_modules(figures.__path__) if module.name != "recipe"]


def recipe_named(name):
    return importlib.import_module(f"recipes.figures.{name}").RECIPE


@pytest.mark.parametrize("name", NAMES)
def test_every_size_makes_a_plan(name, tiny_encoder):
    for choices in recipe_named(name).sizes.values():
        network = make_plan(make_examples(20, 0), replace(choices, encoder=str(tiny_encoder))).network
        assert network.config.architecture == choices.architecture


def test_a_recipe_trains_once_and_scores(tiny_encoder, tmp_path):
    recipe = recipe_named("nyt")
    (tmp_path / "nyt").mkdir()
    for seed, split in enumerate((recipe.train, recipe.dev, recipe.test)):
        records = [
            {"text": e.text, "triple_list": [(s.text, r, o.text) for s, r, o, _ in e.facts]}
            for e in make_examples(150, seed)
        ]
        (tmp_path / split).write_text(json.dumps(records))
    settings = {"epochs": 4, "evaluations": 1, "encoder_rate": 2e-3, "batch_tokens": 128}
    tiny = replace(
        recipe, sizes={"cpu": replace(recipe.sizes["cpu"], encoder=str(tiny_encoder), settings=settings)}
    )
    table = tiny.run(tmp_path, tmp_path / "model", "cpu")
    assert "SEO" in table or "Normal" in table
    assert tiny.run(tmp_path, tmp_path / "model", "cpu") == table
