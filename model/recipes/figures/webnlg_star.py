"""WebNLG*, whose entities are last words, with our CasRel."""

from kg_model.training.plan import Choices
from recipes.figures.recipe import MINILM_L6, Recipe, on_bert_base

RECIPE = Recipe(
    train="webnlg_star/train_triples.json",
    dev="webnlg_star/val_triples.json",
    test="webnlg_star/test_triples.json",
    sizes={
        "cpu": Choices(encoder=MINILM_L6, settings={"epochs": 14, "evaluations": 7}),
        "paper": on_bert_base("casrel", epochs=50),
    },
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
