"""Which state may follow which."""

from itertools import pairwise
from typing import Any

from failloud.contract.prose.grammar import HEDGE, NoRule, pattern
from failloud.rules import Rule
from failloud.rules.table.transitions import Transitions

_STATE = r"['\"`]?\w[\w-]{0,60}(?<!-)['\"`]?"
_STATES = rf"{_STATE}(?:(?:,? or |,? and |, | ?\| ?){_STATE}){{0,50}}"
_CHOICES = rf"{_STATE}(?:(?: or | ?\| ?){_STATE}){{0,50}}"
_ARROW = r" ?(?:--?>|→|=>) ?"
_JOINT = pattern(r",? or |,? and |, | ?\| ?")
_ARROWS = pattern(_ARROW)

_TOPIC = pattern(
    r"forwards?.only|only (?:\w{1,8} )?forward|\b(?:moves?|go(?:es)?) back(?:wards?)?\b"
    r"|reachable|\btransitions\b"
    r"|(?:is|are) (?:a |the )?(?:terminal|final(?= stat))(?: states?| status(?:es)?)?(?:$|[,;])"
    r"|(?:terminal|final) (?:states?|status(?:es)?)(?::| are)|only (?:follow|be reached|come after)"
    r"|^(?:(?:allowed )?(?:lifecycle|flow|order|states?|status(?:es)?|moves|goes):? )?"
    rf"{_STATE}{_ARROW}"
)
_FILLER = pattern(
    r"(?:[ ,;:()]|(?:and|but|except|for|which|the|it|is|are|allowed|valid|transitions?|states?"
    r"|status(?:es)?|values?|lifecycle|flow|order|in|this|strictly|moves?|goes|can|may|must)\b)*+"
)
_FORWARD = pattern(
    r"forwards?.only|only (?:ever )?(?:moves?|go(?:es)?) forwards?"
    r"|(?:never|cannot|not) (?:moves?|go(?:es)?) back(?:wards?)?"
)
_ONLY_FROM = pattern(
    rf"({_STATES}),? \(?(?:which )?(?:is |are |can |may )?(?:only )?"
    rf"(?:(?:reachable|be reached)(?: only)? from|(?<=only )(?:follows?|comes? after)) ({_CHOICES})"
)
_TERMINAL = pattern(
    rf"(?:terminal|final) (?:states?|status(?:es)?)(?::| are| is) ({_STATES})"
    rf"|({_STATES}) (?:is|are) (?:a |the )?(?:terminal\b|final(?= stat))"
)
_EXCEPTION = pattern(r"(?:except|but|however|unless|the (?:one |only )?exception)")
_CHAIN = pattern(rf"{_CHOICES}(?:{_ARROW}{_CHOICES}){{1,100}}")

UNCLEAR = NoRule('its transitions are not clear; write them like "a -> b -> c. c is terminal."')


def read_transitions(sentence: str) -> list[Rule] | NoRule:
    """All of the sentence must be understood: an exception that is missed fails good rows."""
    if not _TOPIC.search(sentence) or HEDGE.search(sentence):
        return []
    said: dict[str, Any] = {}
    chains: list[list[tuple[str, ...]]] = []
    position = 0
    while (position := _skip_filler(sentence, position)) < len(sentence):
        if match := _FORWARD.match(sentence, position):
            said["forward_only"] = True
        elif match := _CHAIN.match(sentence, position):
            chains.append([_states(step) for step in _ARROWS.split(match[0])])
        elif match := _ONLY_FROM.match(sentence, position):
            said.setdefault("only_from", {}).update(
                dict.fromkeys(_states(match[1]), _states(match[2]))
            )
        elif match := _TERMINAL.match(sentence, position):
            said.setdefault("terminal", []).extend(_states(match[1] or match[2]))
        else:
            return UNCLEAR
        position = match.end()
    if chains and "except" in sentence.lower():
        return UNCLEAR
    if "terminal" in said:
        said["terminal"] = tuple(said["terminal"])
    if len(chains) == 1 and said.get("forward_only") and all(len(s) == 1 for s in chains[0]):
        said["order"] = tuple(state for (state,) in chains[0])
    elif chains:
        said["allowed"] = _united(
            [dict.fromkeys(old, new) for chain in chains for old, new in pairwise(chain)]
        )
    return [Transitions(**said, term_order=tuple(said))] if said else UNCLEAR


def qualifies_transitions(sentence: str) -> bool:
    """It makes an exception, perhaps to what another sentence says."""
    return bool(_EXCEPTION.match(sentence))


def merged(statements: list[dict[str, Any]]) -> dict[str, Any]:
    """The arguments of one rule, from those of each sentence."""
    result = {key: value for said in statements for key, value in said.items()}
    for key in result.keys() & {"allowed", "only_from"}:
        result[key] = _united([said.get(key, {}) for said in statements])
    if "terminal" in result:
        states = (state for said in statements for state in said.get("terminal", ()))
        result["terminal"] = tuple(dict.fromkeys(states))
    return result


def _united(moves: list[dict[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    united: dict[str, dict[str, None]] = {}
    for move in moves:
        for state, others in move.items():
            united.setdefault(state, {}).update(dict.fromkeys(others))
    return {state: tuple(others) for state, others in united.items()}


def _skip_filler(sentence: str, position: int) -> int:
    filler = _FILLER.match(sentence, position)
    return filler.end() if filler else position


def _states(text: str) -> tuple[str, ...]:
    return tuple(state.strip("'\"`") for state in _JOINT.split(text))
