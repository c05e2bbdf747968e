"""A file's rows as one relation: each column under the contract's name, as text and as its type."""

import re
from collections.abc import Sequence

from failloud.contract import Contract
from failloud.gate.reading.fields import epoch_microseconds, families
from failloud.gate.reading.layout import Layout, fits
from failloud.gate.reading.table import FileColumn, FileTable
from failloud.rules import Field, Rule
from failloud.rules.duckdb_sql import TypedColumn, literal, quote
from failloud.rules.statements.file import FileSettings
from failloud.rules.types import Family

ROW = '"failloud row"'


class TypedRows:
    def __init__(self, contract: Contract, table: FileTable, layout: Layout) -> None:
        self._table = table
        self._parsed: list[str] = []
        self._values: list[str] = []
        self._settings = FileSettings.of(contract)
        self._contract = contract
        self._names: list[str] = []
        self.untyped: list[str] = []
        """The columns that are text only because nothing says what they are."""
        members = contract.members_named(contract.active(Rule))
        self._parents = {member.name.parts[0] for member in members}
        wanted = families(contract) | dict.fromkeys(self._parents, "nested")
        self.columns = {
            name: self._add(name, column, wanted.get(name)) for name, column in layout.bound.items()
        }
        for member in members:
            if column := layout.bound.get(member.name.parts[0]):
                self.columns[member.name] = self._member(member, column, wanted.get(member.name))
        for column in layout.extras:
            if column.name:  # a `where` may name it
                self._add(column.name, column, None)

    def sql(self, *, numbered: bool = False) -> str:
        """Numbering the rows costs DuckDB its parallel scan."""
        parsed, values = ["*", *self._parsed], list(self._values)
        if numbered:
            parsed.append(f"row_number() over () as {ROW}")
            values.append(ROW)
        inner = f"select {', '.join(parsed)} from ({self._table.rows})"
        return f"(select {', '.join(values) or 1} from ({inner}))"

    @property
    def names(self) -> str:
        """Those of the file's own columns, to select."""
        return ", ".join(self._names) or "1"

    def _member(self, member: Field, column: FileColumn, family: Family | None) -> TypedColumn:
        """Read through JSON, which a struct is turned into."""
        is_struct = column.family == "nested"
        root = f"to_json({column.sql})" if is_struct else f"try_cast({column.text} as json)"
        path, n = member.name.parts[1:], len(self._values)
        value, text, presence = (quote(f"failloud member {n} {use}") for use in "vtp")
        own = _json_text(root, path)
        parse, is_wrong = self._parser(member.name, family, own, f"m{n}", FileSettings())
        result = _exact_integer(f"m{n}", own) if family == "integer" else f"m{n}"
        self._parsed.append(f"{parse} as m{n}")
        self._values += [
            f"{own} as {text}",
            f"case when {is_wrong} then null else {result} end as {value}",
            f"case when {_json_text(root, path[:-1])} is null then '' else {own} end as {presence}",
        ]
        return TypedColumn(value, text, family, presence, bool(family))

    def _add(self, name: str, column: FileColumn, family: Family | None) -> TypedColumn:
        field = self._contract.fields.get(name)
        declared = field.family if field else None
        value, text = quote(name), quote(f"failloud text {column.sql}")
        self._values.append(f"{column.text} as {text}")
        self._names.append(value)
        if not family and not column.type:
            self.untyped.append(name)
        if column.type and (
            fits(family, column) or (family, column.family) == ("timestamp", "date")
        ):
            self._values.append(f"{column.sql} as {value}")
            return TypedColumn(value, text, family or column.family, value, is_parsed=False)

        parsed = f"parsed_{column.sql}"
        parse, is_wrong = self._parser(name, family, column.text, parsed, self._settings)
        if name in self._parents:
            is_wrong = f"not json_valid({column.text})"
        result = _exact_integer(parsed, column.text) if family == "integer" else parsed
        if declared:
            is_wrong += f" or {self._table.misfit(column, declared)}"
        self._parsed.append(f"{parse} as {parsed}")
        self._values.append(f"case when {is_wrong} then null else {result} end as {value}")
        # A whole column of the wrong type is the layout's to report, once.
        return TypedColumn(value, text, family, text, bool(family) and fits(declared, column))

    def _parser(
        self, name: str, family: Family | None, text: str, parsed: str, settings: FileSettings
    ) -> tuple[str, str]:
        """SQL that reads the text, and SQL for a result that DuckDB was too lenient to give."""
        if family in ("integer", "decimal"):
            if settings.thousands_separator:
                text = _ungrouped(text, settings.thousands_separator)
            if settings.decimal_separator == ",":
                text = f"translate({text}, ',.', '.,')"
            is_wrong = f"not isfinite({parsed})"
            if family == "integer":
                # A spreadsheet rounds a long id to the likes of 1.23457E+11.
                is_rounded = f"({parsed} >= 1e11 and contains({text}, 'E+'))"
                is_wrong += f" or {parsed} <> floor({parsed}) or {is_rounded}"
            return f"try_cast({text} as double)", is_wrong
        field = self._contract.field(name)
        own = field and field.time_format
        if family == "time" and own:
            return f"try_strptime({text}, {literal(own)})::timestamp::time", "false"
        if family in ("date", "timestamp"):
            shared = settings.date_format if family == "date" else settings.timestamp_format
            if pattern := shared or own:
                return f"try_strptime({text}, {literal(pattern)})::timestamp", _misdated(
                    text, parsed
                )
            # A plain cast drops the offset, and the cast that keeps it is slow.
            read = f"""case when strlen({text}) > 19 and regexp_matches({text}, ':.*[-+ ]')
                then try_cast({text} as timestamptz)::timestamp
                else try_cast({text} as timestamp) end"""
            if tick := epoch_microseconds(self._contract, name):
                read = f"coalesce({read}, try(make_timestamp(try_cast({text} as bigint) * {tick})))"
            has_time = f" or {parsed} <> {parsed}::date" if family == "date" else ""
            is_word = f" or {text} >= 'A'"  # such as `epoch` and `infinity`
            return read, _misdated(text, parsed) + is_word + has_time
        if family in ("boolean", "time"):
            return f"try_cast(trim({text}) as {family})", "false"
        return text, "false"


def _json_text(json: str, path: Sequence[str]) -> str:
    pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in path)
    return f"({json} ->> {literal(pointer or '$')})"


def _ungrouped(text: str, separator: str) -> str:
    """NULL where the separator groups no thousands: 1.50 is not 150."""
    last_group = literal(rf"[^{re.escape(separator)}]*|.*{re.escape(separator)}\d{{3}}(\D.*)?")
    return f"""case when regexp_full_match({text}, {last_group})
        then replace({text}, {literal(separator)}, '') end"""


def _exact_integer(double: str, text: str) -> str:
    """Only a number too long for a double is parsed again."""
    return f"""case when abs({double}) >= 1e15 then try_cast({text} as bigint)
        else {double}::bigint end"""


def _misdated(text: str, parsed: str) -> str:
    """DuckDB reads 01/02/24 as a day of the year 1."""
    return f"({parsed} < timestamp '0100-01-01' and not contains({text}, '000'))"
