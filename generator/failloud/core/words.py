"""Phrases that messages share."""

import difflib
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(items: Iterable[object], conjunction: str = "and", most: int = 8) -> str:
    """'a, b and c', cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def quoted(values: Iterable[object], conjunction: str = "and") -> str:
    return series((f"'{value}'" for value in values), conjunction)


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is most likely a slip for."""
    by_lower = {candidate.lower(): candidate for candidate in candidates}
    word = word.lower()[:100]
    matches = difflib.get_close_matches(word, by_lower, n=1, cutoff=0.55)
    return by_lower[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A clause to end a message with, or nothing."""
    match = closest(word, candidates)
    return f"; did you mean `{match}`?" if match else ""


def shown(value: object) -> str:
    """A value as SQL would spell it, cut short if it is long."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"'{value}'" if len(value) <= 80 else f"'{value[:77]}...'"
    return str(value)
