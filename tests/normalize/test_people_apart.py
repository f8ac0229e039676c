"""Relatives stay apart, and a pronoun with two readings is rejected."""

import pytest

from tests.normalize.test_document import meaning

CASES = {
    "conflicting births": ("John Adams", "In [1735|D] *[John Adams|P] was born.; 1 born 0",
                           "[John Quincy Adams|P] was born in [1767|D].; 0 born 1"),
    "a birth said of a pronoun": ("John Adams", "In [1735|D] *[John Adams|P] was born.; 1 born 0",
                                  "[John Quincy Adams|P] said [he|P] was born in [1767|D].; 1 born 2"),
    "births that agree": ("John Quincy Adams", "*[John Adams|P] was born in [1767|D].; 0 born 1",
                          "[John Quincy Adams|P] was born on [11 July 1767|D].; 0 born 1"),
    "related through a pronoun": ("John Adams", "*[John Adams|P] was a lawyer.",
                                  "[His|P] son [John Quincy Adams|P] was too.; 0 spouse 1"),
    "another middle name": ("George W. Bush", "[George H. W. Bush|P] came.", "*[George W. Bush|P] left."),
    "a middle initial": ("George Walker Bush", "[George Walker Bush|P] came.", "*[George W. Bush|P] left."),
    "her daughter": (None, "[Mary Shaw|P] works for [Intel|O].", "[Her|P] daughter is a nurse.",
                     "*[She|P] was born in [Lyon|L]."),
    "his successor": (None, "[Carl Orff|P] was a composer.", "His successor was young.", "*[He|P] left."),
    "her son": ("Mary Shaw", "[Mary Shaw|P] works for [Intel|O].", "[Her|P] son is a nurse.",
                "*[She|P] was born in [Lyon|L]."),
    "Mrs without evidence": ("Mrs Sunak", "[Rishi Sunak|P] came.", "*[Mrs Sunak|P] left.", "[She|P] ran."),
    "Mrs after she": ("Priti Patel", "[Priti Patel|P] said [she|P] would go.", "*[Mrs Patel|P] left."),
    "Mr alone": ("Rishi Sunak", "[Rishi Sunak|P] came.", "*[Mr Sunak|P] left."),
    "Mrs beside Mr": ("Mrs Patel", "*[Mrs Patel|P] came.", "[Raj Patel|P] sat.", "[Mr Patel|P] left."),
    "Mr beside Ms": ("Mr Patel", "[Ms Patel|P] came.", "[Raj Patel|P] sat.", "*[Mr Patel|P] left."),
    "an object": (None, "[Pichai|P] thanked *[her|P]."),
    "after an object": (None, "[Pichai|P] thanked [her|P].", "*[She|P] was born in [Sale|L]."),
    "an object named earlier": ("Mary Shaw", "[Mary Shaw|P] came.", "[Pichai|P] thanked *[her|P]."),
    "a possessive": ("Shaw", "[Shaw|P] thanked *[her|P] staff."),
    "another clause's object": ("Blair", "[Blair|P] said that critics had wronged *[him|P]."),
    "it after two of a kind": (None, "[Google|O] acquired [YouTube|O].", "*[It|X] was founded in [2005|D]."),
    "it for the defined topic": ("Google", "[Google|O] is a company.", "[Google|O] acquired [YouTube|O].",
                                 "*[It|X] grew."),
    "it after two kinds": ("Google", "[Google|O] moved to [Leeds|L].", "*[It|X] grew."),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_only_a_clear_reading_is_taken(name):
    expected, *lines = CASES[name]
    assert meaning(*lines) == expected
