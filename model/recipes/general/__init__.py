"""The recipe of the bundled `general` model."""
