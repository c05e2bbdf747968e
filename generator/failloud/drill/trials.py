"""Runs an imagined build's queries. Each error costs a start of dbt, so steps go in batches."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from failloud.drill.build import REFUSED, Build, Damage, Query, Shape
from failloud.warehouse import Dbt

RAISED = "raised"
FAILS_TODAY = "fails on today's data"
_MOST_STEPS = 50
_MOST_CHARACTERS = 400_000
"""In one call of dbt. A request travels in the environment, for which macOS allows 1 MB."""


@dataclass(eq=False)
class Trial:
    """One imagined build, healthy or damaged."""

    damage: Damage | None
    ids: Sequence[str]
    results: dict[str, str] = field(default_factory=dict)
    """A test's verdict, a model's checksum, or RAISED."""
    skipped: set[str] = field(default_factory=set)
    """Downstream of a table that was not built."""

    @property
    def batches(self) -> list[Sequence[str]]:
        return [self.ids[n : n + _MOST_STEPS] for n in range(0, len(self.ids), _MOST_STEPS)]


@dataclass
class Runner:
    dbt: Dbt
    build: Build
    queries: int = 0

    def describe(self, ids: Sequence[str]) -> None:
        """Learns each relation's columns. This reads no rows."""
        build = self.build
        while left := [id for id in ids if id not in build.shapes and id not in build.broken]:
            answers = self._ask("_drill_shape", map(build.rows, left))
            for id, answer in zip(left, answers, strict=False):
                if answer is None:
                    build.give_up(id, "cannot be run")
                else:
                    columns = frozenset(name.lower() for name in answer["columns"])
                    build.shapes[id] = Shape(columns, answer["checksum"])

    def run(self, trials: Iterable[Trial]) -> None:
        waiting = deque((trial, batch) for trial in trials for batch in trial.batches)
        raisers = set[str]()
        while waiting:
            queries = (self.build.results(ids, trial.damage) for trial, ids in waiting)
            for answer in self._ask("_drill_results", queries):
                trial, ids = waiting.popleft()
                self.queries += 1
                if answer is not None:
                    by_cte = dict(answer)
                    for id in ids:
                        self._record(trial, id, by_cte.get(self.build.steps[id].cte, RAISED))
                elif len(ids) > 1:
                    waiting.extendleft((trial, [id]) for id in reversed(ids))
                else:
                    self._record(trial, ids[0], RAISED)
                    raisers.add(ids[0])
            left = ((t, [id for id in ids if id not in t.skipped]) for t, ids in waiting)
            waiting = deque((trial, part) for trial, ids in left for part in _apart(ids, raisers))

    def _record(self, trial: Trial, id: str, result: str) -> None:
        if id not in trial.skipped:
            trial.results[id] = result
            if result in (RAISED, REFUSED) and not (trial.damage and self.build.steps[id].is_view):
                trial.skipped |= self.build.below([id])

    def _ask(self, macro: str, queries: Iterable[Query]) -> Iterator[Any]:
        """The answers to as many as fit one call. One that raises gives None, and is the last."""
        pieces, items, size = dict[str, int](), list[list[int]](), 0
        for query in queries:
            size += sum(5 if piece in pieces else len(piece) for piece in query)
            if items and size > _MOST_CHARACTERS:
                break
            items.append([pieces.setdefault(piece, len(pieces)) for piece in query])
        answers, error = self.dbt.ask_until_error(macro, items, {"pieces": list(pieces)})
        return iter([*answers, None] if error else answers)


def _apart(ids: Sequence[str], raisers: set[str]) -> list[list[str]]:
    """A step that has raised once goes alone, so that its next error needs no search."""
    return [list(part) for _, part in groupby(ids, lambda id: id if id in raisers else None)]
