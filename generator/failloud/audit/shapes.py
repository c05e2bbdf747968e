"""Tells the ELSE that hides a new category from the many that are harmless."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

from failloud.audit import vocabulary
from failloud.audit.site import Site
from failloud.rules import Value
from failloud.sql.condition import Test
from failloud.sql.mapping import UNSEEN, Arm, Mapping
from failloud.sql.operand import Operand

_OPAQUE = re.compile(
    r"\d{4}-\d\d.*|[0-9a-f-]{16,}|(?=.*\d)[0-9a-z]{15,18}|\S+(?:@|://)\S+", re.IGNORECASE
)
# Names decide only what structure cannot: what a number stands for.
_CODE_NAME = re.compile(r"(?:typ[eo]?|tipo|status|state|code|cd|kind|category)(?:_?id)?$")
_FLAG_NAME = re.compile(r"^(?:is|has)_|(?<![a-z])(?:flag|flg|fl|ind|indicator)(?![a-z])")
_KEY_NAME = re.compile(r"^id_|(?<![a-z])(?:ids?|uuid|guid|key|sk|pk|hash|sha|email|username)$")
_RANK_NAME = re.compile(r"sort|rank|prior|preced|seq|ordering|ord(?:er|en|em|re|ine)$")


@dataclass(frozen=True)
class Shape:
    name: str
    verdict: Literal["silent", "sentinel", "benign"]
    reason: str


LOUD = Shape("loud", "benign", "the ELSE raises an error")
NESTED = Shape("nested", "benign", "the ELSE is another mapping, which is judged itself")
GUARD = Shape("guard", "benign", "the arms guard against NULL, blank or zero")
RANGE = Shape("range", "benign", "the arms test ranges or compare columns")
BOOLEAN = Shape("boolean", "benign", "the arms test booleans, which gain no values")
CALENDAR = Shape("calendar", "benign", "the arms test the calendar, which gains no values")
IDENTIFIER = Shape("identifier", "benign", "the arms pick out identifiers, not categories")
CLOSED = Shape("closed", "benign", "literals or a filter fix the values that can arrive")
FLAG = Shape("flag", "benign", "the result is a flag")
INDICATOR = Shape("indicator", "benign", "it counts, pivots or gates a measure")
SORT_KEY = Shape("sort-key", "benign", "the result only orders rows")
FILTER = Shape("filter", "benign", "the result only filters or joins rows")
PASSTHROUGH = Shape("passthrough", "benign", "the ELSE passes the input through")
GENERAL = Shape("general", "benign", "the ELSE is the general column or formula")
COMPLEMENT = Shape("complement", "benign", "the ELSE and the arms are each other's opposite")
SENTINEL = Shape("sentinel", "sentinel", "the ELSE admits that the value is unknown")
MAPPING = Shape("mapping", "silent", "a new value would get a real answer")
SIGN_FLIP = Shape("sign-flip", "silent", "a new value would get a sign")
CONVERSION = Shape("conversion", "silent", "a new value would get the formula of a known one")


def shape_of(site: Site) -> Shape:
    """Cheap questions come first: only a likely finding is worth tracing through other models."""
    mapping = site.mapping
    assert mapping.fallback
    if not mapping.subject and mapping.fallback.kind != "error":
        return not_categorical(site) or RANGE
    by_result = _by_result(mapping, mapping.fallback, site.sentinels)
    if by_result.verdict == "benign" and by_result not in (INDICATOR, GENERAL):
        return by_result
    if by_result.verdict == "benign" and len(set(mapping.results)) < 2:
        return by_result
    if by_input := not_categorical(site):
        return by_input
    domain = site.domain
    # Where another model closes the set, an ELSE that mixes several values will take its next too.
    if not domain.is_open and (not domain.made_in or len(site.taken) < 2):
        return CLOSED
    if by_result.verdict == "benign":
        return MAPPING if _stands_for_a_declared_value(site) else by_result
    return by_result


def not_categorical(site: Site) -> Shape | None:
    """Why the arms are no test of a column that can gain values, if they are not."""
    mapping = site.mapping
    by_values = cache(partial(_values_shape, mapping))
    kinds = [_arm_shape(arm, by_values) for arm in mapping.arms]
    deciding = [kind for kind in kinds if kind is not GUARD]
    if deciding and 2 * deciding.count(None) >= len(deciding):
        return None
    about_subject = [test for test in mapping.tests if test.subject == mapping.subject]
    if len(about_subject) == len(mapping.tests) and deciding and site.domain.declarations:
        is_boolean = all(isinstance(value, bool) for value in site.domain.values or ())
        return BOOLEAN if is_boolean else None
    return next(filter(None, deciding), GUARD)


def would_be_silent(mapping: Mapping) -> bool:
    """Its ELSE would be reported, if its arms tested a category."""
    return bool(mapping.fallback and _by_result(mapping, mapping.fallback).verdict == "silent")


def leaks_null(mapping: Mapping) -> bool:
    """A value that no arm names becomes NULL, and nothing suggests that this is meant."""
    return not (mapping.fallback or mapping.usage.is_defaulted or is_partial_on_purpose(mapping))


def is_partial_on_purpose(mapping: Mapping) -> bool:
    """A flag, filter or pivot names only the values that it cares for."""
    results = _answers(mapping)
    return (
        mapping.usage.role != "value"
        or len(set(results)) < 2
        or _are_flags(results)
        or not all(mapping.names_subject(arm) for arm in mapping.arms)
        or _names_one_value(mapping)
    )


def _names_one_value(mapping: Mapping) -> bool:
    """The subject only gates the arms, and other columns choose among them."""
    tests = mapping.tests_of(mapping.subject) if mapping.subject else []
    return len({operand for test in tests for operand in test.against}) < 2


def _arm_shape(arm: Arm, by_values: Callable[[Operand, bool], Shape | None]) -> Shape | None:
    shapes = [_test_shape(test, by_values) for test in arm.condition.tests()]
    if None in shapes and not (RANGE in shapes and arm.condition.needs_all):
        return None
    return next((shape for shape in shapes if shape and shape is not GUARD), GUARD)


def _test_shape(test: Test, by_values: Callable[[Operand, bool], Shape | None]) -> Shape | None:
    if test.asks in ("null", "truth", "range", "comparison"):
        return {"null": GUARD, "truth": BOOLEAN}.get(test.asks, RANGE)
    if any(operand.kind == "jinja" for operand in test.against):
        return None if all(operand.is_quoted for operand in test.against) else RANGE
    if any(operand.is_bytes for operand in test.against):
        return None
    return by_values(test.subject, test.asks != "equals")


def _values_shape(mapping: Mapping, subject: Operand, is_pattern: bool) -> Shape | None:
    """What all the values that the subject is compared with suggest."""
    values = [value for test in mapping.tests_of(subject) for value in test.values]
    if is_pattern:
        is_format = not any(re.search(r"(?<!\\)[^\W\d_]|^\d+%$", str(value)) for value in values)
        return GUARD if is_format or all(map(vocabulary.is_blank, values)) else None
    if all(map(vocabulary.is_day_or_month, values)):
        return CALENDAR if values else GUARD
    if all(re.fullmatch(r"-?\d+", str(value)) for value in values):
        return _numbers_shape(mapping, subject, values)
    if all(map(vocabulary.is_blank, values)):
        return GUARD
    if vocabulary.are_yes_or_no(values):
        return BOOLEAN
    if all(_OPAQUE.fullmatch(str(value)) for value in values):
        return IDENTIFIER
    return None if any(isinstance(value, str) for value in values) else RANGE


def _numbers_shape(mapping: Mapping, subject: Operand, values: list[Value]) -> Shape | None:
    """Whole numbers are codes, unless they measure, say yes or no, or pick out a row."""
    name, numbers = subject.words, {str(value) for value in values}
    is_quoted = all(isinstance(value, str) for value in values)
    is_code = bool(_CODE_NAME.search(name))
    if vocabulary.names_date_part(name) and not is_code:
        return CALENDAR
    if numbers == {"0"} or subject.is_computed:
        return GUARD if numbers == {"0"} else RANGE
    if numbers <= {"0", "1"}:
        is_flag = _FLAG_NAME.search(name) or not (is_quoted or len(numbers) == 2)
        return BOOLEAN if is_flag else None
    is_lookup = (is_code or is_quoted or len(mapping.arms) > 1) and max(map(len, numbers)) < 4
    return IDENTIFIER if _KEY_NAME.search(name) and not is_lookup else None


def may_be_quantity(mapping: Mapping) -> bool:
    """Its arms name bare numbers or bytes, and nothing says that those are codes."""
    assert mapping.subject
    tests = mapping.tests_of(mapping.subject)
    has_text = any(isinstance(value, str) for test in tests for value in test.values)
    return not (has_text or _CODE_NAME.search(mapping.subject.words))


def _by_result(mapping: Mapping, fallback: Operand, sentinels: tuple[str, ...] = ()) -> Shape:
    results = _answers(mapping)
    if fallback.kind in ("error", "mapping"):
        return LOUD if fallback.kind == "error" else NESTED
    if mapping.usage.role in ("sort", "filter"):
        return SORT_KEY if mapping.usage.role == "sort" else FILTER
    if not mapping.written_as and (mapping.catch_all or mapping.falls_through(UNSEEN) is False):
        return COMPLEMENT
    if fallback.value != 0 and any(result.product.negates(fallback.product) for result in results):
        return SIGN_FLIP
    if fallback.kind == "boolean" or _are_flags([*results, fallback]):
        return INDICATOR if mapping.usage.role == "aggregated" else FLAG
    if fallback.value is None and not fallback.is_quoted:
        if _converts(results, fallback):
            return CONVERSION
        tested = {name for test in mapping.tests for name in test.subject.reads}
        return PASSTHROUGH if fallback.reads & tested or fallback == mapping.subject else GENERAL
    return _constant_shape(mapping, fallback, sentinels)


def _constant_shape(mapping: Mapping, fallback: Operand, sentinels: tuple[str, ...]) -> Shape:
    value = str(fallback) if fallback.value is None else fallback.value
    named = {result.value for result in _answers(mapping)}
    are_ranks = named - {0} <= set(range(1, len(named) + 2))
    if are_ranks and fallback.kind == "number" and _RANK_NAME.search(mapping.usage.alias):
        return SORT_KEY
    is_price_list = len(named - {None, 0}) > 1 and not are_ranks
    if value == "" or (value == 0 and not is_price_list):
        return INDICATOR
    is_split = len(named) == 1 and None not in named
    if is_split and vocabulary.is_complement(str(*named), str(value)):
        return COMPLEMENT
    if vocabulary.is_sentinel(value, sentinels):
        return INDICATOR if named == {None} and len(mapping.arms) == 1 else SENTINEL
    return MAPPING


def _answers(mapping: Mapping) -> list[Operand]:
    return [result for result in mapping.results if result.kind != "null"]


def _are_flags(results: list[Operand]) -> bool:
    values = [result.value for result in results if result.value is not None]
    return len(values) == len(results) and vocabulary.are_flags(values)


def _converts(results: list[Operand], fallback: Operand) -> bool:
    """The arms give the ELSE's measure at another rate, as for units and currencies."""
    products = {result.product for result in results if not result.is_literal} - {fallback.product}
    return bool(products) and all(product.rescales(fallback.product) for product in products)


def _stands_for_a_declared_value(site: Site) -> bool:
    """Every declared value but one has an arm, so the ELSE was written for that one."""
    return bool(site.domain.declarations) and len(site.taken) == 1
