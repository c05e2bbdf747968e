"""What every contract format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from failloud.contract.types import Family, family_of
from failloud.core.errors import Place
from failloud.document import Node

Value = str | int | Decimal | bool


@dataclass(frozen=True, slots=True)
class Clause:
    """A key or a sentence of a contract."""

    place: Place
    key: str
    sentence: str = ""

    @classmethod
    def of(cls, node: Node) -> "Clause":
        return cls(node.place, node.key)

    def __str__(self) -> str:
        if not self.sentence:
            return f"`{self.key}`"
        if len(self.sentence) < 120:
            return f'"{self.sentence}"'
        return f'"{self.sentence[:117]}..."'


@dataclass(frozen=True, slots=True)
class Enforcement:
    """How hard a rule bites. It passes from the contract to its fields, and on to their rules."""

    severity: str = "error"
    where: str | None = None
    tolerate: int | str | None = None
    """A number of rows, or a share such as '1%'."""


@dataclass(frozen=True, slots=True)
class Rule:
    """One checkable clause. `kind` and `arguments` are those of its macro in the dbt package.

    These kinds are kept as the contract states them, and `guards` makes macro calls of them:

        unit, timezone, default   value
        columns                   value: partial, complete or strict
        freshness                 hours
        transitions               any of forward_only, order, only_from, allowed, terminal
        drift, file               their settings
        calendar                  one of lag, lookback_days, timezone and accepted
        policy                    covers (breaking or new_values), and any of bump, notice_days,
                                  compatibility, deprecation_days
    """

    kind: str
    fields: tuple[str, ...]
    arguments: Mapping[str, Any]
    clause: Clause
    enforcement: Enforcement = Enforcement()

    @property
    def values(self) -> tuple[Value, ...]:
        return tuple(self.arguments.get("values", ()))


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
    rule: Rule | None = None
    """What it says of a nested field. No test can reach there, but `diff` can."""


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    clause: Clause
    type: str | None = None
    pii: bool = False
    enforcement: Enforcement = Enforcement()
    description: str = ""
    """All its prose, with white space collapsed."""
    is_deprecated: bool = False
    deprecated_on: date | None = None

    @property
    def family(self) -> Family | None:
        return family_of(self.type) if self.type else None


@dataclass(frozen=True, slots=True)
class Target:
    """A relation as a contract names it. With no `kind`, the name alone must settle it."""

    name: str
    kind: Literal["source", "model"] | None
    place: Place = field(compare=False)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Owner:
    team: str | None = None
    channel: str | None = None
    escalation: str | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.team, self.channel or self.escalation)))


@dataclass(frozen=True, slots=True)
class Consumer:
    name: str
    owner: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.owner})" if self.owner else self.name


@dataclass(frozen=True)
class Contract:
    dataset: str
    place: Place
    targets: tuple[Target, ...]
    """Its relation is the first of these that exists."""
    fields: Mapping[str, Field]
    rules: tuple[Rule, ...]
    unenforced: tuple[Unenforced, ...]
    version: str | None = None
    version_place: Place | None = None
    owner: Owner = Owner()
    consumers: tuple[Consumer, ...] = ()
    time: str | None = None
    """The field that dates a row."""
    entity: tuple[str, ...] = ()
    """The fields that say whose history a row is part of."""
    announced_on: date | None = None
    effective_on: date | None = None
    enforcement: Enforcement = Enforcement()
    format: Literal["native", "odcs", "dcs", "avro"] = "native"
    members: Mapping[str, Field] = field(default_factory=dict)
    """Nested fields, by paths such as `address.city`."""
    dbt_config: Mapping[str, Any] = field(default_factory=dict)

    @property
    def active_rules(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.enforcement.severity != "off"]

    def hides_values(self, rule: Rule) -> bool:
        shown = (*rule.fields, rule.arguments.get("by", ""))
        return any(self.fields[name].pii for name in shown if name in self.fields)
