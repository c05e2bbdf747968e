"""A delimited file's records, as Python's `csv` splits them. No other reading of a quote counts."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from failloud.gate.reading.source import MAX_LINE_BYTES, Unreadable

_CHUNK_BYTES = 1 << 18
_ALL_BUT_QUOTES_AND_ENDS = bytes(set(range(256)) - set(b'"\r\n'))
_PADDED_QUOTE = re.compile(rb' "(?!"\w)')
BLANKS = " \t\r\n\f\v\xa0\x1a"
"""Windows' `copy` ends a file with the last of these."""


class Record(NamedTuple):
    line: int
    cells: list[str]
    source: list[str]
    """The lines that it was read from."""


class UnpairedQuote(Unreadable):
    pass


def split(
    lines: Iterable[str], delimiter: str, skip: int, *, has_quotes: bool, is_strict: bool
) -> Iterator[Record]:
    """Those that hold a value, after the first `skip` lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    edge = re.escape(delimiter)
    padded = re.compile(rf'(?<![^{edge}]) *("(?:[^"]|"")*+") *(?![^{edge}\r\n])')
    may_be_padded = has_quotes and delimiter != " "
    source: list[str] = []

    def taken() -> Iterator[str]:
        for line in islice(lines, skip, None):
            source.append(line)
            is_padded = may_be_padded and len(source) == 1 and (' "' in line or '" ' in line)
            yield padded.sub(r"\1", line) if is_padded else line

    quote = '"' if has_quotes else None
    start = skip + 1
    try:
        for cells in csv.reader(taken(), delimiter=delimiter, quotechar=quote, strict=is_strict):
            if any(cells) if len(cells) != 1 else cells[0].strip(BLANKS):
                yield Record(start, cells, source)
            start += len(source)
            source = []
    except csv.Error as error:
        help = 'a quoted field ends at its closing quote, and a quote inside it is written ""'
        raise UnpairedQuote(f"the row's quotes do not pair up: {error}", start, help) from None


def hides_rows(record: Record, delimiter: str, width: int) -> bool:
    """Two stray quotes make one field of all that lies between them, whole rows included."""
    lines = [line for line in record.source if not line.isspace()]
    if len(lines) < 2 or any(line.count(delimiter) < width - 1 for line in lines):
        return False
    # In an address or a sentence, a space follows each comma.
    bare = re.compile(re.escape(delimiter) + "(?! )" * (delimiter != "\t"))
    spanning = (cell for cell in record.cells if "\n" in cell or "\r" in cell)
    return width == 1 or any(map(bare.search, spanning))


def is_one_a_line(path: Path) -> bool:
    """Each quote closes on the line where it opens, and none is padded."""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES) + file.readline(MAX_LINE_BYTES):
            if b'"' in chunk:
                marks = chunk.translate(None, _ALL_BUT_QUOTES_AND_ENDS)
                if marks.count(b'"') != 2 * marks.count(b'""') or _PADDED_QUOTE.search(chunk):
                    return False
    return True
