"""What contracts and dbt's own tests say of a column."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from failloud.core.errors import InputError, Place
from failloud.project import Bindings, Project, Relation
from failloud.project.dbt_tests import DbtTest, dbt_tests
from failloud.rules import Enforcement, Value
from failloud.rules.row.one_of import OneOf
from failloud.rules.row.required import Required

_WORD = re.compile(r"\w+")
_VALUE_TESTS = {
    "accepted_values": "values",
    "failloud.one_of": "values",
    "dbt_expectations.expect_column_values_to_be_in_set": "value_set",
}
_NULL_TESTS = (
    "not_null",
    "failloud.required",
    "dbt_expectations.expect_column_values_to_not_be_null",
)


@dataclass(frozen=True)
class Declaration:
    relation: Relation
    column: str
    values: tuple[Value, ...]
    place: Place
    is_contract: bool
    is_strict: bool
    """The build stops on any other value."""
    owner: str = ""

    def __str__(self) -> str:
        owner = f" ({self.owner})" if self.owner else ""
        return f"{self.relation}.{self.column}, declared at {self.place}{owner}"


class Declarations:
    def __init__(self, project: Project, bindings: Bindings) -> None:
        self.unreadable: dict[str, InputError] = {}
        """YAML files that were needed, and could not be read."""
        self._project = project
        self._bindings = bindings
        self._tests_of = cache(self._read_tests)

    def values(self, relation: Relation, column: str) -> Declaration | None:
        for binding in self._bindings.of(relation):
            for rule in binding.contract.of(OneOf):
                if rule.fields[0].lower() == column and not rule.enforcement.where:
                    is_strict, owner = rule.enforcement == Enforcement(), binding.contract.owner
                    place = rule.clause.place
                    return Declaration(
                        relation, column, rule.values, place, True, is_strict, str(owner)
                    )
        for test in self._tests_of(relation, tuple(_VALUE_TESTS)):
            if str(test.column).lower() == column and not _is_partial(test):
                listed = test.get(_VALUE_TESTS[test.name])
                items = listed.value if listed and isinstance(listed.value, list) else []
                values = tuple(item.value for item in items if isinstance(item.value, str))
                if values and not any("{{" in value for value in values):
                    place = test.node.place
                    return Declaration(relation, column, values, place, False, _is_strict(test))
        return None

    def may_declare(self, column: str) -> bool:
        """A guess from names alone, which allows for a prefix as in `order_status`."""
        names = self._tested_columns
        return self._bindings.mention(column.rpartition("_")[2]) or any(
            f"_{column}".endswith(f"_{name}") or name.endswith(f"_{column}") for name in names
        )

    @cached_property
    def _tested_columns(self) -> set[str]:
        texts = self._project.properties.texts.values()
        items = (item for text in texts if _lists_values(text) for item in text.split("name:"))
        names = (_WORD.search(item) for item in items if _lists_values(item))
        return {name[0].lower() for name in names if name}

    def null_checks(self, relation: Relation) -> dict[str, bool]:
        """The columns that are tested for NULL, and whether any NULL there stops the build."""
        checks = [
            (rule.fields[0].lower(), rule.enforcement == Enforcement())
            for binding in self._bindings.of(relation)
            for rule in binding.contract.active(Required)
        ]
        checks += (
            (str(t.column).lower(), _is_strict(t)) for t in self._tests_of(relation, _NULL_TESTS)
        )
        return dict(sorted(checks))

    def _read_tests(self, relation: Relation, names: tuple[str, ...]) -> list[DbtTest]:
        try:
            entries = self._project.properties.of(relation, mentioning=names)
            tests = (test for entry in entries for test in dbt_tests(entry.node))
            return [test for test in tests if test.column and test.name in names]
        except InputError as error:
            self.unreadable[error.place.path if error.place else ""] = error
            return []


def _lists_values(yaml: str) -> bool:
    return any(name in yaml for name in _VALUE_TESTS)


def _is_partial(test: DbtTest) -> bool:
    return any(map(test.get, ("where", "only_where", "row_condition")))


def _is_strict(test: DbtTest) -> bool:
    severity = test.get("severity")
    is_lenient = _is_partial(test) or any(map(test.get, ("error_if", "tolerate")))
    return not is_lenient and (not severity or str(severity.value).lower() == "error")
