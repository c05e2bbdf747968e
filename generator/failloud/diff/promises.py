"""How the rules of one field, or of the relation, differ between two versions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import permutations
from typing import Any

from failloud.contract import Rule
from failloud.contract.guards import named_states
from failloud.core.errors import Place
from failloud.core.words import count, quoted, series
from failloud.diff.change import Change, Direction, Kind

_GUARANTEES = {
    "required": "required",
    "unique_key": "unique",
    "not_in_future": "never in the future",
}
_MEANINGS = {"unit": "unit", "timezone": "time zone", "default": "default"}


@dataclass(frozen=True)
class _Pair:
    """One kind of rule, in both versions. Either may lack it."""

    subject: str
    kind: str
    place: Place
    old: Rule | None
    new: Rule | None
    states: tuple[str, ...]
    """The values that both versions allow."""

    def change(self, rule: str, kind: Kind, message: str, **more: Any) -> Change:
        return Change(rule, kind, self.place, message, **more)

    def tightened(self, message: str) -> Change:
        help = "rows that were valid now fail: check the producer and the stored data first"
        rule = "made-required" if self.kind == "required" else "constraint-tightened"
        return self.change(rule, "breaking", message, breaks=("backward",), help=help)

    def loosened(self, message: str) -> Change:
        return self.change("constraint-loosened", "additive", message, breaks=("forward",))

    @property
    def move(self) -> str:
        old, new = map(_stated, (self.old, self.new))
        return f"the {self.kind} of {self.subject} changes from {old} to {new}"


def promise_changes(
    subject: str, place: Place, old: Sequence[Rule], new: Sequence[Rule]
) -> Iterator[Change]:
    before, after = _keyed(old), _keyed(new)
    old_states, new_states = _states(old), _states(new)
    states = tuple(state for state in new_states if state in old_states)
    for key in dict.fromkeys((*before, *after)):
        was, now = before.get(key), after.get(key)
        pair = _Pair(subject, key[0], now.clause.place if now else place, was, now, states)
        if not was or not now or was.arguments != now.arguments or key[0] == "transitions":
            yield from _JUDGES.get(pair.kind, _check)(pair)
        if was and now and was.enforcement != now.enforcement:
            settings = (
                f"its {key} from {value or 'none'} to {getattr(now.enforcement, key) or 'none'}"
                for key, value in asdict(was.enforcement).items()
                if value != getattr(now.enforcement, key)
            )
            message = f"`{pair.kind}` on {subject} changes {series(settings)}"
            yield pair.change("check-changed", "additive", message)


def _keyed(rules: Sequence[Rule]) -> dict[tuple[str, int], Rule]:
    keyed: dict[tuple[str, int], Rule] = {}
    for rule in rules:
        # A calendar rule holds one setting, which users know by its key.
        name = f"`{next(iter(rule.arguments))}`" if rule.kind == "calendar" else rule.kind
        keyed[name, sum(other == name for other, _ in keyed)] = rule
    return keyed


def _states(rules: Sequence[Rule]) -> list[str]:
    return [str(value) for rule in rules if rule.kind == "one_of" for value in rule.values]


def _stated(rule: Rule | None) -> str:
    if not rule:
        return "none"
    if rule.kind == "calendar":
        return _listed(*rule.arguments.values())
    said = (f"{key} {_listed(value)}" for key, value in rule.arguments.items())
    return ", ".join(said).removeprefix("value ").removesuffix(" True") or "the usual settings"


def _listed(value: object) -> str:
    return series(value) if isinstance(value, tuple) else str(value)


def _values(pair: _Pair) -> Iterator[Change]:
    if not pair.new:
        yield pair.loosened(f"{pair.subject} is no longer limited to a list of values")
        return
    if not pair.old:
        yield pair.tightened(f"{pair.subject} is now limited to {quoted(pair.new.values)}")
        return
    before, after = _states([pair.old]), _states([pair.new])
    if added := [value for value in after if value not in before]:
        yield pair.change(
            "value-added",
            "additive",
            f"{pair.subject} gains {quoted(added)}",
            breaks=("forward",),
            details={"values": added},
        )
    if removed := [value for value in before if value not in after]:
        yield pair.change(
            "value-removed",
            "breaking",
            f"{pair.subject} loses {quoted(removed)}",
            breaks=("backward",),
            help="keep it in the list for as long as a stored row holds it",
            details={"values": removed},
        )


def _guarantee(pair: _Pair) -> Iterator[Change]:
    if pair.new:
        yield pair.tightened(f"{pair.subject} is now {_GUARANTEES[pair.kind]}")
    else:
        yield pair.change(
            "guarantee-dropped",
            "breaking",
            f"{pair.subject} is no longer {_GUARANTEES[pair.kind]}",
            breaks=("forward",),
            help="make sure that no consumer relies on it",
        )


def _bound(pair: _Pair) -> Iterator[Change]:
    if not pair.old or not pair.new:
        yield from _constraint(pair)
        return
    sign = 1 if pair.kind.startswith("min") else -1
    old, new = (
        (sign * _magnitude(rule.arguments["value"]), bool(rule.arguments.get("exclusive")))
        for rule in (pair.old, pair.new)
    )
    if new != old:
        yield (pair.tightened if new > old else pair.loosened)(pair.move)


def _magnitude(bound: object) -> Decimal:
    if isinstance(bound, int | Decimal):
        return Decimal(bound)
    moment = datetime.fromisoformat(str(bound))
    return Decimal(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _constraint(pair: _Pair) -> Iterator[Change]:
    """One whose two versions cannot be ranked, such as a pattern: the new one may refuse more."""
    yield (pair.tightened if pair.new else pair.loosened)(pair.move)


def _meaning(pair: _Pair) -> Iterator[Change]:
    noun = _MEANINGS[pair.kind]
    old, new = map(_stated, (pair.old, pair.new))
    if pair.old and pair.new:
        yield pair.change(
            f"{pair.kind}-changed",
            "meaning",
            f"the {noun} of {pair.subject} changes from {old} to {new}",
            help="give the new meaning a new field, since every row stays valid",
            details={"old": old, "new": new},
        )
    elif pair.old and pair.kind != "default":
        message = f"{pair.subject} no longer states its {noun}, which was {old}"
        yield pair.change("meaning-may-have-changed", "wording", message, help="state it again")
    else:
        yield pair.change("check-changed", "additive", pair.move)


def _transitions(pair: _Pair) -> Iterator[Change]:
    """Moves to and from a new value come with it, and are no further change."""
    if not pair.old or not pair.new:
        yield from _constraint(pair)
        return
    states = pair.states or tuple(sorted({*named_states(pair.old)} & {*named_states(pair.new)}))
    old, new = (_legal_moves(rule, states) for rule in (pair.old, pair.new))
    said = {"forbids": sorted(old - new), "allows": sorted(new - old)}
    breaks: dict[Direction, set[str]] = {"backward": old - new, "forward": new - old}
    if old != new:
        moves = (f"now {verb} {series(moves)}" for verb, moves in said.items() if moves)
        yield pair.change(
            "transitions-changed",
            "meaning",
            f"{pair.subject} {'; and '.join(moves)}",
            breaks=tuple(filter(breaks.get, breaks)),
            help="check the models that take one state to follow another",
            details=said,
        )


def _legal_moves(rule: Rule, states: tuple[str, ...]) -> set[str]:
    """As the `transitions` macro judges them."""
    said = rule.arguments
    order = said.get("order") or (states if said.get("forward_only") else ())
    allowed, only_from = said.get("allowed", {}), said.get("only_from", {})

    def is_legal(source: str, target: str) -> bool:
        if target in only_from:
            return source in only_from[target]
        if source in said.get("terminal", ()):
            return False
        if target in allowed.get(source, ()):
            return True
        if source in order:
            return target not in order[: order.index(source)]
        return bool(order) or not allowed

    return {f"{a} -> {b}" for a, b in permutations(states, 2) if is_legal(a, b)}


def _check(pair: _Pair) -> Iterator[Change]:
    """How the data is watched, which promises nothing new of it."""
    yield pair.change("check-changed", "additive", pair.move)


def _lookback(pair: _Pair) -> Iterator[Change]:
    old, new = (
        f"the last {count(rule.arguments['lookback_days'], 'day')}" if rule else "every row"
        for rule in (pair.old, pair.new)
    )
    message = f"the tests of {pair.subject} now check {new}, in place of {old}"
    yield pair.change("check-changed", "additive", message)


_JUDGES: dict[str, Callable[[_Pair], Iterator[Change]]] = {
    "one_of": _values,
    "transitions": _transitions,
    "`lookback_days`": _lookback,
    **dict.fromkeys(_GUARANTEES, _guarantee),
    **dict.fromkeys(("min", "max", "min_length", "max_length"), _bound),
    **dict.fromkeys(("pattern", "references"), _constraint),
    **dict.fromkeys(_MEANINGS, _meaning),
}
