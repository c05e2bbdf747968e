"""A user's file, and stretches of it."""

import ast
import warnings
from dataclasses import dataclass, field

from failloud.core.errors import InputError, Place


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    text: str = field(compare=False, repr=False)

    def parse_python(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            place = Place(self.path, getattr(error, "lineno", None) or 1)
            raise InputError(f"invalid Python: {getattr(error, 'msg', error)}", place) from None

    def lines(self, first: int, last: int) -> "Span":
        """From the first thing on one line to the end of another."""
        lines = self.text.split("\n", last)
        start = sum(len(line) + 1 for line in lines[:first]) - len(lines[first - 1].lstrip()) - 1
        return Span(self, start, sum(len(line) + 1 for line in lines[:last]) - 1)


@dataclass(frozen=True, slots=True)
class Span:
    source: Source
    start: int
    end: int = field(compare=False)

    def overlaps(self, other: "Span") -> bool:
        return self.source == other.source and self.start < other.end and other.start < self.end

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return Place(self.source.path, self.source.text.count("\n", 0, self.start) + 1)

    @property
    def last_line(self) -> int:
        return self.source.text.count("\n", 0, self.end) + 1

    @property
    def line_start(self) -> int:
        return self.source.text.rfind("\n", 0, self.start) + 1

    @property
    def line_text(self) -> str:
        end = self.source.text.find("\n", self.start)
        return self.source.text[self.line_start : end if end >= 0 else None]
