"""A column that has taken on another's distribution, as when values shift under the header."""

from collections.abc import Iterator, Mapping, Sequence

from failloud.contract import Contract
from failloud.core.errors import Place
from failloud.gate.findings import breach
from failloud.gate.history import chance
from failloud.gate.history.moves import figure, usual_quantiles
from failloud.gate.history.profile import RANKS, Observed, Summary, quantile
from failloud.gate.history.window import History, window_of
from failloud.report import Finding
from failloud.rules.guards.base import Watch

_LEAST_GAP = 0.2
_LIKENESS = 3
"""How many times nearer a column must be to another's past than to its own."""
_UNUSUAL = 2
"""How many times further from its past a column must be than its earlier files were."""


def shift_findings(
    watches: Sequence[Watch],
    contract: Contract,
    observed: Mapping[str, Observed],
    history: History,
    place: Place,
) -> Iterator[Finding]:
    """It stops the file if a guard watches either column."""
    if not watches:
        return
    window = max(map(window_of, watches))
    past = {name: history.window(name, *window).files for name in contract.fields}
    usual = {name: found for name in past if (found := usual_quantiles(past[name]))}
    for name in usual:
        now = observed.get(name)
        if not now or not now.numbers:
            continue
        gaps = {other: _gap(now, quantiles) for other, quantiles in usual.items()}
        like = min(gaps, key=gaps.__getitem__)
        moved, differs = (
            chance.gap_surprise(gaps[each], len(now.numbers), sum(s.numbers for s in past[each]))
            for each in (name, like)
        )
        has_moved = gaps[name] >= max(_LEAST_GAP, _LIKENESS * gaps[like]) and moved > chance.TO_STOP
        is_alike = gaps[like] <= _LEAST_GAP / 2 or differs < chance.TO_WARN
        # A constant, such as the day of the month, comes to equal another by coincidence.
        if not has_moved or not is_alike or now.numbers[0] == now.numbers[-1]:
            continue
        if gaps[name] < _UNUSUAL * _usual_gap(past[name]):
            continue
        guard = next((w.rule for w in watches if w.rule.fields in ((name,), (like,))), None)
        field = contract.fields[name]
        medians = [
            now.quantile(0.5),
            *(usual[n][RANKS.index(0.5)] for n in (name, like)),
        ]
        note = "its median is {}, and was {}; that of {} was {}".format(
            *map(figure, medians[:2]), like, figure(medians[2])
        )
        yield breach(
            watches[0].rule.on(field, field.clause, (guard or field).enforcement),
            place,
            f"{name} looks like {like} did",
            "ask the owner whether a column was inserted, dropped or swapped under this header",
            name="shifted-column",
            is_error=bool(guard),
            notes=[] if field.pii or contract.fields[like].pii else [note],
            looks_like=like,
        )


def _usual_gap(earlier: Sequence[Summary]) -> float:
    """The gap that nine in ten earlier files kept within. Percentiles stand in for their values."""
    usual = usual_quantiles(earlier)
    files = (Observed(each.rows, numbers=each.quantiles) for each in earlier if each.quantiles)
    return quantile(sorted(_gap(each, usual) for each in files), 0.9)


def _gap(now: Observed, quantiles: Sequence[float]) -> float:
    """The most that a usual percentile's rank has moved. Equal values share their ranks."""
    size = len(now.numbers)
    return max(
        max(now.below(usual) / size - rank, now.above(usual) / size - (1 - rank), 0)
        for rank, usual in zip(RANKS, quantiles, strict=True)
    )
