"""An arm that can never match: the declared set lacks its value, or an earlier arm has it."""

from collections import defaultdict
from collections.abc import Iterator

from failloud.audit import vocabulary
from failloud.audit.hit import Hit, finding_at
from failloud.audit.shapes import is_partial_on_purpose
from failloud.audit.site import Site
from failloud.core.words import closest, quoted
from failloud.rules import Value
from failloud.sql.condition import Test
from failloud.sql.lookup import Values
from failloud.sql.mapping import Arm, Mapping
from failloud.sql.operand import Operand

RULE = "unknown-value"

_MAX_GUESSES = 20  # each one reads every known value


def check(site: Site) -> Iterator[Hit]:
    mapping = site.mapping
    if not mapping.subject or not any(map(_names_categories, mapping.tests_of(mapping.subject))):
        return
    # Flags and pivots are most of a project's mappings, and tracing them all would parse it whole.
    name = mapping.subject.column.name if mapping.subject.column else ""
    if is_partial_on_purpose(mapping) and not (
        name and site.domains.declarations.may_declare(name)
    ):
        return
    if not site.domain.values or site.domain.is_pinned_only:
        return
    known = (*site.domain.values, *site.domain.unfiltered)
    seen: dict[object, Values | None] = {}
    shadowed, guesses = _shadowed(mapping, known), 0
    for number, (arm, span) in enumerate(zip(mapping.arms, mapping.arm_spans, strict=True)):
        if values := _unknown(mapping, arm, known, seen):
            message = f"{mapping.subject} never holds {quoted(values, 'or')}"
            guesses += 1
            likely = guesses <= _MAX_GUESSES and closest(str(values[0]), map(str, known))
            help = f"did you mean '{likely}'?" if likely else "remove it, or declare the value"
        elif values := shadowed.get(number, []):
            message = f"an earlier arm takes {quoted(values)}, so this one never matches"
            help = "remove one of the two"
        else:
            continue
        finding = finding_at(
            RULE,
            span,
            message,
            help,
            identity=f"{site.identity} {values}",
            notes=site.provenance,
            details={"values": values, "subject": str(mapping.subject)},
            related=site.declared_at,
        )
        yield Hit(finding, mapping.span, site)


def _names_categories(test: Test) -> bool:
    values = test.values if test.asks == "equals" else []
    return any(not isinstance(v, bool) and not vocabulary.is_blank(v) for v in values)


def _unknown(
    mapping: Mapping, arm: Arm, known: tuple[Value, ...], seen: dict[object, Values | None]
) -> list[Value]:
    """`seen` keeps the known values as each spelling of the subject gives them."""
    unknown: list[Value] = []
    for test in arm.condition.tests():
        if test.asks == "equals" and test.subject == mapping.subject:
            if test.subject.spelling not in seen:
                seen[test.subject.spelling] = _through(test.subject, known)
            if held := seen[test.subject.spelling]:
                unknown += (v for v in test.values if v not in held and not vocabulary.is_blank(v))
    return unknown


def _through(subject: Operand, known: tuple[Value, ...]) -> Values | None:
    try:
        return Values(v for v in map(subject.applied_to, (*known, None)) if v is not None)
    except ValueError:
        return None


def _shadowed(mapping: Mapping, known: tuple[Value, ...]) -> dict[int, list[Value]]:
    """The values of each arm that lists them, if earlier arms take them all."""
    wanted: dict[int, list[Value]] = defaultdict(list)
    reached = set()
    for value in (*known, None):
        is_taken = False
        for number, answer in mapping.answers(value).items():
            if not is_taken:
                reached.add(number)
            elif value is not None:
                wanted[number].append(value)
            is_taken = is_taken or bool(answer)
    return {n: v for n, v in wanted.items() if n not in reached and _is_list(mapping.arms[n])}


def _is_list(arm: Arm) -> bool:
    tests = list(arm.condition.tests())
    return bool(tests) and all(test.asks == "equals" and not test.negated for test in tests)
