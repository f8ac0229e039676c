"""Dates and numbers as typed values. What is ambiguous or vague has no value."""

import re
import unicodedata
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser
from text_to_num import text2num  # type: ignore[import-untyped]

from kg_pipeline.normalize.text import cleaned

XSD = "http://www.w3.org/2001/XMLSchema#"


class Value(NamedTuple):
    text: str
    datatype: str


@lru_cache(maxsize=1 << 16)
def parse_literal(text: str, literal: str) -> Value | None:
    text = cleaned(text)
    if literal == "text":
        return Value(text, XSD + "string") if text else None
    text = unicodedata.normalize("NFKC", text).strip('"“”,;() ').rstrip(".")
    return _date(text) if literal == "date" else _number(text)


def refines(value: str, coarse: str) -> bool:
    """Whether a value is another, or a more precise form of it: 1950-03-03 of 1950."""
    return value == coarse or value.startswith(coarse + "-")


_PART_OF = re.compile(
    r"^(?:(?:in|on|the|early|mid|late|spring|summer|autumn|fall|end|beginning|start|of|year)[ -]+)+", re.I
)
_ERA = re.compile(r"^A\.?D\.? | (?:A\.?D|C\.?E)$")
_YEAR = re.compile(r"(?<!\d)\d{3,4}(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?日|[T ]\d\d:\d\d.*)?")
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))


def _date(text: str) -> Value | None:
    text, has_era = _ERA.subn("", _PART_OF.sub("", text))
    if year := re.fullmatch(r"([0-9]{1,4}) ?年?", text):
        is_year = int(year[1]) >= (1 if has_era else 100)
        return Value(year[1].zfill(4), XSD + "gYear") if is_year else None
    if parts := _YEAR_FIRST.fullmatch(text):
        try:
            return Value(
                datetime(int(parts[1]), int(parts[2]), int(parts[3])).date().isoformat(), XSD + "date"
            )
        except ValueError:
            return None
    parts = re.fullmatch(r"(\d{4})[-/–](\d\d)", text)
    if parts and int(parts[2]) == (int(parts[1]) + 1) % 100:  # "2004-05" may be a season
        return None
    return _written_date(re.sub(r"^(\d{4}) ?年 ?(\d\d?) ?月$", r"\1-\2", text))


def _written_date(text: str) -> Value | None:
    years, numbers = _YEAR.findall(text), re.findall(r"\d+", text)
    has_month_name = re.search(r"[A-Za-z]{3}", text) is not None
    if (
        len(years) != 1
        or len(numbers) > (2 if has_month_name else 3)
        or re.search(r"\d ?(?:'?s|[ap]?m|h)\b", text)
    ):
        return None
    # dateutil fills what is missing from a default, so only what two defaults agree on was written.
    try:
        readings = [
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
            for default, day_first in zip(_DEFAULTS, (False, True), strict=True)
        ]
    except (ValueError, OverflowError):
        return None
    first, second = readings
    if not first.year == second.year == int(years[0]) or first.month != second.month:
        return None
    written = first.date().isoformat()
    if len(numbers) == (2 if has_month_name else 3):
        return Value(written, XSD + "date") if first.day == second.day else None
    return Value(written[:7], XSD + "gYearMonth")


_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12, "万": 4, "亿": 8}
_NUMERAL = re.compile(
    r"([-+]?(?:[1-9][0-9]{0,2}(?:[, ][0-9]{3})+|[0-9]*)(?:\.[0-9]+)?) ?" f"({'|'.join(_SCALES)})?"
)
_MOST_DIGITS = 18  # what a 64-bit integer property holds


def _number(text: str) -> Value | None:
    text = text.lower().replace("−", "-")
    numeral = _NUMERAL.fullmatch(text)
    if numeral and numeral[1].strip("+-"):
        number = Decimal(re.sub("[, ]", "", numeral[1])).scaleb(_SCALES.get(numeral[2], 0))
    else:
        try:
            number = Decimal(text2num(text, "en"))
        except ValueError:
            return None
    if number.adjusted() >= _MOST_DIGITS:
        return None
    if number == number.to_integral_value():
        return Value(str(int(number)), XSD + "integer")
    return Value(format(number.normalize(), "f"), XSD + "decimal")
