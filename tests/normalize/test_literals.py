import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg_pipeline.normalize.literals import XSD, parse_literal

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("texts", "value", "datatype"),
    [
        (
            [
                "3 March 1950",
                "March 3, 1950",
                "Mar. 3rd, 1950",
                "the 3rd of March 1950",
                "3\nMarch\xa01950[2]",
            ],
            "1950-03-03",
            "date",
        ),
        (
            ["1950-03-04", "1950/3/4", "1950年3月4日", "Saturday, 4 March 1950", "4-Mar-1950"],
            "1950-03-04",
            "date",
        ),
        (["25/12/1950", "12/25/1950", "25.12.1950"], "1950-12-25", "date"),
        (
            ["March 1950", "March, 1950", "1950-03", "03/1950", "1950年3月", "late March 1950"],
            "1950-03",
            "gYearMonth",
        ),
        (["1950", "1950.", "the summer of 1950", "mid-1950", "１９５０"], "1950", "gYear"),
        (["476", "AD 476", "476 CE"], "0476", "gYear"),
        (["25 December 800"], "0800-12-25", "date"),
    ],
)
def test_dates_keep_their_precision(texts, value, datatype):
    assert {text: parse_literal(text, "date") for text in texts} == dict.fromkeys(
        texts, (value, XSD + datatype)
    )


@pytest.mark.parametrize(
    "text",
    [
        *("03/04/1950", "3 March 50", "3 March", "March", "Monday", "last year", "1950s", "the 19th century"),
        *(
            "1950-1960",
            "1950–51",
            "2004-05",
            "c. 1950",
            "44 BC",
            "500 BC",
            "31 February 1950",
            "1950-13-01",
            "12",
            "",
        ),
        *(
            "3-5 March 1950",
            "March-April 1950",
            "Monday 1950",
            "15 1950",
            "1.950",
            "0000",
            "before 1950",
            "1950.5",
        ),
    ],
)
def test_an_ambiguous_or_vague_date_has_no_value(text):
    assert parse_literal(text, "date") is None


@pytest.mark.parametrize(
    ("text", "value", "datatype"),
    [
        ("1,200", "1200", "integer"),
        ("1 200 000", "1200000", "integer"),
        ("2702.0", "2702", "integer"),
        ("1.5 million", "1500000", "integer"),
        ("two hundred and five", "205", "integer"),
        ("−0.50", "-0.5", "decimal"),
    ],
)
def test_numbers_are_typed(text, value, datatype):
    assert parse_literal(text, "number") == (value, XSD + datatype)


@pytest.mark.parametrize("text", ["1,5", "1.234,5", "10-20", "5m", "$5", "about 5", "NaN", "-", "", "9" * 30])
def test_an_unclear_number_has_no_value(text):
    assert parse_literal(text, "number") is None


@QUICK
@given(
    st.dates().filter(lambda day: day.year >= 1000), st.sampled_from(["%d %B %Y", "%B %d, %Y", "%Y-%m-%d"])
)
def test_any_written_day_is_read_back(day, layout):
    assert parse_literal(day.strftime(layout), "date") == (day.isoformat(), XSD + "date")


@QUICK
@given(st.text(max_size=12) | st.text("0123456789-/.:, MayZT+", max_size=14))
def test_no_text_raises(text):
    for literal in ("date", "number", "text"):
        parse_literal(text, literal)
