"""NYT* with CasRel's published head and loss."""

from recipes.figures.recipe import Recipe, published_casrel_sizes

RECIPE = Recipe(
    train="nyt_star/train_triples.json",
    dev="nyt_star/val_triples.json",
    test="nyt_star/test_triples.json",
    sizes=published_casrel_sizes(cpu_epochs=3),
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
