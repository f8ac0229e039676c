"""WebNLG with whole spans, with our CasRel."""

from kg_model.training.plan import Choices
from recipes.figures.recipe import MINILM_L6, Recipe, on_bert_base

RECIPE = Recipe(
    train="webnlg/train_triples.json",
    dev="webnlg/val_triples.json",
    test="webnlg/test_triples.json",
    sizes={
        "cpu": Choices(encoder=MINILM_L6, settings={"epochs": 8, "evaluations": 4}),
        "paper": on_bert_base("casrel", epochs=50),
    },
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
