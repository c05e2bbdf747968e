"""A build that is only imagined: its queries, and how far a fault can get in it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from failloud.core.graph import reachable
from failloud.drill.faults import Fault, Subject
from failloud.drill.steps import Step
from failloud.sql.influence import ROWS, Influence, influence_in

REFUSED = "refused"
"""In place of a model's checksum, if its constraints would not let it be built."""
Query = Sequence[str]
"""In pieces, since many queries share most of theirs."""


@dataclass(frozen=True)
class Damage:
    id: str
    fault: Fault


@dataclass(frozen=True)
class Shape:
    columns: frozenset[str]
    """In lower case."""
    checksum: str
    """An aggregate over `checked`, which the order of the rows does not move."""


@dataclass(frozen=True)
class Reach:
    run: list[str]
    """The steps to evaluate, parents first."""
    unknown: dict[str, str]
    """The steps that may be affected in ways that cannot be told, and why."""


@dataclass
class Build:
    steps: Mapping[str, Step]
    subjects: Mapping[str, Subject]
    dialect: str
    has_hints: bool
    """The engine can be told whether to treat a CTE as a table or as a view."""
    shapes: dict[str, Shape] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    """The steps that cannot be evaluated even on healthy data, and why."""
    _influences: dict[str, Influence] = field(default_factory=dict)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.steps)}

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for id, step in self.steps.items():
            for parent in step.parents | step.asks:
                children[parent].append(id)
        return children

    def in_order(self, ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=self._places.__getitem__)

    def below(self, ids: Iterable[str]) -> set[str]:
        return reachable(ids, lambda id: self._children.get(id, ()))

    def give_up(self, id: str, why: str) -> None:
        """On a step, and on all that would have to evaluate it."""
        self.broken[id] = why
        readers = reachable(
            [id], lambda each: (c for c in self._children[each] if self.steps[c].sql)
        )
        for reader in readers:
            self.broken.setdefault(reader, f"reads {self.steps[id].node.name}, which {why}")

    def reach(self, damage: Damage) -> Reach:
        changed = {damage.id: {column.name.lower() for column in damage.fault.columns} or {ROWS}}
        run, unknown, lost = [damage.id], dict[str, str](), set[str]()
        for id in self.in_order(self.below([damage.id])):
            step = self.steps[id]
            arriving = {name for parent in step.parents for name in changed.get(parent, ())}
            if not lost.isdisjoint(step.parents | step.asks):
                lost.add(id)
            elif any(map(changed.get, step.asks)):
                unknown[id] = "queries the damaged data while it compiles"
                lost.add(id)
            elif arriving and (not step.sql or id in self.broken):
                unknown[id] = self.broken.get(id) or step.obstacle
                lost.add(id)
            elif arriving:
                unknown |= {id: step.obstacle} if step.obstacle else {}
                influence = self._influence(id)
                leaving = set[str]()
                if not step.is_test:
                    leaving = changed[id] = influence.spread(arriving, self.shapes[id].columns)
                if leaving or influence.notices(arriving):
                    run.append(id)
        return Reach(run, unknown)

    def _influence(self, id: str) -> Influence:
        if id not in self._influences:
            self._influences[id] = influence_in(self.steps[id].sql or "", self.dialect)
        return self._influences[id]

    def rows(self, id: str) -> Query:
        return [*self._with([id], None), f"select * from {self.steps[id].cte}"]

    def results(self, ids: Sequence[str], damage: Damage | None) -> Query:
        """A row for each step: the name of its CTE, and a test's verdict or a model's checksum."""
        selects = [piece for id in ids for piece in ("\nunion all\n", self._result(id))]
        return [*self._with(ids, damage), *selects[1:]]

    def _result(self, id: str) -> str:
        step = self.steps[id]
        if step.is_test:
            return f"select '{step.cte}' as step, result from ({step.sql}) as verdict"
        result = self.shapes[id].checksum
        if step.violations:
            result = f"case when exists ({step.violations}) then '{REFUSED}' else {result} end"
        return f"select '{step.cte}' as step, {result} as result from {step.cte} as checked"

    def _with(self, ids: Collection[str], damage: Damage | None) -> list[str]:
        def inputs(id: str) -> Iterable[str]:
            return self.steps[id].parents if self.steps[id].sql else ()

        pieces = []
        for id in self.in_order({*ids, *reachable(ids, inputs)}):
            step, subject = self.steps[id], self.subjects.get(id)
            if step.is_test or not (step.sql or subject or id in ids):
                continue
            query = subject.healthy(step.query) if subject else step.query
            # Alone, a step must raise only for the part of a view that it reads.
            hint = "not materialized " if not step.sql or len(ids) == 1 else ""
            if step.sql and not step.is_view:
                hint = "materialized "
            if subject and damage and damage.id == id:
                query, hint = subject.damaged(step.query, damage.fault), ""
            pieces += [",\n", f"{step.cte} as {hint * self.has_hints}({query})\n"]
        return ["with ", *pieces[1:]] if pieces else []
