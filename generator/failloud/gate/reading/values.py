"""SQL that reads text strictly as a type. DuckDB's own casts bend too much to fit."""

import re

from failloud.core.clock import CLOCK, OFFSET
from failloud.rules.duckdb_sql import literal
from failloud.rules.statements.file import FileSettings

_SPACES = " \u00a0\u202f"
_WHOLE = r"\s*[-+]?\d+(\.0*)?\s*"
_MAYBE_THOUSANDS = r"\s*[-+]?[1-9]\d{0,2}\.000\s*"
# R writes 100000 so. With more digits or a greater size, it is an id that was rounded.
_ROUND_NUMBER = r"-?\d(\.\d)?e\+0\d"
_LEAST_BY_LENGTH = [10**n for n in range(11)]
"""From 12 characters on, hex can be as short as decimal."""


def decimal(text: str, parsed: str, settings: FileSettings) -> tuple[str, str]:
    """SQL that reads the text, and SQL for `parsed`, its result, being wrong."""
    text = _plain_number(text, settings)
    has_two_signs = f"case when {parsed} <= 0 then contains({text}, '+-') else false end"
    is_wrong = f"not isfinite({parsed}) or contains({text}, '_') or {has_two_signs}"
    return f"try_cast({text} as double)", is_wrong


def integer(text: str, parsed: str, settings: FileSettings) -> tuple[str, str]:
    """SQL that reads the text, and SQL for `parsed`, its result, being wrong.

    3.0 is 3, as pandas writes it. But 25.000 may be 25 or 25000, unless a setting says which.
    """
    text = _plain_number(text, settings)
    is_whole = f"regexp_full_match({text}, '{_WHOLE}|{_ROUND_NUMBER}')"
    if not settings.thousands_separator:
        is_whole += f" and not regexp_full_match({text}, '{_MAYBE_THOUSANDS}')"
    # The cheapest proof comes first. Text with no more characters than its number has digits
    # holds only digits, or an exponent that adds at least two zeros.
    is_digits = f"{parsed} >= {_LEAST_BY_LENGTH}[strlen({text})] and {parsed} % 100 <> 0"
    is_wrong = f"""case when {is_digits} then false when {parsed}::varchar = {text} then false
        else not ({is_whole}) end"""
    return f"try_cast({text} as bigint)", is_wrong


def json_integer(text: str) -> str:
    """JSON has one kind of number, so 1e3 is an integer too."""
    number, is_wrong = decimal(text, f"try_cast({text} as double)", FileSettings())
    return f"case when {number} % 1 = 0 and not ({is_wrong}) then try_cast({text} as bigint) end"


def count_of_ticks(text: str) -> str:
    return f"case when regexp_full_match({text}, '{_WHOLE}') then try_cast({text} as bigint) end"


def time_of_day(text: str) -> str:
    return f"""case when regexp_full_match(trim({text}), '{CLOCK}({OFFSET})?')
        then try_cast(trim({text}) as time) end"""


def formatted_time(text: str, pattern: str) -> str:
    """DuckDB takes `epoch` and `infinity` to fit any pattern."""
    return f"""case when {text} glob '*[0-9]*'
        then try_strptime({text}, {literal(pattern)})::timestamp end"""


def lacks_century(text: str, parsed: str) -> str:
    """`%Y` reads the 24 of 01/02/24 as the year 24."""
    is_spelt = f"contains({text}, lpad(year({parsed})::varchar, 4, '0'))"
    return f"({parsed} < timestamp '1000-01-01' and not {is_spelt})"


def _plain_number(text: str, settings: FileSettings) -> str:
    """NULL where a separator groups no thousands: 1.50 is not 150."""
    point = settings.decimal_separator
    if separator := settings.thousands_separator:
        marks = _SPACES if separator in _SPACES else separator
        escaped = re.escape(marks) if marks.isascii() else marks
        mark = f"[{escaped}]"
        # In India, all groups but the last have two digits.
        grouped = rf"[1-9]\d{{0,2}}({mark}\d{{3}})+|[1-9]\d?({mark}\d\d)+{mark}\d{{3}}"
        fraction = "" if point == separator else rf"([{point}]\d*)?"
        whole = literal(rf"\s*([^{escaped}]*|[-+]?({grouped}){fraction})\s*")
        bare = text
        for each in marks:
            bare = f"replace({bare}, {literal(each)}, '')"
        text = f"case when regexp_full_match({text}, {whole}) then {bare} end"
    return f"translate({text}, ',.', '.,')" if point == "," else text
