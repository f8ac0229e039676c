"""A slice of DuIE 1.0, which is Chinese, with the defaults of `train`."""

from kg_model.training.plan import Choices
from recipes.figures.recipe import Recipe

RECIPE = Recipe(
    train="duie1/train_data.json",
    dev=None,
    test="duie1/dev_data.json",
    train_texts=400,
    sizes={"cpu": Choices()},
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
