"""A model against labelled data, by the measures that the papers report."""
