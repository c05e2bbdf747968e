"""What a damaged build's results mean, beside the healthy build's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from failloud.drill.build import REFUSED, Build, Damage, Reach
from failloud.drill.outcome import Outcome
from failloud.drill.trials import RAISED


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    by: Collection[str] = ()
    changes: Collection[str] = ()
    """Both by id."""
    reason: str = ""


@dataclass(frozen=True)
class Judge:
    build: Build
    healthy: Mapping[str, str]
    unsteady: Collection[str]
    """The steps whose healthy results differed between the start and the end."""

    def verdict(self, damage: Damage, reach: Reach, results: Mapping[str, str]) -> Verdict:
        steps = self.build.steps
        if results[damage.id] == RAISED:
            return Verdict("not-tried", reason="the warehouse refuses the damaged rows")
        if damage.id in self.unsteady:
            return Verdict("not-tried", reason="its rows changed while the drill ran")
        moved = {id: result for id, result in results.items() if result != self.healthy[id]}
        steady = {id: now for id, now in moved.items() if id not in self.unsteady}
        tests = {id: now for id, now in steady.items() if steps[id].is_test}
        models = [id for id in moved if not steps[id].is_test and id != damage.id]
        # A view is made without reading a row.
        raising = [id for id in models if moved[id] in (RAISED, REFUSED) and not steps[id].is_view]
        changes = [id for id in models if id in steady and id not in raising]
        if by := raising + [id for id, now in tests.items() if now in ("fail", RAISED)]:
            return Verdict("caught", by, changes)
        unknown = {id: "is not deterministic" for id in results if id in self.unsteady}
        for id, why in (unknown | reach.unknown).items():
            inputs = steps[id].parents | steps[id].asks
            if not inputs.isdisjoint(moved):
                return Verdict("not-tried", (), changes, f"{steps[id].node.name} {why}")
        if by := [id for id, now in tests.items() if now == "warn"]:
            return Verdict("warned", by, changes)
        return Verdict("missed" if changes else "harmless", (), changes)
