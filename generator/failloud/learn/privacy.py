"""The shapes of personal values. The warehouse counts them, and itself withholds the values."""

from collections.abc import Sequence
from dataclasses import dataclass

from failloud.learn import names

_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|apt|suite"
_FIRST_NAMES = """
    adam ahmed aisha alan alex alexander ali alice amanda amir amy ana andrea andrew angela ann anna
    anne anthony antonio arjun barbara ben betty bob brian carl carlos carmen carol charles charlie
    chen chris christopher claire daniel dave david diana diego dmitri donald dorothy edward elena
    elizabeth emily emma eric erin eva eve fatima fred george greg hannah hans hassan heidi helen
    henry hiroshi ian igor ingrid isabella ivan jack jacob james jane jason jean jeff jennifer
    jessica jim joe john jose joseph joshua juan judy julia karen kate katherine kevin lars laura
    liam linda lisa luca lucas lucy luis marco margaret maria marie martin mary matthew melissa mia
    michael michelle miguel mike mohamed mohammed muhammad nancy natalia nicole noah olga oliver
    olivia omar oscar pablo patricia patrick paul pedro peter pierre priya rachel rahul raj rebecca
    richard robert ryan sam samuel sandra sara sarah scott sean sergei sofia sophia sophie stephen
    steve steven susan thomas tim tom victor wei william yuki zoe
""".split()
_PLAIN_WORDS = """
    active ads and annual app approved bad bank basic bronze business canceled cancelled card cash
    central closed com complete completed created credit customer daily debit deleted delivered
    desktop direct domestic done draft east economy email enterprise express external extra failed
    fair false first for free friday full gold good high hold home in inactive internal
    international large low medium mobile monday monthly net new no normal north not of off office
    offline old on online open order org organic out page paid part pay payment pending placed
    platinum plus poor premium private pro product progress public received referral refunded
    regular rejected retail returned review sales saturday search second sent service shipped silver
    small social south standard started stopped store sunday support tablet third thursday time
    transfer trial true tuesday united unpaid up updated user very voucher waiting wallet web
    wednesday weekly wholesale yearly yes
""".split()
_NO_NAME = rf"(.*[ ._/-])?({'|'.join(_PLAIN_WORDS)})([ ._/-].*)?"
_TITLE = r"[^ a-z0-9][^ A-Z0-9][^ 0-9_]*"
_WORD = r"[^ a-z0-9][^ 0-9_]*"


@dataclass(frozen=True)
class Shape:
    pattern: str
    personal_above: float
    """The share of a column's values beyond which it holds personal data."""
    has_case: bool = False
    unless: str = ""
    """A pattern, in lower case, of values that do not count."""


_TWO_WORDS = Shape(r"[^ 0-9_./-]+[ .][^ 0-9_./]{2,}", 0.9, unless=_NO_NAME)
_FULL_NAME = Shape(rf"{_TITLE}( [a-z]{{2,3}})?( {_WORD}){{1,3}}", 0.5, True, _NO_NAME)
_CAPITALISED = Shape(rf"{_TITLE}( .*)?|{_WORD}( {_WORD})+", 1, True, _NO_NAME)
SHAPES = (
    Shape(r".*\S@\w.*", 0),
    # Phones, and social security and card numbers. A date has too few digits.
    Shape(r"([ ()./+-]*[0-9]){9,}|[+(]([ ()./+-]*[0-9]){7,}|[0-9]{3}[ -][0-9]{4}", 0.02),
    Shape(r"[0-9a-f-]{32,}|[a-z_-]*[0-9]{5,}[a-z]*|[0-9]+([.][0-9]+){3}", 0.02),
    Shape(
        rf"[0-9].* ({_STREETS})([., ].*)?|.*(stra(ss|ß)e|str[.]|weg|gasse) [0-9].*"
        r"|[0-9]+,? rue .*|(calle|via|rua) .*[0-9].*"
        r"|[a-z]{1,2}[0-9][a-z0-9]? [0-9][a-z]{2}",
        0.02,
    ),
    Shape(rf"({'|'.join(_FIRST_NAMES)})([ ._].*)?", 0.15),
    _TWO_WORDS,
    _FULL_NAME,
    _CAPITALISED,
)
PHONE_AS_INTEGER = Shape("1?[2-9][0-9]{9}|[2-9][0-9]{10,11}", 0.95)
"""Seconds and milliseconds since 1970 do not have it."""


def looks_personal(name: str, shares: Sequence[float]) -> bool:
    """`shares` has, for each shape, the share of the column's values that have it."""
    # As Costa Rica is no name in a `country`.
    excused = (_TWO_WORDS, _FULL_NAME) if names.is_impersonal(name) else ()
    return any(
        share > shape.personal_above and shape not in excused
        for shape, share in zip(SHAPES, shares, strict=True)
    )


def most_shares(name: str, is_named_downstream: bool) -> list[float]:
    """Beyond any of these, no value is fetched. Any capitalised word may be someone's name."""
    limits = {shape: shape.personal_above for shape in SHAPES}
    if names.is_impersonal(name):
        limits |= {_TWO_WORDS: 1, _FULL_NAME: 1}
    elif not (is_named_downstream or names.is_category(name)):
        limits |= {_FULL_NAME: 0, _CAPITALISED: 0.25}
    return list(limits.values())
