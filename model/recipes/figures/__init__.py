"""One recipe per figure in docs/results.md: python -m recipes.figures.NAME --data DIR --output DIR"""
