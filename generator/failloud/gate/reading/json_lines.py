"""JSON Lines. The columns are the keys of all its objects, in no order."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import duckdb

from failloud.gate.reading.engine import Database, first_line, path_literal
from failloud.gate.reading.source import DataFile, Unreadable
from failloud.gate.reading.table import MAX_COLUMNS, FileColumn, FileTable, folded, pick_lines
from failloud.rules.duckdb_sql import literal
from failloud.rules.types import Family

_KINDS: dict[Family, tuple[str, ...]] = {
    "string": ("VARCHAR",),
    "integer": ("BIGINT", "UBIGINT", "DOUBLE"),
    "decimal": ("BIGINT", "UBIGINT", "DOUBLE"),
    "boolean": ("BOOLEAN",),
}
_LAST_COMMA = r",\s*[\]}]"


class JsonLines(FileTable):
    is_ordered = False
    spells_numbers = False

    def __init__(self, file: DataFile, database: Database, scratch: Path) -> None:
        self._file = file
        source = _source(file.as_utf8(scratch))
        try:
            keys = self._keys(database, source)
        except duckdb.InvalidInputException:
            self.recover()
            # Every line is sound, so DuckDB tripped on what ends or parts them.
            with (scratch / "rows").open("w", encoding="utf-8", newline="") as copy:
                copy.writelines(line.strip() + "\n" for _, line in self._numbered())
            source = _source(scratch / "rows")
            try:
                keys = self._keys(database, source)
            except duckdb.InvalidInputException as error:
                raise Unreadable(first_line(error)) from None
        lines = self.lines_of({row for _, row in keys})
        self.columns = [
            FileColumn(key, f"c{n}", f"(c{n} ->> '$')", lines[row])
            for n, (key, row) in enumerate(keys)
        ]
        # Of keys that differ only in letter case DuckDB can read one, and the rest are repeats.
        read = {folded(each.name): each for each in reversed(self.columns) if each.name}.values()
        types = ", ".join(f"{literal(column.name)}: 'json'" for column in read)
        self.rows = f"""
            select * from read_ndjson({source}, columns = {{{types}}})
            as objects({", ".join(column.sql for column in read)})"""

    def lines_of(self, rows: Collection[int]) -> dict[int, int]:
        return pick_lines((number for number, _ in self._numbered()), rows)

    def recover(self) -> None:
        for number, line in self._numbered():
            help = "JSON Lines holds one whole object on each line"
            if line.lstrip().startswith("["):
                raise Unreadable("the line is a JSON array, not a JSON object", number, help)
            try:
                members = json.loads(line, object_pairs_hook=tuple)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is too large or too deep")
                raise Unreadable(f"the line is not JSON: {cause}", number, help) from None
            if not isinstance(members, tuple):
                raise Unreadable("the line is not a JSON object", number, help)
            for key, times in Counter(key for key, _ in members).items():
                if times > 1:
                    raise Unreadable(f"the object has the key `{key}` {times} times", number)

    def misfit(self, column: FileColumn, family: Family) -> str:
        if family not in _KINDS:
            return "false"
        return f"json_type({column.sql}) not in ({', '.join(map(literal, _KINDS[family]))})"

    def _keys(self, database: Database, source: str) -> list[tuple[str, int]]:
        """Each key, and the first row that has it."""
        found = database.execute(f"""
            with shapes as (
                select keys, min(row) as row, bool_or(has_last_comma) as is_doubtful from (
                    select case json_type(json) when 'OBJECT' then json_keys(json) end as keys,
                        regexp_matches(json, '{_LAST_COMMA}') as has_last_comma,
                        row_number() over () as row
                    from read_ndjson_objects({source})
                ) group by keys
            )
            select key, min(row), bool_or(is_doubtful or key is null) from (
                select row, is_doubtful,
                    unnest(case when len(keys) = list_unique(keys) then keys else [null] end) as key
                from shapes
            ) group by key order by 2, 1 limit {MAX_COLUMNS + 1}""").fetchall()
        # A line that is no object, repeats a key, or may have a comma that only DuckDB forgives.
        if any(is_doubtful for *_, is_doubtful in found):
            self.recover()
        if not any(key for key, *_ in found):
            raise Unreadable("the file is empty")
        if len(found) > MAX_COLUMNS:
            raise Unreadable(f"the file is over the limit of {MAX_COLUMNS:,} different keys")
        return [(key, row) for key, row, _ in found]

    def _numbered(self) -> Iterator[tuple[int, str]]:
        return (each for each in enumerate(self._file.lines(), 1) if not each[1].isspace())


def _source(path: Path) -> str:
    return f"{path_literal(path)}, hive_partitioning = false"
