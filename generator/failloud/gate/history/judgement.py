"""The default judgement: a move must be large, unusual for its column, and beyond chance.

Real files differ from day to day by far more than sampling explains, so each move is also measured
in spreads: the distance from the 10th to the 90th percentile of the earlier files.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean, median

from failloud.core.words import shown
from failloud.gate.history.chance import count_surprise, effective_size, surprise
from failloud.gate.history.moves import figure
from failloud.gate.history.profile import NULL_LABEL, SAMPLE_SIZE, Observed, Summary, quantile
from failloud.gate.history.units import familiar_factor
from failloud.gate.history.window import EarlierFiles
from failloud.rules.guards.base import Watch

CAUSES = (
    "null_share",
    "default_share",
    "zero_share",
    "scale",
    "negative_share",
    "size",
    "category_shares",
    "count",
)
"""An earlier one explains the later ones."""

_SURPRISE, _DEVIATIONS = 10, 4.5
"""Beyond chance, for a count and for a mean."""
FEWEST_ROWS = 10
_FEWEST_FILES, _ENOUGH_FILES = 3, 7
_GROSS_FACTOR = math.log(5)
_GROSS_SIZE = math.log(4)
"""Less, since a small file's sample can show a factor of 5 as that."""
_GROSS_SHARE = 0.5
_SHARES = {
    "null_share": (0.3, "NULL"),
    "default_share": (0.2, "the default, 0 or blank"),
    "zero_share": (0.2, "0"),
    "negative_share": (0.2, "negative"),
}
"""The move that is large, and what the rows are."""

Measure = Callable[[Summary], float | None]


@dataclass(frozen=True)
class Alarm:
    metric: str
    is_error: bool
    message: str


@dataclass(frozen=True)
class _Norm:
    value: float
    low: float
    high: float
    against: str

    @property
    def spread(self) -> float:
        return self.high - self.low


def default_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    if watch.same_weekday and baseline.same_weekday.files:
        baseline = baseline.same_weekday
    judge = {
        "count": _count_alarms,
        "size": _number_alarms,
        "category_shares": _category_alarms,
        "scale": _unit_alarms,
        "default_share": _default_alarms,
    }[watch.metrics[0]]
    return judge(watch, now, baseline)


def _default_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    return _share_alarms("default_share", lambda each: each.defaults, now, baseline)


def _usual(measure: Measure, seen: float, baseline: EarlierFiles) -> _Norm | None:
    """The nearer of two medians, so that a quiet Sunday is compared with Sundays."""
    values, weekdays = _values(measure, baseline), _values(measure, baseline.same_weekday)
    if not values:
        return None
    usual, against = median(values), baseline.name
    if weekdays and abs(seen - median(weekdays)) < abs(seen - usual):
        usual, against = median(weekdays), baseline.same_weekday.name
    return _Norm(usual, quantile(values, 0.1), quantile(values, 0.9), against)


def _values(measure: Measure, baseline: EarlierFiles) -> list[float]:
    """In order. A file that lacks the measure is skipped."""
    return sorted(value for each in baseline.files if (value := measure(each)) is not None)


def _is_error(move: float, spread: float, is_large: bool, is_gross: bool) -> bool:
    return (is_large and abs(move) > 4 * spread) or (is_gross and abs(move) > 2 * spread)


def _is_over(log_ratio: float, part: float) -> bool:
    return round(abs(math.expm1(min(log_ratio, 10))), 9) >= part


def _is_watched(move: float, watch: Watch) -> bool:
    return watch.direction in ("both", "up" if move > 0 else "down")


def _count_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    counts, weekdays = (_values(lambda f: f.rows, b) for b in (baseline, baseline.same_weekday))
    usual, against = median(counts), baseline.name
    spread = overall = _log(quantile(counts, 0.9)) - _log(quantile(counts, 0.1))
    if weekdays:
        middle = median(weekdays)
        if len(weekdays) >= _FEWEST_FILES or abs(now.rows - middle) < abs(now.rows - usual):
            usual, against = middle, baseline.same_weekday.name
        spread = 2 * (_log(quantile(weekdays, 0.75) + 1) - _log(quantile(weekdays, 0.25) + 1))
        spread = max(spread, _weekly_step(baseline) if len(weekdays) > 1 else overall)

    move = _log(now.rows) - _log(usual)
    is_fixed = len(counts) >= _FEWEST_FILES and counts[0] == counts[-1]
    differs = is_fixed or 2 * count_surprise(now.rows, usual) > _SURPRISE
    if differs and abs(move) > 2 * spread and _is_over(move, 0.2) and _is_watched(move, watch):
        is_error = _is_error(move, spread, _is_over(move, 0.5), -move > _GROSS_FACTOR)
        # Stopping the first Sunday would keep every Sunday out of the baseline.
        may_stop = bool(weekdays) or not baseline.follows_week
        change = f" ({now.rows / usual - 1:+.0%})" if usual else ""
        message = f"count is {figure(now.rows)}, against {figure(usual)} in {against}{change}"
        yield Alarm("count", is_error and may_stop, message)


def _weekly_step(baseline: EarlierFiles) -> float:
    """How far the count moves in a week, four times in five."""
    by_age = dict(zip(baseline.ages, (_log(each.rows) for each in baseline.files), strict=True))
    steps = sorted(abs(by_age[age] - by_age[age + 7]) for age in by_age if age + 7 in by_age)
    return quantile(steps or [0], 0.8)


def _number_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    if _is_watched(-1, watch):  # values that are lost count as a fall
        yield from _share_alarms("null_share", _not_finite, now, baseline)
        yield from _share_alarms("zero_share", _zeros, now, baseline)
        yield from _share_alarms("negative_share", _negatives, now, baseline)
    was_empty = len(baseline.files) >= _FEWEST_FILES and not _values(lambda f: f.centre, baseline)
    has_values = (now.finite or 0) - (now.zeros or 0) >= max(now.rows / 2, FEWEST_ROWS)
    if was_empty and has_values and _is_watched(1, watch):
        seen = figure(_exp(fmean(now.sizes)))
        message = f"its typical size is {seen}, against only 0 or NULL in {baseline.name}"
        yield Alarm("size", True, message)
    yield from _split_alarms("size", watch, now, baseline)
    yield from _size_alarms(watch, now, baseline)


def _size_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    if not (found := _size_move(now, baseline)):
        return
    move, usual = found
    if abs(move) > 2 * usual.spread and _is_over(move, 0.2) and _is_watched(move, watch):
        # Files that only warned are in the baseline, and a creep must not widen its own spread.
        centres = _values(lambda each: each.centre, baseline)
        spread = min(usual.spread, 3 * (quantile(centres, 0.75) - quantile(centres, 0.25)))
        # Few files show too small a spread, and a file that is stopped cannot widen it.
        is_sure = bool(_size_move(now, baseline, _DEVIATIONS * (1 + 2 / len(centres))))
        is_error = _is_error(move, spread, is_sure and _is_over(move, 0.5), abs(move) > _GROSS_SIZE)
        seen, was = _exp(usual.value + move), _exp(usual.value)
        message = (
            f"its typical size is {figure(seen)}, against {figure(was)} in {usual.against} "
            f"({_exp(move) - 1:+.0%})"
        )
        yield Alarm("size", is_error, message)


def _log(rows: float) -> float:
    return math.log(max(rows, 0.5))


def _exp(power: float) -> float:
    return math.exp(min(power, 709))  # more would overflow


# State of format 1 has none of these three counts. Its percentiles give the last two to 5 points.
def _not_finite(summary: Summary) -> float | None:
    if summary.finite is not None:
        return summary.rows - summary.finite
    return summary.rows - summary.numbers if summary.numbers < SAMPLE_SIZE else summary.nulls


def _zeros(summary: Summary) -> float | None:
    return _estimated(summary, lambda n: n == 0) if summary.zeros is None else summary.zeros


def _negatives(summary: Summary) -> float | None:
    return _estimated(summary, lambda n: n < 0) if summary.negatives is None else summary.negatives


def _estimated(summary: Summary, test: Callable[[float], bool]) -> float | None:
    if not summary.quantiles:
        return None
    return fmean(map(test, summary.quantiles)) * (summary.rows - (_not_finite(summary) or 0))


def _share_alarms(
    metric: str, hits: Measure, now: Observed, baseline: EarlierFiles
) -> Iterator[Alarm]:
    def share_of(summary: Summary) -> float | None:
        found = hits(summary)
        return found / summary.rows if found is not None and summary.rows else None

    share = share_of(now.summary)
    if share is None or not (usual := _usual(share_of, share, baseline)):
        return
    if not _differs(share, now.rows, usual.value, baseline):
        return
    move, (large, label) = round(share - usual.value, 9), _SHARES[metric]
    spread, is_total = usual.spread, share == 1 and 1 - usual.high > (1 - usual.value) / 2
    if metric == "negative_share":
        # A measure that has come near to changing its sign, like a temperature, may yet do so.
        shares = _values(share_of, baseline)
        move, spread, is_total = abs(move), shares[-1] - shares[0], False
        large = large if len(shares) >= _ENOUGH_FILES else _GROSS_SHARE
    is_error = is_total or _is_error(move, spread, move >= large, move >= _GROSS_SHARE)
    if is_error or (move >= 0.1 and move > 2 * spread):
        if metric == "null_share" and share * now.rows > (now.nulls or 0) + 0.5:
            label = "NULL or not a finite number"
        message = f"{share:.1%} of rows are {label}, against {usual.value:.1%} in {usual.against}"
        yield Alarm(metric, is_error, message)


def _differs(share: float, trials: int, usual: float, baseline: EarlierFiles) -> bool:
    """By more than chance explains, either way."""
    if share < usual:
        share, usual = 1 - share, 1 - usual
    history = sum(each.rows for each in baseline.files)
    return surprise(share * trials, trials, usual, history) > _SURPRISE


def _size_move(
    now: Observed, baseline: EarlierFiles, least: float = _DEVIATIONS
) -> tuple[float, _Norm] | None:
    """How far the mean logarithm has moved, if that is over `least` standard errors."""
    centre = now.summary.centre
    if centre is None or not (usual := _usual(lambda each: each.centre, centre, baseline)):
        return None
    deviations = _values(lambda each: each.deviation, baseline) or [now.summary.deviation or 0]
    # The usual size is an estimate too, which matters while there are few files.
    size = effective_size(len(now.sizes), sum(each.numbers for each in baseline.files))
    move = centre - usual.value
    return (move, usual) if abs(move) * math.sqrt(size) > least * median(deviations) else None


def _unit_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    if split := list(_split_alarms("scale", watch, now, baseline)):
        yield from split
    elif move := _gross_move(now, baseline):
        factor = familiar_factor(watch.unit, 1 if move > 0 else -1, abs(move))
        yield Alarm("scale", True, f"values are about {factor}")


def _gross_move(now: Observed, baseline: EarlierFiles) -> float:
    found = _size_move(now, baseline)
    return found[0] if found and abs(found[0]) > max(_GROSS_FACTOR, 2 * found[1].spread) else 0


def _split_alarms(
    metric: str, watch: Watch, now: Observed, baseline: EarlierFiles
) -> Iterator[Alarm]:
    """A part of the values has changed scale, as when one producer among several does."""
    centres, move = _values(lambda each: each.centre, baseline), _gross_move(now, baseline)
    if not centres or not now.sizes or not (move or _is_wider(now, baseline)):
        return
    for side, sign in enumerate((-1, 1)):
        gaps = now.beyond(median(centres), sign, 9.9)
        share, gap = len(gaps) / len(now.sizes), fmean(gaps or [0])
        tails = sorted(each.tails[side] for each in baseline.files if each.centre is not None)
        least = max(0.05, 3 * (quantile(tails, 0.9) - quantile(tails, 0.1)))
        if (
            round(share - median(tails), 9) >= least
            and sign * move < 0.8 * gap
            and _differs(share, len(now.sizes), median(tails), baseline)
            and _is_watched(sign, watch)
        ):
            factor = familiar_factor(watch.unit, sign, gap)
            yield Alarm(metric, True, f"{share:.0%} of values are about {factor}")


def _is_wider(now: Observed, baseline: EarlierFiles) -> bool:
    """Whether the sizes vary far more than usual. Format 1 cannot say, and the tails decide."""
    variances = [each**2 for each in _values(lambda each: each.deviation, baseline)]
    if not variances:
        return True
    usual, spread = median(variances), quantile(variances, 0.9) - quantile(variances, 0.1)
    widening = (now.summary.deviation or 0) ** 2 - usual
    return widening > max(0.01, 3 * spread) and widening**2 * len(now.sizes) > 40 * usual**2


def _category_alarms(watch: Watch, now: Observed, baseline: EarlierFiles) -> Iterator[Alarm]:
    if _is_watched(-1, watch):
        yield from _share_alarms("null_share", lambda each: each.nulls, now, baseline)
    files = [each.shares for each in baseline.files if each.shares]
    if not files or not now.labels:
        return
    counts, rows = Counter(now.labels), len(now.labels)
    seen = Counter(label for shares in files for label in shares)
    regular = sorted(label for label in seen if seen[label] >= len(files) / 2)
    # This takes in the labels that were too rare to be stored.
    irregular = round(1 - fmean(sum(each.get(n, 0) for n in regular) for each in files), 9)
    # Under a week of files cannot say which values come and go.
    is_settled = len(files) >= _ENOUGH_FILES

    for label, hits in counts.most_common() if _is_watched(1, watch) else ():
        if label in seen or label == NULL_LABEL:
            continue
        share = hits / rows
        is_many = hits >= 5 and share > 3 * irregular and _differs(share, rows, irregular, baseline)
        if is_many or (is_settled and not irregular):
            message = f"{share:.1%} of rows are {shown(label)}, against none in {baseline.name}"
            yield Alarm(
                "category_shares", is_many and (is_settled or share >= _GROSS_SHARE), message
            )

    for label in regular if _is_watched(-1, watch) else ():
        if label in counts or label == NULL_LABEL:
            continue
        shares, weekdays = (_shares_of(label, each) for each in (baseline, baseline.same_weekday))
        usual, low = median(shares), min(quantile(shares, 0.1), median(weekdays or shares))
        if _differs(0, rows, low, baseline):
            is_error = low > usual / 2 and (is_settled or low >= _GROSS_SHARE)
            message = f"no row is {shown(label)}, against {usual:.1%} in {baseline.name}"
            yield Alarm("category_shares", is_error, message)


def _shares_of(label: str, baseline: EarlierFiles) -> list[float]:
    return sorted(each.shares.get(label, 0) for each in baseline.files if each.shares)
