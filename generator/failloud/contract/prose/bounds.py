"""The least and the greatest value, and whether there must be one at all."""

from decimal import Decimal

from failloud.contract.prose.grammar import (
    PHRASE_END,
    PHRASE_START,
    is_qualified,
    pattern,
)
from failloud.rules import Rule
from failloud.rules.row.bounds import Bound, Max, Min
from failloud.rules.row.required import Required

_NUMBER = r"(zero|-?(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,30})(?:\.\d{1,30})?)"
_IS = r"(?:(?:must|should|will)(?: always)? be |(?:is |are )?always |is |are )"
_IS_NOT = (
    r"(?:(?:is |are )?never |(?:(?:must|should|will|can|may) (?:not|never)|cannot|can't) (?:be )?)"
)
_QUANTITY = r"(?:an? )?(?:(?:whole )?number|integer|decimal|score|rating|value|probability)"

_REQUIRED = pattern(
    rf"{PHRASE_START}(?:{_IS_NOT}(?:null|missing)|{_IS}(?:present|populated|non-?null)"
    rf"|not null(?:able)?|non-?null(?:able)?){PHRASE_END}"
    r"|^(?:this field is )?(?:required|mandatory)$"
)
_RANGE = pattern(
    rf"(?:{PHRASE_START}(?:{_IS}?(?:{_QUANTITY} )?(?:between|in the range)|(?:ranges?|ranging)"
    rf" (?:from|between)|range:|{_IS}from|{_QUANTITY} from)|\bon a scale (?:of|from)"
    rf"|\b(?:score|rating|probability) (?:between|from)) {_NUMBER} (?:and|to) {_NUMBER}"
    rf"(?:,? \(?(inclusive|exclusive)\)?)?{PHRASE_END}"
)
# What a comparison means: its kind, and whether it leaves the bound itself out.
_COMPARISONS = {
    **dict.fromkeys(
        ("at least", ">=", "≥", "greater than or equal to", "no less than", "min", "minimum"),
        ("min", False),
    ),
    **dict.fromkeys(
        ("at most", "<=", "≤", "less than or equal to", "no more than", "max", "maximum"),
        ("max", False),
    ),
    **dict.fromkeys(
        ("greater than", "more than", "above", ">", "exceed", "exceeds"), ("min", True)
    ),
    **dict.fromkeys(("less than", "below", "<"), ("max", True)),
}
_SIGNS = {"positive": ("min", True), "negative": ("max", True)}
_SIGNS |= dict.fromkeys(("non-negative", "nonnegative", "zero or more"), ("min", False))
_COMPARISON = pattern(
    rf"(?a){PHRASE_START}(?:({_IS_NOT})|({_IS}))?"
    rf"(?:({'|'.join(_COMPARISONS)})(?: value)?(?::| is| of)? ?{_NUMBER}"
    rf"|(?:an? )?({'|'.join(_SIGNS)})(?: (?:integer|number))?){PHRASE_END}"
)
_SPECIAL = pattern(
    rf"(?<![\w.]){_NUMBER} (?:means|indicates|if|when|for|is used|stands for|denotes|=)"
    rf"|\b(?:set|defaults?) to {_NUMBER}"
)
_NEGATIVES = pattern(r"\b(?:are|is|(?:can|may|will) be) negative|^negative (?:values|amounts|for)")
_ALTERNATIVE = pattern(r"\b(?:or(?! equal| more)|means?|indicates?|true|false|flag|boolean)\b")


def read_required(sentence: str) -> list[Rule]:
    is_required = _REQUIRED.search(sentence) and _is_absolute(sentence)
    return [Required()] if is_required else []


def read_bounds(sentence: str) -> list[Rule]:
    bounds: list[Rule] = []
    if span := _RANGE.search(sentence):
        is_exclusive = (span[3] or "").lower() == "exclusive"
        low, high = sorted((_number(span[1]), _number(span[2])))
        bounds += [Min(low, is_exclusive), Max(high, is_exclusive)]
    for match in _COMPARISON.finditer(sentence):
        negated, verb, comparison, number, sign = match.groups()
        if sign and not (negated or verb or sign.lower().startswith("non")):
            continue  # A lone "positive" may be a sentiment or a test result.
        side, is_exclusive = _SIGNS[sign.lower()] if sign else _COMPARISONS[comparison.lower()]
        kind = Min if (side == "min") != bool(negated) else Max
        bounds.append(kind(_number(number or "0"), is_exclusive != bool(negated)))
    return bounds if bounds and _is_absolute(sentence) else []


def has_exception(bounds: list[Bound], sentence: str) -> bool:
    """Another sentence gives a meaning to a value that the bounds rule out."""
    named = [_number(match[1] or match[2]) for match in _SPECIAL.finditer(sentence)]
    if _NEGATIVES.search(sentence):
        named.append(-1)
    return any(not bound.test()(value, None) for bound in bounds for value in named)


def _is_absolute(sentence: str) -> bool:
    return not is_qualified(sentence) and not _ALTERNATIVE.search(sentence)


def _number(text: str) -> int | Decimal:
    digits = "0" if text.isalpha() else text.replace(",", "")
    return Decimal(digits) if "." in digits else int(digits)
