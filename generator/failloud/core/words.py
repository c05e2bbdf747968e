"""Phrases that messages share."""

import difflib
import textwrap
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


def closest(word: str, candidates: Iterable[str], likeness: float = 0.55) -> str | None:
    """The candidate that `word` is most like."""
    by_lower = {candidate.lower(): candidate for candidate in candidates}
    word = word.lower()[:100]
    matches = difflib.get_close_matches(word, by_lower, n=1, cutoff=likeness)
    return by_lower[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A clause to end a message with, or nothing unless `word` is likely a slip."""
    known = list(candidates)
    # Less likeness will do between `maximum` and `max`, or `values` and `allowed_values`.
    related = (k for k in known if k[:2].lower() == word[:2].lower() or k.endswith(f"_{word}"))
    match = closest(word, known, 0.74) or closest(word, related)
    return f"; did you mean `{match}`?" if match else ""


def cited(sql: str) -> str:
    """On one line, and cut short if it is long."""
    return f"`{textwrap.shorten(sql, 120, placeholder='...')}`"


def shown(value: object) -> str:
    """A value as SQL would spell it, cut short if it is long."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"'{value}'" if len(value) <= 80 else f"'{value[:77]}...'"
    return str(value)
