"""WebNLG* with CasRel's published head and loss."""

from recipes.figures.recipe import Recipe, published_casrel_sizes

RECIPE = Recipe(
    train="webnlg_star/train_triples.json",
    dev="webnlg_star/val_triples.json",
    test="webnlg_star/test_triples.json",
    sizes=published_casrel_sizes(cpu_epochs=10),
)

if __name__ == "__main__":
    RECIPE.main(__doc__)
