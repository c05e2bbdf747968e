"""What names and values suggest, where nothing is declared."""

import re

from failloud.rules import Value


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words.split())})(?![a-z])")


_SENTINEL = _any_word(
    """others? unknown unk invalid missing n/a na none null nil undefined unmapped unclassified
    uncategori[sz]ed unassigned unspecified unrecogni[sz]ed unexpected unidentified undetermined
    unmatched unhandled unsupported unattributed unallocated unavailable unlabell?ed indeterminate
    errors? review tbd tbc todo fixme misc miscellaneous else rest remaining blank empty investigate
    needs? to.be ^no ^not not.(?:set|applicable|available|mapped|found|specified|defined|known)
    catch.?all unsure check"""
)
_FLAG_VALUES = frozenset(
    "0 1 y n t f yes no true false pass fail passed failed include exclude included excluded "
    "on off ok valid invalid keep drop".split()
)
_BLANKS = frozenset(
    {"", "null", "none", "nan", "n/a", "na", "-", "(not set)", "undefined", "[]", "{}"}
)
_NOT_A_CATEGORY = re.compile(
    r"\d{4}-\d\d.*|[0-9a-f-]{16,}|(?=.*\d)[0-9a-z]{15,18}|[\d\W_]{6,}|[^@\s]+@[^@\s]+",
    re.IGNORECASE,
)
_CALENDAR_VALUE = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|q[1-4]|[ap]m"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?",
    re.IGNORECASE,
)
_CALENDAR = _any_word(
    "days? dow weeks? weekday months? quarters? years? hours? fy dayofweek extract"
)
BOOLEAN_NAME = _any_word("is has was can flag flg ind indicator enabled")
_IDENTIFIER = re.compile(r"(?<![a-z])(?:ids?|uuid|guid|key|sk|pk|hash|sha|email|username)$")
CATEGORY_NAME = _any_word(
    "type status state code cd level category kind class reason tier stage mode method source "
    "channel plan role priority severity group gender sex direction visibility result enum"
)
_ORDERING = _any_word("sort sorting order ordering rank ranking priority precedence seq sequence")
_NEGATION = re.compile(
    r"(?:^|\W|_)(?:non|not|no|without|outside|excl\w*)(?:\W|_)|^(?:un|in|dis|non)"
)


def is_sentinel(value: Value) -> bool:
    """'other', 'unknown', -1: it admits that the row was not understood."""
    if not isinstance(value, str):
        return value < 0 or (set(str(value)) == {"9"} and value > 9)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value).lower()
    words = re.sub(r"^[\W\d_]+", "", words)  # past a prefix for sorting, as in '4. Other'
    return not re.search(r"[^\W_]", value) or bool(_SENTINEL.search(words))


def is_flag_value(value: Value) -> bool:
    return str(value).strip().lower() in _FLAG_VALUES


def is_blank(value: Value) -> bool:
    return value == 0 or str(value).strip().lower() in _BLANKS


def are_calendar_values(words: str, values: list[Value]) -> bool:
    if all(str(value).isdigit() for value in values):
        return bool(_CALENDAR.search(words))
    return all(_CALENDAR_VALUE.fullmatch(str(value)) for value in values)


def are_identifiers(words: str, values: list[Value]) -> bool:
    is_lookup_key = CATEGORY_NAME.search(words) and all(len(str(value)) < 4 for value in values)
    is_named_so = _IDENTIFIER.search(words) and not is_lookup_key
    return bool(is_named_so) or all(_NOT_A_CATEGORY.fullmatch(str(value)) for value in values)


def is_ordering_name(name: str) -> bool:
    return bool(_ORDERING.search(name.removeprefix("order_")))


def is_complement(one: str, other: str) -> bool:
    """'Paid' and 'Unpaid', 'EU' and 'Non-EU': between them they cover every value to come."""
    if re.match(r"(?:non|not)[\W_]", other.lower()):
        return True
    for positive, negative in ((one.lower(), other.lower()), (other.lower(), one.lower())):
        rest = _letters(_NEGATION.sub("", negative, count=1))
        stem = _letters(positive.replace("with ", ""))
        if rest and stem and rest != _letters(negative) and (rest in stem or stem in rest):
            return True
    return False


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
