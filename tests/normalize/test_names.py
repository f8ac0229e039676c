import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg_pipeline.normalize.names import parse_name


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        (
            "organization",
            ["Acme", "Acme Inc.", "ACME, INC", "Acme Incorporated", "the Acme Company", "Acme's"],
        ),
        ("organization", ["Procter & Gamble", "Procter and\nGamble Co.", "Procter & Gamble[3]"]),
        ("organization", ["Fiat", "Fiat S.p.A.", "Fiat SpA", "Ｆｉａｔ", "Fiat™"]),
        ("organization", ["World Health Organization (WHO)", "World Health Organisation"]),
        (
            "person",
            [
                "Irène Joliot-Curie",
                "Ire\u0300ne Joliot-Curie",
                "Dr. Irene Joliot Curie",
                "Irène Joliot-\nCurie’s",
            ],
        ),
        ("person", ["J. R. R. Tolkien", "J.R.R. Tolkien", "JRR Tolkien", "Professor J R R Tolkien CBE"]),
        ("person", ["Tony Blair", "Prime Minister Tony Blair", "Sir Tony Blair", "TONY BLAIR"]),
        ("place", ["United States", "the U.S.", "USA", "The United States of America"]),
        ("place", ["St. Petersburg", "Saint Petersburg"]),
    ],
)
def test_spellings_share_a_key(kind, spellings):
    assert len({parse_name(text, kind).key for text in spellings}) == 1


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("other", ["C", "C++", "C#", "Windows 2.0", "Windows 20", "!!!", "???"]),
        ("other", ["ハハ", "パパ", "कल", "काल", "мой", "мои"]),
        ("person", ["Henry VII", "Henry VIII", "King Henry", "Prince Henry", "Henry King", "Henry King Jr."]),
        ("organization", ["Sony", "Sony Music", "Bath", "Bath Spa", "Limited", "Company"]),
    ],
)
def test_different_names_do_not(kind, names):
    assert len({parse_name(text, kind).key for text in names}) == len(names)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(min_size=1, max_size=10) | st.text("'\"’s ().,[1]Mrthe\u00ad", min_size=1, max_size=8))
def test_any_text_has_a_key_and_something_to_show(text):
    for kind in ("person", "organization", "place", "other"):
        name = parse_name(text, kind)
        assert name.key and name.text
