"""`quality` checks, which ODCS and the Data Contract Specification write alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import ceil, floor
from typing import Any

from failloud.contract.formats import keywords
from failloud.contract.formats.clauses import (
    Clauses,
    Unusable,
    attempt,
    keyed,
    stated,
    unenforced,
    word,
)
from failloud.contract.formats.tables import Table
from failloud.document import Node
from failloud.rules import Clause, Enforcement, Field, FieldPath, Rule
from failloud.rules.row.required import Required
from failloud.rules.table.measured import read_limit
from failloud.rules.table.row_count import RowCount
from failloud.rules.table.sql import Sql
from failloud.rules.table.unique_key import UniqueKey

_OPERATORS = {
    "mustBe": "equal_to",
    "mustNotBe": "not_equal_to",
    "mustBeGreaterThan": "above",
    "mustBeGreaterOrEqualTo": "at_least",
    "mustBeGreaterThanOrEqualTo": "at_least",
    "mustBeLessThan": "below",
    "mustBeLessOrEqualTo": "at_most",
    "mustBeLessThanOrEqualTo": "at_most",
    "mustBeBetween": "between",
    "mustNotBeBetween": "not_between",
}
_MILD = ("info", "warn", "warning", "low", "minor")
_PLACEHOLDER = re.compile(r"\$?\{([A-Za-z_]\w*)(?::-[^{}]*)?\}")
_PLACEHOLDERS = {
    **dict.fromkeys(("object", "model", "table"), "{object}"),
    **dict.fromkeys(("property", "field", "column"), "{property}"),
}
_READS = re.compile(r"""\b(?:from|join)\s+["`]?(\w++)(?!["`]?\.)""", re.IGNORECASE)
_IS_QUERY = re.compile(r"(?:[\s(]|--.*\n|/\*(?s:.*?)\*/)*+(?:select|with)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Subject:
    table: Table
    tables: Sequence[Table]
    field: Field | None

    @property
    def columns(self) -> tuple[FieldPath, ...]:
        return (self.field.name,) if self.field else ()

    def require_field(self) -> Field:
        if not self.field:
            raise Unusable("this metric belongs under a field")
        return self.field


def read_quality(
    owner: Node, table: Table, tables: Sequence[Table], field: Field | None = None
) -> Clauses:
    for item in owner.get_items("quality"):
        check = keyed(item, f"{item.key}.{word(item, 'id', 'metric', 'rule', 'type') or 'text'}")
        is_text = word(check, "type") in ("text", "") and not word(check, "metric", "rule", "query")
        if is_text and field and (text := check.get("description")):
            clauses = list(keywords.description(text, field))
        else:
            clauses = attempt(check, _check, _Subject(table, tables, field))
        is_mild = word(check, "severity").lower() in _MILD
        for each in clauses:
            if is_mild and isinstance(each, Rule):
                each = each.enforced(severity="warn")
            yield each


def _check(check: Node, subject: _Subject) -> Clauses:
    kind, metric = word(check, "type"), word(check, "metric", "rule")
    if kind == "sql" or (not kind and check.get("query")):
        return _sql(check, subject)
    if kind not in ("library", "text", ""):
        raise Unusable(f"it is written for another engine ({word(check, 'engine') or kind})")
    if not metric:
        raise Unusable("it is a check in words, on no one field")
    if metric not in _METRICS:
        raise Unusable(f"failloud has no test for the metric `{metric}`")
    return _METRICS[metric](check, subject)


def _sql(check: Node, subject: _Subject) -> Clauses:
    def standard(placeholder: re.Match[str]) -> str:
        known = _PLACEHOLDERS.get(placeholder[1])
        if not known or (known == "{property}" and not subject.field):
            raise Unusable(f"nothing fills `{placeholder[0]}` in its query")
        return known

    query = _PLACEHOLDER.sub(standard, check.require("query").text()).strip().rstrip("; \n")
    if not _IS_QUERY.match(query) or ";" in re.sub(r"'[^']*'|--.*", "", query):
        raise Unusable("its query is not one SELECT")
    read = {name.lower(): name for name in _READS.findall(query)}
    own = [read.pop(name.lower()) for name in subject.table.names if name.lower() in read]
    others = [name for table in subject.tables for name in table.names if name.lower() in read]
    if others or len(own) > 1:
        other = (others or own)[0]
        raise Unusable(f"its query also reads `{other}`, which dbt may build elsewhere")
    table = own[0] if own else None
    yield Sql(_limits(check), query, table, fields=subject.columns, clause=Clause.of(check))


def _row_count(check: Node, subject: _Subject) -> Clauses:
    if _is_percent(check):
        raise Unusable("a row count cannot be a percentage")
    yield RowCount(_limits(check), clause=Clause.of(check))


def _null_values(check: Node, subject: _Subject) -> Clauses:
    return _tolerating(check, [stated(Required(), check, subject.require_field())])


def _missing_values(check: Node, subject: _Subject) -> Clauses:
    field, listed = subject.require_field(), _argument(check, "missingValues")
    values = field.values(listed.items() if listed else ())
    if not values:
        yield from _null_values(check, subject)
        return
    if field.family not in ("string", "integer", "decimal", None):
        raise Unusable(f"failloud cannot look for these values in a {field.type}")
    if any(re.search(r"['\\{]", str(value)) for value in values):
        raise Unusable("one of its values is not spelt the same on every engine")
    literals = ", ".join(f"'{value}'" if isinstance(value, str) else str(value) for value in values)
    missing = f"{{property}} in ({literals})"
    if listed and any(item.value is None for item in listed.items()):
        missing += " or {property} is null"
    measure = f"count(case when {missing} then 1 end)"
    if _is_percent(check):
        measure = f"100.0 * {measure} / nullif(count(*), 0)"
    limits = _limits(check, {"equal_to": 0})
    yield stated(Sql(limits, f"select {measure} from {{object}}"), check, field)


def _invalid_values(check: Node, subject: _Subject) -> Clauses:
    field, rules = subject.require_field(), []
    for name, read in (("validValues", keywords.enum), ("pattern", keywords.pattern)):
        if not (node := _argument(check, name)):
            continue
        for each in attempt(node, read, field):
            if isinstance(each, Rule):
                rules.append(replace(each, clause=replace(each.clause, key=check.key)))
            else:
                yield each
    if not rules:
        raise Unusable("it has no `validValues` or `pattern` that can be used")
    yield from _tolerating(check, rules)


def _duplicate_values(check: Node, subject: _Subject) -> Clauses:
    listed = _argument(check, "properties") or _argument(check, "fields")
    columns = tuple(map(subject.table.column, listed.texts())) if listed else subject.columns
    if not columns:
        raise Unusable("it names no fields")
    tolerate, _ = _tolerance(check)
    if tolerate:
        raise Unusable("tools count duplicates differently, so only a limit of 0 is exact")
    yield UniqueKey(fields=columns, clause=Clause.of(check))


_METRICS = {
    "rowCount": _row_count,
    "missingValues": _missing_values,
    **dict.fromkeys(("nullValues", "nullCheck", "nullCount"), _null_values),
    **dict.fromkeys(("invalidValues", "validValues"), _invalid_values),
    **dict.fromkeys(("duplicateValues", "duplicateCount"), _duplicate_values),
}


def _argument(check: Node, name: str) -> Node | None:
    """ODCS 3.0 has no `arguments`, and puts them beside the rule."""
    return check.get("arguments", name) or check.get(name)


def _is_percent(check: Node) -> bool:
    unit = word(check, "unit").lower()
    if unit not in ("", "row", "rows", "percent", "%"):
        raise Unusable(f"its unit, `{unit}`, is neither rows nor percent")
    return unit in ("percent", "%")


def _limits(check: Node, default: dict[str, Any] | None = None) -> dict[str, Any]:
    limits = dict(_stated_limits(check)) or default
    if not limits:
        raise Unusable("it has no threshold, such as `mustBe`")
    return limits


def _stated_limits(check: Node) -> Iterator[tuple[str, Any]]:
    for key, name in _OPERATORS.items():
        if node := check.get(key):
            yield name, read_limit(name, node)


def _tolerating(check: Node, rules: list[Rule]) -> Clauses:
    tolerate, is_exact = _tolerance(check)
    yield from (replace(each, enforcement=Enforcement(tolerate=tolerate)) for each in rules)
    if not is_exact:
        boundary = check.require("mustBeLessThan")
        yield unenforced(boundary, f"more than {tolerate} of rows fails, but exactly that passes")
    if tolerate and len(rules) > 1:
        yield unenforced(check, "its values and its pattern each get the whole of the tolerance")


def _tolerance(check: Node) -> tuple[int | str | None, bool]:
    """How many bad rows a threshold allows, and whether `tolerate` says exactly that."""
    match list(_limits(check, {"equal_to": 0}).items()):
        case [("equal_to", 0)]:
            return None, True
        case [("at_most", most)] | [("between", (0, most))] if most >= 0:
            is_strict = False
        case [("below", most)] if most > 0:
            is_strict = True
        case _:
            raise Unusable("its threshold is not an upper limit on bad rows")
    if not _is_percent(check):
        rows = ceil(most) - 1 if is_strict else floor(most)
        return rows or None, True
    if most >= 100:
        raise Unusable("its threshold allows every row to be bad")
    share = f"{Decimal(most):f}%" if most else None
    return share, not is_strict
