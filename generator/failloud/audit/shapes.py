"""Tells the ELSE that hides a new category from the many that are harmless."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

from failloud.audit import vocabulary
from failloud.audit.site import Site
from failloud.sql.condition import Test
from failloud.sql.mapping import UNSEEN, Arm, Mapping
from failloud.sql.operand import Operand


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
    by_result = _by_result(mapping, mapping.fallback)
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
    categorical = deciding.count(None)
    # Half of the arms are enough, except that one of two is not.
    enough = 2 if len(deciding) == 2 else len(deciding) / 2
    if deciding and categorical >= enough:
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
    results = {result for result in mapping.results if result.kind != "null"}
    return (
        mapping.usage.role != "value"
        or len(results) < 2
        or all(map(_is_flag, results))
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
    return by_values(test.subject, test.asks != "equals")


def _values_shape(mapping: Mapping, subject: Operand, is_pattern: bool) -> Shape | None:
    """What all the values that the subject is compared with suggest."""
    words = subject.words
    values = [value for test in mapping.tests_of(subject) for value in test.values]
    if is_pattern:
        is_format = all(not any(map(str.isalpha, str(v).replace("\\d", ""))) for v in values)
        return GUARD if is_format or all(map(vocabulary.is_blank, values)) else None
    are_numbers = all(not isinstance(value, str) or value.isdigit() for value in values)
    is_category = vocabulary.CATEGORY_NAME.search(words)
    is_coded = are_numbers and is_category and not subject.is_computed
    if all(isinstance(value, bool) for value in values):
        return BOOLEAN
    if all(map(vocabulary.is_blank, values)):
        return GUARD
    if all(map(vocabulary.is_flag_value, values)):
        return None if is_coded and not vocabulary.BOOLEAN_NAME.search(words) else BOOLEAN
    if vocabulary.are_calendar_values(words, values):
        return CALENDAR
    if vocabulary.are_identifiers(words, values):
        return IDENTIFIER
    return RANGE if are_numbers and not is_coded else None


def _by_result(mapping: Mapping, fallback: Operand) -> Shape:
    results = [result for result in mapping.results if result.kind != "null"]
    tested = {name for test in mapping.tests for name in test.subject.reads}
    numbers = {result.value for result in (*results, fallback) if result.kind == "number"}
    if fallback.kind in ("error", "mapping"):
        return LOUD if fallback.kind == "error" else NESTED
    if mapping.usage.role in ("sort", "filter"):
        return SORT_KEY if mapping.usage.role == "sort" else FILTER
    if not mapping.written_as and (mapping.catch_all or mapping.falls_through(UNSEEN) is False):
        return COMPLEMENT
    if _flips_sign(results, fallback):
        return SIGN_FLIP
    if fallback.kind == "boolean" or all(map(_is_flag, (*results, fallback))):
        return INDICATOR if mapping.usage.role == "aggregated" else FLAG
    if fallback.value is None and not fallback.is_quoted:
        if fallback.reads & tested or fallback == mapping.subject:
            return PASSTHROUGH
        return CONVERSION if _converts(results, fallback) else GENERAL
    value = str(fallback) if fallback.value is None else fallback.value
    if fallback.kind == "number" and vocabulary.is_ordering_name(mapping.usage.alias):
        return SORT_KEY
    if value in (0, ""):
        return (
            SENTINEL if value == 0 and len(numbers) > 2 and not _are_ranks(numbers) else INDICATOR
        )
    distinct = {result.value for result in results}
    if len(distinct) == 1 and vocabulary.is_complement(str(*distinct), str(value)):
        return COMPLEMENT
    if vocabulary.is_sentinel(value):
        return INDICATOR if distinct == {None} and len(results) == 1 else SENTINEL
    return FLAG if isinstance(value, str) and vocabulary.is_flag_value(value) else MAPPING


def _is_flag(result: Operand) -> bool:
    return result.value is not None and vocabulary.is_flag_value(result.value)


def _are_ranks(numbers: Set[object]) -> bool:
    return numbers == set(range(len(numbers)))


def _flips_sign(results: list[Operand], fallback: Operand) -> bool:
    if fallback.kind == "number":
        return fallback.value in (1, -1) and {r.value for r in results} - {fallback.value} == {
            -1 if fallback.value == 1 else 1
        }
    return any(r.negation_of == fallback or r == fallback.negation_of for r in results)


def _converts(results: list[Operand], fallback: Operand) -> bool:
    """Each arm scales the same measure by a factor of its own, as units and currencies do."""
    scaled = {result for result in results if result.is_scaled and result.reads == fallback.reads}
    needed = 1 if fallback.is_scaled else 2
    return len(scaled) >= needed and all(result.reads == fallback.reads for result in results)


def _stands_for_a_declared_value(site: Site) -> bool:
    """Every declared value but one has an arm, so the ELSE was written for that one."""
    return bool(site.domain.declarations) and len(site.taken) == 1
