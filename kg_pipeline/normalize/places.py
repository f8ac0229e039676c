"""Countries, their demonyms and their regions, each by its words run together."""

from collections.abc import Iterator
from pathlib import Path

from kg_pipeline.normalize.text import words_of

DATA = Path(__file__).parent / "data"


def _rows(file: str) -> Iterator[list[list[str]]]:
    for line in (DATA / file).read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            yield [[name.strip() for name in side.split(",") if name.strip()] for side in line.split("|")]


def _key(name: str) -> str:
    return "".join(words_of(name))


COUNTRIES = {_key(name): names[0] for names, _ in _rows("countries.txt") for name in names}
DEMONYMS = {
    _key(demonym) + plural: names[0]
    for names, demonyms in _rows("countries.txt")
    for demonym in demonyms
    for plural in ("", "s")
}
# From the coarse to the fine, as in a date, so that "US" agrees with "Texas". Georgia could be either.
LOCATIONS = {key: _key(name) for key, name in COUNTRIES.items() if name != "Georgia"} | {
    _key(region): f"{_key(country)}-{_key(region)}"
    for (country,), regions in _rows("regions.txt")
    for region in regions
}
