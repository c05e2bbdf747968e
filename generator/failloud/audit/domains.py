"""The values that a column can hold, worked out from its lineage across models."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from failloud.audit.declarations import Declaration, Declarations
from failloud.project import Relation
from failloud.rules import Value
from failloud.sql import origin as o
from failloud.sql.jinja.branches import has_branches
from failloud.sql.workspace import Workspace

_MAX_MODELS_DEEP = 40
_VAR = re.compile(r"\b(?:env_)?var\s*\(")


@dataclass(frozen=True)
class Domain:
    values: tuple[Value, ...] | None = None
    """Today's values other than NULL, if they are known."""
    is_open: bool = True
    """A producer can add to them."""
    is_nullable: bool = True
    is_exact: bool = True
    """No row holds another value in a green build."""
    declarations: tuple[Declaration, ...] = ()
    made_in: Relation | None = None
    """The upstream model whose literals or filter close the set."""
    is_pinned_only: bool = False
    """Only a filter tells of the values, so others may exist upstream."""
    unfiltered: tuple[Value, ...] = ()
    """Values that exist upstream, and that a filter has taken out."""


class Domains:
    def __init__(self, workspace: Workspace, declarations: Declarations) -> None:
        self.workspace = workspace
        self.declarations = declarations
        self._columns: dict[tuple[Relation, str], Domain | None] = {}
        self._depth = 0

    def of(self, origin: o.Origin) -> Domain:
        try:
            return self._of(origin, {}) or Domain()
        except RecursionError:
            return Domain()

    def may_exist(self, origin: o.Origin) -> bool:
        return self._of(origin, {}) is not None

    def _of(self, origin: o.Origin, known: dict[o.Origin, Domain | None]) -> Domain | None:
        """None if the column turns out not to exist."""
        if origin not in known:
            known[origin] = self._evaluate(origin, known)
        return known[origin]

    def _evaluate(self, origin: o.Origin, known: dict[o.Origin, Domain | None]) -> Domain | None:
        parts = (self._of(part, known) for part in o.parts(origin))
        match origin:
            case o.Read(relation, column):
                return self._column(relation, column)
            case o.Constant(value):
                return Domain(() if value is None else (value,), False, value is None)
            case o.Either():
                # Valid SQL has the column in one table, so the one that knows of it has it.
                return max(filter(None, parts), key=_certainty, default=None)
            case o.Merged(coalesces=coalesces):
                domains = [part or Domain() for part in parts]
                is_nullable = (all if coalesces else any)(part.is_nullable for part in domains)
                return replace(_merged(domains), is_nullable=is_nullable)
            case o.Mapped(has_fallback=has_fallback):
                merged = _merged(part or Domain() for part in parts)
                return replace(merged, is_nullable=merged.is_nullable or not has_fallback)
            case o.Computed():
                return Domain()
        inner = next(parts)
        if not inner:
            return None
        if isinstance(origin, o.Padded):
            return replace(inner, is_nullable=True)
        return (
            _stepped(inner, origin) if isinstance(origin, o.Stepped) else _filtered(inner, origin)
        )

    def _column(self, relation: Relation, column: str) -> Domain | None:
        key = (relation, column)
        if key not in self._columns:
            self._columns[key] = Domain()  # what models that read each other find
            self._columns[key] = self._read(relation, column)
        return self._columns[key]

    def _read(self, relation: Relation, column: str) -> Domain | None:
        declared = self.declarations.values(relation, column)
        domain = self._upstream(relation, column)
        # An `accepted_values` test often lags behind the contract or the CASE that feeds it.
        if declared and (declared.is_contract or not domain or domain.values is None):
            is_nullable = not domain or domain.is_nullable
            domain = Domain(declared.values, True, is_nullable, declared.is_strict, (declared,))
        if domain and domain.values and self.declarations.null_checks(relation).get(column):
            return replace(domain, is_nullable=False)
        return domain

    def _upstream(self, relation: Relation, column: str) -> Domain | None:
        if self._depth >= _MAX_MODELS_DEEP:
            return Domain()
        self._depth += 1
        try:
            origin = self.workspace.output(relation, column)
            domain = self._of(origin, {}) if origin else None
        finally:
            self._depth -= 1
        path = self.workspace.project.sql_file(relation)
        if domain and domain.values and path and depends_on_run(domain, self.workspace.read(path)):
            domain = replace(domain, is_exact=False)
        if domain and not domain.is_open:
            return replace(domain, made_in=domain.made_in or relation)
        return domain


def depends_on_run(domain: Domain, sql: str) -> bool:
    """Might another target, or other vars, let other values through this model?"""
    is_narrowed = bool(domain.unfiltered) or not domain.is_open
    return has_branches(sql) or (is_narrowed and bool(_VAR.search(sql)))


def _certainty(domain: Domain) -> tuple[bool, bool, bool]:
    has_values = domain.values is not None
    return has_values and not domain.is_pinned_only, has_values, domain != Domain()


def _merged(parts: Iterable[Domain]) -> Domain:
    domains = []
    for domain in parts:
        if domain.values is None:
            return Domain()
        domains.append(domain)
    return Domain(
        values=_distinct(value for domain in domains for value in domain.values or ()),
        is_open=any(domain.is_open for domain in domains),
        is_nullable=any(domain.is_nullable for domain in domains),
        is_exact=all(domain.is_exact for domain in domains),
        declarations=tuple(dict.fromkeys(d for domain in domains for d in domain.declarations)),
        made_in=next((domain.made_in for domain in domains if domain.made_in), None),
        is_pinned_only=any(domain.is_pinned_only for domain in domains),
        unfiltered=_distinct(value for domain in domains for value in domain.unfiltered),
    )


def _stepped(domain: Domain, origin: o.Stepped) -> Domain:
    def through(values: Iterable[Value | None]) -> list[Value | None]:
        for step in origin.steps:
            values = map(step.apply, values)
        return list(values)

    try:
        if domain.values is None:
            return replace(domain, is_nullable=domain.is_nullable and None in through([None]))
        results = through((*domain.values, None) if domain.is_nullable else domain.values)
        return replace(
            domain,
            values=_distinct(results),
            is_nullable=None in results,
            unfiltered=_distinct(through(domain.unfiltered)),
        )
    except ValueError:
        return Domain()


def _filtered(domain: Domain, origin: o.Filtered) -> Domain:
    condition, column = origin.condition, origin.column

    def may_pass(value: Value | None) -> bool:
        return condition.holds(column, value) is not origin.rejects

    domain = replace(domain, is_nullable=domain.is_nullable and may_pass(None))
    pins = None if origin.rejects else condition.pins(column)
    if pins is not None:
        domain = replace(domain, is_open=False, made_in=None)
    if pins is not None and domain.values is None:
        # Under `lower(x) in (…)`, the listed values are only one spelling of those that pass.
        is_exact = not any(t.subject.steps for t in condition.tests() if t.pins(column) is not None)
        values = _distinct(value for value in pins if may_pass(value) or not is_exact)
        return replace(domain, values=values, is_exact=is_exact, is_pinned_only=True)
    if domain.values is None:
        return domain
    removed = tuple(value for value in domain.values if not may_pass(value))
    kept = tuple(value for value in domain.values if value not in removed)
    return replace(domain, values=kept, unfiltered=domain.unfiltered + removed)


def _distinct(values: Iterable[Value | None]) -> tuple[Value, ...]:
    return tuple(dict.fromkeys(value for value in values if value is not None))
