"""The words around a list that keep it from being all the values of its field."""

from collections.abc import Sequence

from failloud.contract.prose.grammar import CONDITION, HEDGE, pattern
from failloud.contract.prose.items import NULLS, QUOTED, unquoted

# Brackets, quotes and codes are read in any language, so its "for example" must be too.
_FOREIGN_HEDGE = pattern(
    r"\b(?:z\. ?b\b|bspw|usw|\w{0,3}ex[ea]mp(?:le|lo|el)|ej\b|ejemplo|es\.|esempio|ecc\b|beispiel"
    r"|bijv|enz\b|np\.|itp\b|t\.ex|f\.eks|esim\b|entre o?[au]{1,2}tr|например)|例|など|等"
)
_AFTERTHOUGHT = pattern(
    r"\W{0,3}(?:etc\b|and so on|for example|for instance|e\.g\.?\W*$)|.{0,2}(?:\.\.|…)"
)
_NEGATION = pattern(r"(?:\b(?:not|never|no|neither|cannot|other than|excluding)|n't)\b[\w ]{0,20}$")
_ELSEWHERE = pattern(
    r"\b(?:by|from|in|with|on|than|least|means|that (?:is|are|has|have)) $|\bin \($"
)
_COMPOSITE = pattern(
    r"\b(?:arrays?|json|list of|comma.(?:separated|delimited)|concatenat\w{1,4}|combination"
    r"|composite|surrogate|hash(?:ed)?|one or more|(?:count|number|sum|total) of(?<!a count of)"
    r"|formatted|format(?! of\b| \())\b"
)
_OPEN_ENDED = pattern(
    r"\b(?:(?:others?|more|additional|further|new|custom)(?: \w{1,20})? (?:may|might|can|could|will"
    r"|to be|tbd|are possible|exist|are allowed|are added)"
    r"|not (?:an? )?(?:exhaustive|complete list)"
    r"|non-?exhaustive|(?:can|may|could|might) also (?:be|contain|take|hold)"
    r"(?! null| empty \(null)|also possible|other possible|there are (?:also )?other"
    r"|free.?(?:text|form)|(?:(?:and|or|among|plus) others|(?:and|plus) more)(?=[.)]|$)"
    r"|case.insensitive|is a series of|combinations include"
    r"|any ?(?:other|thing else)(?: \w{1,20})? (?:is|are) (?:allowed|accepted|kept|passed))"
)
_LONE_VALUE = pattern(
    rf"^(?:defaults to (?=['\"`\d]))?({QUOTED}|-?\d{{1,6}})(?: (?:for|if|when|otherwise)\b|\.?$)"
)


def is_hedged(before: str, after: str = "") -> bool:
    return bool(HEDGE.search(before) or _FOREIGN_HEDGE.search(before) or _AFTERTHOUGHT.match(after))


def is_of_something_else(before: str) -> bool:
    """What follows is ruled out, or is not the field's whole value."""
    near = before[-40:]
    return bool(_ELSEWHERE.search(near) or _NEGATION.search(near) or is_composite(before))


def is_composite(subject: str) -> bool:
    return bool(_COMPOSITE.search(subject))


def is_conditional(before: str) -> bool:
    """A condition that ends in a comma or runs into the list governs it; a definition does not."""
    condition = CONDITION.search(before)
    if not condition:
        return False
    text = before.lower().rstrip().removesuffix(" either")
    is_set_off = text.endswith((":", "(", ",", "-", "\u2013", "\u2014"))
    return not is_set_off or (condition.start() == 0 and condition[0].lower() != "whether")


def is_scale(values: Sequence[str], is_quantity: bool) -> bool:
    """`1 = worst, 10 = best` names the two ends alone."""
    if not values or not all(value.isdecimal() and len(value) < 9 for value in values):
        return False
    numbers = [int(value) for value in values]
    has_gaps = max(numbers) - min(numbers) >= len(numbers)
    return has_gaps and (is_quantity or len(numbers) == 2)


def is_open_ended(sentence: str) -> bool:
    return bool(_OPEN_ENDED.search(sentence))


def lone_values(sentences: Sequence[str]) -> set[str]:
    """The values that have a sentence to themselves, as in `-1 if it is unknown.`"""
    found = (unquoted(lone[1]) for lone in map(_LONE_VALUE.match, sentences) if lone)
    return {value.lower() for value in found} - NULLS
