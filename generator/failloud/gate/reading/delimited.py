"""CSV and TSV. Nothing is sniffed: a sniffer takes a bad row for the header, and 00501 for 501."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from failloud.core import progress
from failloud.core.words import count
from failloud.gate.reading.engine import path_literal
from failloud.gate.reading.records import (
    BLANKS,
    Record,
    UnpairedQuote,
    hides_rows,
    is_one_a_line,
    split,
)
from failloud.gate.reading.source import DataFile, Unreadable
from failloud.gate.reading.table import MAX_COLUMNS, FileColumn, FileTable, folded, pick_lines
from failloud.rules.duckdb_sql import literal
from failloud.rules.statements.file import FileSettings

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20
_MOST_DIRECT_COLUMNS = 1000
"""To pass over empty rows DuckDB holds every column in memory, and a copy has none of them."""
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_TOTALS = re.compile(r"(?i)total|\b(sum|count|rows|records|trailer|end|eof)")


class Delimited(FileTable):
    """DuckDB reads the file itself only if each line is one record. Otherwise it reads a copy."""

    last_row_advice = (
        "if the last line is a trailer, put `file: {skip_last_lines: 1}` in the contract"
    )

    def __init__(
        self, file: DataFile, settings: FileSettings, names: Sequence[str], scratch: Path
    ) -> None:
        self._file, self._scratch = file, scratch
        self._copied: Path | None = None
        hint = _EXCEL_HINT.fullmatch(next(file.lines(), ""))
        self._skipped, self._trailer = settings.skip_lines or bool(hint), settings.skip_last_lines
        self._has_quotes, self._nulls = True, settings.null_values
        delimiters = settings.delimiter or (hint[1] if hint else _DELIMITERS)
        self._delimiter, self._header_record = self._header(delimiters, set(map(folded, names)))
        line, header, _ = self._header_record
        if len(header) > MAX_COLUMNS:
            raise Unreadable(f"the header is over the limit of {MAX_COLUMNS:,} columns", line)
        self.columns = self._all_columns = [
            FileColumn(_name(cell), f"c{n}", f"c{n}", line) for n, cell in enumerate(header)
        ]

    def prepare(self) -> None:
        line = self.columns[0].line
        top = list(islice(self._file.lines(), line + 1))
        has_plain_top = '"' not in "".join(top[: line - 1]) and (
            len({each[len(each.rstrip("\r\n")) :] for each in top}) == 1
        )
        has_plain_header = len(self.columns) <= _MOST_DIRECT_COLUMNS and all(
            each.name for each in self.columns
        )
        if has_plain_top and has_plain_header and not self._trailer:
            plain = self._file.as_utf8(self._scratch)
            if is_one_a_line(plain):
                self.rows = f"{self._read(plain, self._delimiter, line - 1)} where {self._filled()}"
                return
        self.recover()

    def rows_of(self, columns: Sequence[str]) -> str:
        # DuckDB plans the search for nulls even in the columns that a query leaves out.
        if self._copied:
            return self._read(self._copied, ",", 0, columns)
        return super().rows_of(columns)

    def lines_of(self, rows: Collection[int]) -> dict[int, int]:
        return pick_lines((each.line for each in islice(self._records(), 1, None)), rows)

    @progress.step("splitting rows")
    def recover(self) -> None:
        try:
            self._copy()
        except Unreadable as fault:
            if self._delimiter != "\t" or not isinstance(fault, UnpairedQuote):
                raise
            # Spreadsheets quote a TSV's fields, but databases write a quote as it is.
            self._has_quotes = False
            try:
                self._copy()
            except Unreadable:
                raise fault from None

    def _copy(self) -> None:
        """Every row, written in the one way that no reader can take otherwise."""
        path, width = self._scratch / "rows", len(self._all_columns)
        unused = {n for n, column in enumerate(self._all_columns) if not column.name}
        self.doubts: dict[str, Unreadable] = {}
        with path.open("w", encoding="utf-8", newline="") as copy:
            writer = csv.writer(copy)
            records = self._above_trailer()
            for n, record in enumerate(records):
                if len(record.source) > 1 and hides_rows(record, self._delimiter, width):
                    self._doubt_quote(record)
                if len(record.cells) != width:
                    raise _misshapen(record, width, records, self._trailer)
                if n and unused:
                    unused = {place for place in unused if not record.cells[place]}
                writer.writerow(record.cells if n else range(width))
        # A spreadsheet saves every column that was ever touched.
        kept = [column for n, column in enumerate(self._all_columns) if n not in unused]
        self.columns = kept or self._all_columns
        self._copied, self.rows = path, self._read(path, ",", skip=0)

    def _above_trailer(self) -> Iterator[Record]:
        """The header, then the rows."""
        trailer = self._trailer_lines()
        header_end = self._header_record.line + len(self._header_record.source) - 1
        end = max(trailer[0][0] - 1, header_end) if trailer else None
        last = None
        for last in self._records(is_strict=True, end=end):
            yield last
        if last and trailer and _is_like(trailer[0][1], last, self._delimiter):
            self.doubts["trailer"] = Unreadable(
                "the line was skipped as a trailer, but looks like a row",
                trailer[0][0],
                "the file may be cut off; if it has no trailer, lower `skip_last_lines`",
            )

    def _trailer_lines(self) -> Sequence[tuple[int, str]]:
        """Found without splitting them, since a trailer's quotes need not pair up."""
        if not self._trailer:
            return ()
        blank = f'{BLANKS}"{self._delimiter}'
        filled = (each for each in enumerate(self._file.lines(), 1) if each[1].strip(blank))
        return deque(filled, self._trailer)

    def _doubt_quote(self, record: Record) -> None:
        end = record.line + len(record.source) - 1
        doubt = UnpairedQuote(
            f"a quote makes one row of lines {record.line} to {end}, which each look like a row",
            record.line,
            'if the quote is part of the value, the field must be quoted, and the quote written ""',
        )
        if self._delimiter == "\t":
            raise doubt
        self.doubts.setdefault("quote", doubt)

    def _header(self, delimiters: str, names: set[str]) -> tuple[str, Record]:
        """The first record, split at the delimiter that yields most of the contract's names."""

        def known(record: Record) -> int:
            return len(names.intersection(folded(_name(cell)) for cell in record.cells))

        tops = {
            delimiter: list(islice(self._records(delimiter), _TITLE_LINES))
            for delimiter in delimiters
        }
        if not all(tops.values()):
            raise Unreadable("the file is empty")
        delimiter = max(tops, key=lambda each: (known(tops[each][0]), len(tops[each][0].cells)))
        header = tops[delimiter][0]
        best = max((record for top in tops.values() for record in top), key=known)
        if known(best) > known(header):
            help = (
                f"to pass over a title, put `file: {{skip_lines: {best.line - 1}}}` in the contract"
            )
            raise Unreadable(
                f"the header is on line {best.line}, below other text", header.line, help
            )
        if names and not known(header):
            help = "the file needs a header; for an unusual delimiter, set `file: {delimiter: …}`"
            raise Unreadable(
                "the first line names none of the contract's columns", header.line, help
            )
        return delimiter, header

    def _records(
        self, delimiter: str = "", *, is_strict: bool = False, end: int | None = None
    ) -> Iterator[Record]:
        return split(
            islice(self._file.lines(), end),
            delimiter or self._delimiter,
            self._skipped,
            has_quotes=self._has_quotes,
            is_strict=is_strict,
        )

    def _filled(self) -> str:
        if len(self.columns) == 1:
            return f"trim(c0, {literal(BLANKS)}) <> ''"
        return f"c0 <> '' or concat({', '.join(each.sql for each in self.columns)}) <> ''"

    def _read(self, path: Path, delimiter: str, skip: int, only: Sequence[str] = ()) -> str:
        names = [column.sql for column in self._all_columns]
        texts = (f"{_text(name, self._nulls)} as {name}" for name in only or names)
        # No field equals this nullstr. With the usual one, DuckDB allows an extra field if empty.
        return f"""
            select {", ".join(texts)} from read_csv(
                {path_literal(path)}, auto_detect = false, hive_partitioning = false,
                compression = 'none', header = true, skip = {skip},
                delim = {literal(delimiter)}, quote = '"', escape = '"',
                nullstr = chr(10), allow_quoted_nulls = false,
                columns = {{{", ".join(f"{name}: 'varchar'" for name in names)}}}
            )"""


def _misshapen(record: Record, width: int, rest: Iterator[Record], trailer: int) -> Unreadable:
    cause = f"the row has {count(len(record.cells), 'field')}, and the header has {width}"
    help = "look for a new column, a delimiter outside quotes, or a cut-off line"
    with suppress(Unreadable):
        below = list(islice(rest, _TITLE_LINES))
        if len(below) < _TITLE_LINES and all(len(each.cells) != width for each in below):
            setting = f"`file: {{skip_last_lines: {len(below) + 1 + trailer}}}`"
            help += f"; to pass over a trailer, put {setting} in the contract"
    # The fault may be that of a quote which was never meant as one.
    kind = UnpairedQuote if '"' in record.source[0] else Unreadable
    return kind(cause, record.line, help)


def _is_like(line: str, row: Record, delimiter: str) -> bool:
    def shape(record: Record) -> list[tuple[bool, bool]]:
        return [(bool(cell), cell[:1].isdigit()) for cell in record.cells]

    records = split([line], delimiter, 0, has_quotes=True, is_strict=False)
    return list(map(shape, records)) == [shape(row)] and not _TOTALS.search(line)


def _name(cell: str) -> str:
    return cell.strip().strip('"').strip()


def _text(column: str, nulls: Sequence[str]) -> str:
    for null in nulls:
        column = f"nullif({column}, {literal(null)})"
    return column
