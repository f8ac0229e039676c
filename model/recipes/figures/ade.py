"""ADE, fold 0, with the defaults of `train`."""

from kg_model.training.plan import Choices
from recipes.figures.recipe import Recipe

RECIPE = Recipe(
    train="ade/ade_split_0_train.json",
    dev=None,
    test="ade/ade_split_0_test.json",
    sizes={"cpu": Choices()},
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
