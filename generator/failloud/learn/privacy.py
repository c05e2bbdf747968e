"""The shapes of personal values. The warehouse counts them, and itself withholds the values."""

from collections.abc import Sequence
from dataclasses import dataclass

from failloud.learn import names

_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|apt|suite"
_FIRST_NAMES = """
    adam ahmed alan alex alice amy ana andrew ann anna anne ben bob carl carlos carol charlie chen
    chris daniel dave david elena emily emma eva eve fatima george hans ivan jack james jane jean
    joe john jose juan julia karen kate laura lisa luis maria mary michael mike mohammed olga olivia
    omar paul peter priya raj robert sam sara sarah sofia susan thomas tom wei william yuki
""".split()
_TITLE = r"[^ a-z0-9][^ A-Z0-9][^ 0-9_]*"
_WORD = r"[^ a-z0-9][^ 0-9_]*"


@dataclass(frozen=True)
class Shape:
    pattern: str
    personal_above: float
    """The share of a column's values beyond which it holds personal data."""
    has_case: bool = False


SHAPES = (
    Shape(r".*\S@\S+[.]\w.*", 0),
    # Phones, and social security and card numbers. A date has too few digits.
    Shape(r"([ ()./+-]*[0-9]){9,}|[+(]([ ()./+-]*[0-9]){7,}|[0-9]{3}[ -][0-9]{4}", 0.02),
    Shape(r"[0-9a-f-]{32,}|[a-z_-]*[0-9]{5,}[a-z]*|[0-9]+([.][0-9]+){3}", 0.02),
    Shape(
        rf"[0-9].* ({_STREETS})([., ].*)?|.*(stra(ss|ß)e|str[.]|weg|gasse) [0-9].*"
        r"|[0-9]+,? rue .*|(calle|via|rua) .*[0-9].*",
        0.02,
    ),
    Shape(rf"({'|'.join(_FIRST_NAMES)})([ ._].*)?", 0.15),
    Shape(rf"{_TITLE}( [a-z]{{2,3}})?( {_WORD}){{1,3}}", 0.5, has_case=True),
    Shape(rf"{_TITLE}( .*)?|{_WORD}( {_WORD})+", 1, has_case=True),
)
_FULL_NAME, _CAPITALISED = SHAPES[-2:]


def looks_personal(name: str, shares: Sequence[float]) -> bool:
    """`shares` has, for each shape, the share of the column's values that have it."""
    is_category = names.is_category(name)  # where United Kingdom and In Progress are no names
    return any(
        share > shape.personal_above and not (shape is _FULL_NAME and is_category)
        for shape, share in zip(SHAPES, shares, strict=False)
    )


def most_shares(name: str, is_named_downstream: bool) -> list[float]:
    """Beyond any of these, no value is fetched. Any capitalised word may be someone's name."""
    limits = {shape: shape.personal_above for shape in SHAPES}
    if names.is_category(name):
        limits[_FULL_NAME] = 1
    elif not is_named_downstream:
        limits[_CAPITALISED] = 0.5
    return list(limits.values())
