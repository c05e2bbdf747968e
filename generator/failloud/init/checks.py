"""What a relation's dbt tests check, in the words of a contract."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from failloud.document import Node
from failloud.document.node import NUMBER
from failloud.init.enabled import is_off
from failloud.init.layout import Bare
from failloud.project import Relation, dbt_tests
from failloud.rules.types import family_of

_CALL = re.compile(r"""\s*(ref|source)\(\s*['"](\w+)['"]\s*(?:,\s*['"](\w+)['"]\s*)?\)\s*""")
_THRESHOLD = re.compile(r"\s*(?:>|!=(?=\s*0\s*$))\s*(\d{1,18})\s*")


class Untranslatable(Exception):
    """No rule of a contract says what the test says."""


@dataclass(frozen=True)
class DraftKey:
    key: str
    """The contract's key for it, such as `required`."""
    value: object = True
    type: str | None = None
    """The type that its values imply."""
    target: Relation | None = None


class ExistingTest(dbt_tests.DbtTest):
    def text(self, key: str) -> str | None:
        node = self.get(key)
        return _literal(node) if node else None

    def flag(self, key: str, default: bool) -> bool:
        text = self.text(key)
        return text.lower() in ("true", "yes") if text else default


def tests_of(entry: Node) -> Iterator[ExistingTest]:
    """The enabled tests that the user wrote."""
    for test in dbt_tests.dbt_tests(entry):
        if not is_off(test.get("enabled")) and not test.name.startswith("failloud."):
            yield ExistingTest(test.name, test.column, test.node)


def checks_of(test: ExistingTest) -> list[DraftKey]:
    read = _READERS.get(test.name.removeprefix("dbt."))
    if not read or any(map(test.get, ("group_by", "fail_calc", "to_condition", "ignore_row_if"))):
        raise Untranslatable
    return list(read(test))


def enforcement_of(test: ExistingTest) -> dict[str, object]:
    """Its severity, where and tolerate."""
    said: dict[str, object] = {}
    severity = test.get("severity")
    # A severity that Jinja picks is `warn` somewhere.
    if severity and str(severity.value).lower() != "error":
        said["severity"] = "warn"
    conditions = list(filter(None, map(test.text, ("where", "row_condition", "from_condition"))))
    if conditions:
        said["where"] = " and ".join(f"({c})" if conditions[1:] else c for c in conditions)
    if threshold := test.text("warn_if" if "severity" in said else "error_if"):
        match = _THRESHOLD.fullmatch(threshold)
        # These two count distinct values, where `tolerate` counts rows.
        if not match or (int(match[1]) and re.search("unique|accepted_values", test.name)):
            raise Untranslatable
        if rows := int(match[1]):
            said["tolerate"] = rows
    return said


def type_for_values(declared: str | None) -> str | None:
    """The contract's name for a warehouse type whose values are not compared as text."""
    names = {"integer": "integer", "decimal": "number", "boolean": "boolean"}
    return names.get(family_of(declared or "") or "")


def _literal(node: Node) -> str:
    if not isinstance(node.value, str) or re.search(r"\{[{%]", node.value):
        raise Untranslatable
    return node.value.strip() if "\n" in node.value else node.value


def _values(test: ExistingTest, key: str, quote_key: str) -> Iterator[DraftKey]:
    listed = test.get(key)
    if not listed or not isinstance(listed.value, list):
        raise Untranslatable
    nodes = [node for node in listed.value if node.value is not None]
    values = list(dict.fromkeys(map(_literal, nodes)))
    is_sql = not test.flag(quote_key, True)
    is_typed = is_sql or not any(isinstance(node.data(), str) for node in nodes)
    if is_typed and all(value.lower() in ("true", "false") for value in values):
        yield DraftKey("allowed_values", [Bare(value.lower()) for value in values], "boolean")
    elif is_typed and all(map(NUMBER.fullmatch, values)):
        yield DraftKey("allowed_values", list(map(Bare, values)), "number")
    elif is_sql:
        raise Untranslatable
    else:
        # dbt puts each value between quotes as it stands, so its authors escape their own.
        yield DraftKey("allowed_values", [re.sub(r"''|\\'", "'", value) for value in values])


def _range(test: ExistingTest, suffix: str = "") -> Iterator[DraftKey]:
    if test.flag("strictly", False) or not test.flag("inclusive", True):
        raise Untranslatable
    for end in ("min", "max"):
        if bound := test.text(f"{end}_value"):
            if not NUMBER.fullmatch(bound):
                raise Untranslatable
            yield DraftKey(end + suffix, Bare(bound), None if suffix else "number")


def _length(test: ExistingTest) -> Iterator[DraftKey]:
    yield DraftKey("length", Bare(test.text("value") or ""))


def _reference(test: ExistingTest) -> Iterator[DraftKey]:
    call, field = _CALL.fullmatch(test.text("to") or ""), test.text("field") or ""
    if not call or not field.isidentifier() or (call[1] == "source") != bool(call[3]):
        raise Untranslatable
    target = Relation(call[3], call[2]) if call[3] else Relation(call[2])
    yield DraftKey("references", f"{target}.{field}", target=target)


def _combination(test: ExistingTest, key: str) -> Iterator[DraftKey]:
    listed = test.get(key)
    names = [_literal(node) for node in listed.items()] if listed else []
    if not names or not all(name.isidentifier() for name in names):
        raise Untranslatable
    yield DraftKey("key", names)


_EXPECT = "dbt_expectations.expect_"
_READERS: dict[str, Callable[[ExistingTest], Iterator[DraftKey] | list[DraftKey]]] = {
    "not_null": lambda _: [DraftKey("required")],
    "unique": lambda _: [DraftKey("unique")],
    "accepted_values": partial(_values, key="values", quote_key="quote"),
    "relationships": _reference,
    "dbt_utils.relationships_where": _reference,
    "dbt_utils.accepted_range": _range,
    "dbt_utils.unique_combination_of_columns": partial(_combination, key="combination_of_columns"),
    f"{_EXPECT}column_values_to_not_be_null": lambda _: [DraftKey("required")],
    f"{_EXPECT}column_values_to_be_unique": lambda _: [DraftKey("unique")],
    f"{_EXPECT}column_values_to_be_in_set": partial(
        _values, key="value_set", quote_key="quote_values"
    ),
    f"{_EXPECT}column_values_to_be_between": _range,
    f"{_EXPECT}column_value_lengths_to_be_between": partial(_range, suffix="_length"),
    f"{_EXPECT}column_value_lengths_to_equal": _length,
    f"{_EXPECT}compound_columns_to_be_unique": partial(_combination, key="column_list"),
}
