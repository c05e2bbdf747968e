"""What every rule is, and what it is asked.

A kind of rule is a `@final` subclass of RowRule, TableRule, Guard or Statement, in the folder of
that name. mypy then refuses one that lacks a method.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

from failloud.core.errors import Place
from failloud.core.words import series
from failloud.document import Node
from failloud.rules.change import Change, Versions
from failloud.rules.clause import Clause, Enforcement
from failloud.rules.condition import Condition
from failloud.rules.duckdb_sql import TypedColumn
from failloud.rules.field import Field, FieldPath
from failloud.rules.keys import Key
from failloud.rules.relation import Relation, Target
from failloud.rules.types import Family

NEEDS_TIME = "nothing says when a row happened: add `time: <column>` to the contract"


@dataclass(frozen=True)
class Rule(ABC):
    kind: ClassVar[str]
    """The name of its findings, and of its macro unless `calls` says otherwise."""
    package_format: ClassVar[int] = 1
    """The oldest format of the dbt package that has the macro."""
    shows_time: ClassVar[bool] = False
    """A failure may show a value of the contract's `time`."""
    is_repeatable: ClassVar[bool] = False
    """Two sentences of this kind on one field are two rules, which need not agree."""

    _: KW_ONLY
    fields: tuple[FieldPath, ...] = ()
    clause: Clause = Clause(Place(""), "")
    enforcement: Enforcement = Enforcement()
    term_order: tuple[str, ...] = dataclasses.field(default=(), compare=False)
    """As the contract has them, which a generated test keeps."""
    description: str = dataclasses.field(default="", compare=False)
    """What its author says that it is for. A failure prints it."""
    is_check: bool = False
    """It comes from `checks` or `row_count`, which `validate` must not pass over in silence."""

    @classmethod
    @abstractmethod
    def contract_keys(cls) -> Iterable[Key]:
        """How it is written in a contract."""

    @abstractmethod
    def calls(self, contract: "RuleSet") -> "Calls":
        """What tests it in dbt, or why nothing can."""

    @classmethod
    @abstractmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        """What it means that two versions differ."""

    def may_differ_from(self, other: Self) -> bool:
        return self.terms != other.terms

    def at(self, node: Node, field: Field) -> Self:
        """As a key of that field states it."""
        return self.on(field, Clause.of(node), field.enforcement.under(node))

    def on(self, field: Field, clause: Clause, enforcement: Enforcement | None = None) -> Self:
        fields = (field.name,) if field.name else self.fields
        return replace(
            self, fields=fields, clause=clause, enforcement=enforcement or field.enforcement
        )

    def enforced(self, **changes: Any) -> Self:
        return replace(self, enforcement=replace(self.enforcement, **changes))

    @cached_property
    def terms(self) -> dict[str, Any]:
        """Its own attributes, where they are not the default."""
        own = (each for each in dataclasses.fields(self) if not each.kw_only)
        given = {f.name: value for f in own if (value := getattr(self, f.name)) != f.default}
        return {name: given[name] for name in self.term_order if name in given} | given

    @property
    def topic(self) -> str:
        """Its name in a comparison, in which rules of one topic are paired."""
        return self.kind

    @property
    def summary(self) -> str:
        said = (f"{k} {series(v) if isinstance(v, tuple) else v}" for k, v in self.terms.items())
        return ", ".join(said).removeprefix("value ").removesuffix(" True") or "the usual settings"

    def call(self, **arguments: Any) -> "Call":
        return Call(self, self.kind, arguments, self.package_format)

    def untested(self, reason: str, **flags: Any) -> "Unenforced":
        return Unenforced(self.clause, reason, self.fields[0] if self.fields else "", **flags)

    def blocked(self, reason: str) -> "Unenforced":
        """It stops `generate` if a key asks for the test, but not if a sentence only describes."""
        return self.untested(reason, stops_generate=not self.clause.sentence)

    @property
    def shown_fields(self) -> Sequence[str]:
        """Those whose values a failure may show."""
        return self.fields

    @property
    def accepted_days(self) -> Mapping[str, Sequence[date]]:
        """The days that it lets pass, by what they are accepted for."""
        return {}

    @property
    def needs_warehouse(self) -> bool:
        """No delivered file can decide it, and the gate says so."""
        return False

    def obstacle(self, contract: "RuleSet") -> str | None:
        """Why the gate and `validate` cannot apply it to its field, which they then say."""
        return None

    def needed_family(self, contract: "RuleSet") -> Family | None:
        """What a file's column must be read as, if its field has no type."""
        return None

    def file_checks(self, contract: "RuleSet") -> Iterable["FileCheck"]:
        """What the gate makes of it in its scan of a file's rows."""
        return ()

    def renamed(self, columns: Mapping[str, str]) -> "Self | Unenforced":
        return replace(self, fields=tuple(name.renamed(columns) for name in self.fields))

    @property
    def relations(self) -> Sequence[Target | Relation]:
        """Those that it reads besides its own."""
        return ()

    def resolved(self, resolve: Callable[[Target | Relation], Relation]) -> Self:
        return self

    def meaning(self, field: Field | None) -> Mapping[Any, Any] | None:
        """What it says on each aspect, however that is spelt. None if that cannot be known."""
        return self.terms

    def completed_by(self, others: Sequence[Self]) -> Self:
        """With what sentences that agree with it add."""
        return self

    def conflict_with(self, other: "Rule") -> str | None:
        """Why no value can pass both it and a rule of another kind."""
        return None


@dataclass(frozen=True)
class FileCheck(Rule):
    """A rule that the gate checks by counting the rows that break it."""

    @property
    @abstractmethod
    def must(self) -> str:
        """The rule in words, to follow "<field> must"."""

    @abstractmethod
    def fails(self, columns: Sequence[TypedColumn], now: datetime) -> str:
        """DuckDB's SQL for a row that breaks it. For a key, for one that must not be repeated."""

    def key_of(self, columns: Sequence[TypedColumn]) -> str | None:
        return None

    @property
    def row_condition(self) -> Condition | None:
        """The user's own SQL, if that is what a row must satisfy."""
        return None

    def advice(self, value: str) -> str:
        """What to do about the commonest value that breaks it."""
        return ""

    @property
    def requirement(self) -> str:
        return f"{series(self.fields) or 'each row'} must {self.must}"

    def file_checks(self, contract: "RuleSet") -> Iterable["FileCheck"]:
        return [self]


@dataclass(frozen=True)
class Statement(Rule):
    """No data can break it."""

    purpose: ClassVar[str] = "no row can break it; `failloud diff` holds changes to it"

    def calls(self, contract: "RuleSet") -> "Calls":
        return [self.untested(self.purpose, is_remark=True)]


@dataclass(frozen=True)
class Call:
    """Of a macro in the dbt package."""

    rule: Rule
    """With the fields and the enforcement that the macro is given."""
    macro: str
    arguments: Mapping[str, Any]
    format: int

    @property
    def clause(self) -> Clause:
        return self.rule.clause


@dataclass(frozen=True, slots=True)
class Unenforced:
    """A clause that became no rule."""

    clause: Clause
    reason: str
    field: str = ""
    is_remark: bool = False
    """It describes and promises nothing, so it calls for no warning."""
    rewording: str = ""
    """For a list that looks closed but could not be read: a sentence that can."""
    stops_generate: bool = False
    """It asks for a dbt test that cannot be made. `gate` may still check it."""
    content: object = None
    """What a key holds, so that `diff` sees it change."""
    rule: Rule | None = None
    """What it says of a list's items. No test can reach there, but `diff` can."""


Calls = Iterable[Call | Unenforced]
R = TypeVar("R", bound=Rule)


@dataclass(frozen=True, kw_only=True)
class RuleSet:
    """As much of a contract as a rule may ask about."""

    rules: tuple[Rule, ...]
    fields: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    members: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    """Nested fields, by paths such as `address.city`."""
    time: str | None = None
    """The field that dates a row."""
    entity: tuple[str, ...] = ()
    """The fields that say whose history a row is part of."""

    def of(self, kind: type[R], fields: Sequence[str] | None = None) -> list[R]:
        rules = self.rules if fields is None else self._by_fields.get(tuple(fields), ())
        return [rule for rule in rules if isinstance(rule, kind)]

    def active(self, kind: type[R], fields: Sequence[str] | None = None) -> list[R]:
        return [rule for rule in self.of(kind, fields) if rule.enforcement.severity != "off"]

    def field(self, name: str) -> Field | None:
        return self.fields.get(name) or self.members.get(name)

    def hides_values(self, rule: Rule) -> bool:
        """A member is as personal as what holds it, and a column as what it holds."""
        time = [self.time] if self.time and rule.shows_time else []
        shown = [f"{name}.".lower() for name in (*rule.shown_fields, *time)]
        return any(
            name.startswith(personal) or personal.startswith(name)
            for name in shown
            for personal in self._personal
        )

    @cached_property
    def _personal(self) -> list[str]:
        fields = {**self.fields, **self.members}
        return [f"{name}.".lower() for name, field in fields.items() if field.pii]

    @property
    def has_personal_data(self) -> bool:
        return bool(self._personal)

    def members_named(self, rules: Iterable[Rule]) -> list[Field]:
        """The members that these rules read."""
        if not self.members:
            return []
        names = [name for rule in rules for name in (*rule.fields, *rule.shown_fields)]
        read = dict.fromkeys((*names, self.time, *self.entity))
        return [self.members[name] for name in read if name and name in self.members]

    @cached_property
    def _by_fields(self) -> dict[tuple[str, ...], list[Rule]]:
        grouped: dict[tuple[str, ...], list[Rule]] = {}
        for rule in self.rules:
            grouped.setdefault(rule.fields, []).append(rule)
        return grouped

    def file_checks(self) -> Iterator[FileCheck]:
        for rule in self.rules:
            if rule.enforcement.severity != "off" and not rule.obstacle(self):
                yield from rule.file_checks(self)
