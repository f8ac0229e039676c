"""NYT with whole spans, with our CasRel."""

from kg_model.training.plan import Choices
from recipes.figures.recipe import MINILM_L6, Recipe, on_bert_base

RECIPE = Recipe(
    train="nyt/train_triples.json",
    dev="nyt/val_triples.json",
    test="nyt/test_triples.json",
    sizes={
        "cpu": Choices(encoder=MINILM_L6, settings={"epochs": 3, "evaluations": 6}),
        "paper": on_bert_base("casrel", epochs=20),
    },
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
