"""SemEval-2010 Task 8 with REDN, which is given each sentence's two mentions."""

from kg_model.training.plan import Choices
from recipes.figures.recipe import MINILM_L12, Recipe, on_bert_base

RECIPE = Recipe(
    train="semeval2010_task8/TRAIN_FILE.TXT",
    dev=None,
    test="semeval2010_task8/TEST_FILE_FULL.TXT",
    sizes={
        "cpu": Choices(
            "redn",
            MINILM_L12,
            config={"given_pairs_only": True},
            settings={"epochs": 2, "evaluations": 4, "encoder_rate": 1.5e-4},
        ),
        "paper": on_bert_base("redn", epochs=10, given_pairs_only=True),
    },
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
