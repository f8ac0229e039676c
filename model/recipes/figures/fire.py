"""900 sentences of FIRE, financial news and filings, with the defaults of `train`."""

from kg_model.training.plan import NO_START, Choices
from recipes.figures.recipe import Recipe

RECIPE = Recipe(
    train="fire/fire_train.json",
    dev="fire/fire_dev.json",
    test="fire/fire_test.json",
    train_texts=900,
    sizes={"cpu": Choices(), "cpu-without-general": Choices(start_from=NO_START)},
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
