"""The line of a model's file behind an offset of its rendered SQL, where no mark says so."""

import re
from difflib import SequenceMatcher

from sqlglot import exp

from failloud.sql.source import Source

_WORD = re.compile(r"\w+")


def extent(*nodes: exp.Expr) -> tuple[int, int]:
    """The offsets of the first and the last name or literal."""
    starts = [each.meta["start"] for node in nodes for each in node.walk() if "start" in each.meta]
    return min(starts, default=0), max(starts, default=0)


class Alignment:
    """Lines that Jinja left alone pair up. Any other is the likest line of the stretch between."""

    def __init__(self, sql: str, source: Source) -> None:
        self._sql = sql
        self._rendered = [line.strip() for line in sql.split("\n")]
        self._typed = [line.strip() for line in source.text.split("\n")]
        matcher = SequenceMatcher(lambda line: not line, self._rendered, self._typed)
        self._blocks = matcher.get_opcodes()

    def line(self, offset: int) -> int:
        index = self._sql.count("\n", 0, offset)
        kind, first, _, start, end = next(block for block in self._blocks if index < block[2])
        if kind == "equal":
            return start + index - first + 1
        words = set(_WORD.findall(self._rendered[index]))

        def likeness(number: int) -> tuple[int, bool]:
            line = self._typed[number]
            return len(words.intersection(_WORD.findall(line))), "{{" in line

        return max(range(start, end) or range(len(self._typed)), key=likeness) + 1
