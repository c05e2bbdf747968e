"""CSV and TSV. Nothing is sniffed: a sniffer takes a bad row for the header, and 00501 for 501."""

import csv
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from failloud.core.words import count
from failloud.gate.reading.engine import path_literal
from failloud.gate.reading.source import MAX_LINE_BYTES, DataFile, Unreadable
from failloud.gate.reading.table import MAX_COLUMNS, FileColumn, FileTable, folded, pick_lines
from failloud.rules.duckdb_sql import literal
from failloud.rules.statements.file import FileSettings

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20

Record = tuple[int, list[str]]
"""The line on which it starts, and its fields."""


class Delimited(FileTable):
    def __init__(
        self, file: DataFile, settings: FileSettings, names: Sequence[str], scratch: Path
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        self._file, self._skipped, self._scratch = file, settings.skip_lines, scratch
        plain = file.as_utf8(scratch)
        self._delimiter, (line, header) = self._header(settings, set(map(folded, names)))
        if len(header) > MAX_COLUMNS:
            raise Unreadable(f"the header is over the limit of {MAX_COLUMNS:,} columns", line)
        self.columns = [
            FileColumn(_name(cell), f"c{n}", _text(f"c{n}", settings.null_values), line)
            for n, cell in enumerate(header)
        ]
        self.rows = self._read(plain, skip=line - 1)

    def lines_of(self, rows: Collection[int]) -> dict[int, int]:
        return pick_lines(
            (line for line, _ in islice(self._records(self._delimiter), 1, None)), rows
        )

    def recover(self) -> None:
        """If every row is sound, DuckDB tripped on mixed line endings, or on a line of spaces."""
        mended, width = self._scratch / "mended", len(self.columns)
        with mended.open("w", encoding="utf-8", newline="") as copy:
            writer = csv.writer(copy, delimiter=self._delimiter)
            for line, cells in self._records(self._delimiter, is_strict=True):
                if len(cells) != width:
                    cause = f"the row has {count(len(cells), 'field')}, and the header has {width}"
                    help = "look for a new column, a delimiter outside quotes, or a cut-off line"
                    raise Unreadable(cause, line, help)
                writer.writerow(cells)
        self.rows = self._read(mended, skip=0)

    def _header(self, settings: FileSettings, names: set[str]) -> tuple[str, Record]:
        """The first record, split at the delimiter that yields most of the contract's names."""

        def known(record: Record) -> int:
            return len(names.intersection(folded(_name(cell)) for cell in record[1]))

        tops = {
            delimiter: list(islice(self._records(delimiter), _TITLE_LINES))
            for delimiter in settings.delimiter or _DELIMITERS
        }
        if not all(tops.values()):
            raise Unreadable("the file is empty")
        delimiter = max(tops, key=lambda each: (known(tops[each][0]), len(tops[each][0][1])))
        header = tops[delimiter][0]
        best = max((record for top in tops.values() for record in top), key=known)
        if known(best) > known(header):
            help = (
                f"to pass over a title, put `file: {{skip_lines: {best[0] - 1}}}` in the contract"
            )
            raise Unreadable(f"the header is on line {best[0]}, below other text", header[0], help)
        if names and not known(header):
            help = "the file needs a header; for an unusual delimiter, set `file: {delimiter: …}`"
            raise Unreadable("the first line names none of the contract's columns", header[0], help)
        return delimiter, header

    def _records(self, delimiter: str, *, is_strict: bool = False) -> Iterator[Record]:
        lines = islice(self._file.lines(), self._skipped, None)
        reader = csv.reader(lines, delimiter=delimiter, strict=is_strict)
        start = self._skipped + 1
        try:
            for cells in reader:
                if any(cells) and not (len(cells) == 1 and cells[0].isspace()):
                    yield start, cells
                start = self._skipped + reader.line_num + 1
        except csv.Error as error:
            help = 'a quoted field ends at its closing quote, and a quote inside it is written ""'
            raise Unreadable(f"the row's quotes do not pair up: {error}", start, help) from None

    def _read(self, path: Path, skip: int) -> str:
        names = [column.sql for column in self.columns]
        filled = " or ".join(f"{name} <> ''" for name in names) if names[1:] else "trim(c0) <> ''"
        # No field equals this nullstr. With the usual one, DuckDB allows an extra field if empty.
        return f"""
            select * from read_csv(
                {path_literal(path)}, auto_detect = false, hive_partitioning = false,
                compression = 'none', header = true, skip = {skip},
                delim = {literal(self._delimiter)}, quote = '"', escape = '"',
                nullstr = chr(10), allow_quoted_nulls = false,
                columns = {{{", ".join(f"{name}: 'varchar'" for name in names)}}}
            ) where {filled}"""


def _name(cell: str) -> str:
    return cell.strip().strip('"').strip()


def _text(column: str, nulls: Sequence[str]) -> str:
    for null in nulls:
        column = f"nullif({column}, {literal(null)})"
    return column
