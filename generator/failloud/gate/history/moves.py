"""How far a column has moved from its earlier summaries, by each `metric` of a drift."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from failloud.core.words import shown
from failloud.gate.history.chance import count_surprise, surprise
from failloud.gate.history.profile import RANKS, Observed, Summary

QUANTILES = {"median": 0.5, "p5": 0.05, "p95": 0.95}


@dataclass(frozen=True)
class Move:
    metric: str
    size: float
    """Signed: a part of the usual level, or for a share, points."""
    surprise: float
    seen: str
    usual: str


def level_moves(metric: str, now: Observed, earlier: Sequence[Summary]) -> Iterator[Move]:
    """For a percentile, a count or a sum."""
    rows = median(each.rows for each in earlier)
    evidence = _shift_surprise(now, earlier)
    seen: float
    if metric == "count":
        seen, usual, evidence = now.rows, rows, count_surprise(now.rows, rows)
    elif metric == "sum":
        if not (totals := [each.total for each in earlier if each.total is not None]):
            return
        seen, usual = now.total or 0, median(totals)
        evidence = max(evidence, count_surprise(now.rows, rows))
    elif quantiles := usual_quantiles(earlier):
        seen = now.quantile(QUANTILES[metric]) if now.numbers else 0
        usual = quantiles[RANKS.index(QUANTILES[metric])]
    else:
        return
    if seen != usual:
        size = (seen - usual) / abs(usual) if usual else math.copysign(math.inf, seen)
        told = figure(seen) if now.numbers or metric == "count" else "missing (no numbers)"
        yield Move(metric, size, evidence, f"{metric} is {told}", figure(usual))


def usual_quantiles(earlier: Sequence[Summary]) -> list[float]:
    return [
        median(each) for each in zip(*(s.quantiles for s in earlier if s.quantiles), strict=True)
    ]


def _shift_surprise(now: Observed, earlier: Sequence[Summary]) -> float:
    """A file that differs has values on the wrong side of the usual percentiles."""
    quantiles, history = usual_quantiles(earlier), sum(each.numbers for each in earlier)
    if not quantiles or not now.numbers:
        return now.rows if quantiles else 0
    size, found = median(each.numbers for each in earlier if each.numbers), []
    for rank in QUANTILES.values():
        # A small file's percentile lies nearer the middle than its name says.
        share, usual = (rank * (size - 1) + 1) / (size + 1), quantiles[RANKS.index(rank)]
        found.append(surprise(now.below(usual), len(now.numbers), share, history))
        found.append(surprise(now.above(usual), len(now.numbers), 1 - share, history))
    return max(found)


def share_moves(metric: str, now: Observed, earlier: Sequence[Summary]) -> Iterator[Move]:
    """For `null_share` or `category_shares`."""
    shares = _shares(metric, now.summary) or {}
    past = [found for each in earlier if (found := _shares(metric, each)) is not None]
    rows, history = len(now.labels or ()) or now.rows, sum(each.rows for each in earlier)
    for label in sorted(set(shares).union(*past)) if past and rows else ():
        share, usual = shares.get(label, 0), median(each.get(label, 0) for each in past)
        evidence = max(
            surprise(share * rows, rows, usual, history),
            surprise((1 - share) * rows, rows, 1 - usual, history),
        )
        yield Move(
            metric, share - usual, evidence, f"{share:.1%} of rows are {label}", f"{usual:.1%}"
        )


def _shares(metric: str, summary: Summary) -> dict[str, float] | None:
    if metric == "category_shares":
        return {shown(label): share for label, share in (summary.shares or {}).items()} or None
    nulls, rows = summary.nulls, summary.rows
    return {"NULL": nulls / rows} if nulls is not None and rows else None


def figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"
