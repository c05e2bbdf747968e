from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], successors: Callable[[T], Iterable[T]]) -> set[T]:
    """All that lies one or more steps from a start."""
    found: set[T] = set()
    waiting = list(starts)
    while waiting:
        new = set(successors(waiting.pop())) - found
        found |= new
        waiting += new
    return found
