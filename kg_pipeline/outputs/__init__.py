"""Parquet, which is the record, and all that is derived from it."""
