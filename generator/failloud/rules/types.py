"""Type names, from any engine or format, by the family that they belong to."""

import re
from functools import cache
from typing import Literal

Family = Literal[
    "string", "integer", "decimal", "boolean", "date", "timestamp", "time", "binary", "nested"
]

_NAMES: dict[Family, str] = {
    "string": "string str text varchar nvarchar char nchar character bpchar uuid enum varchar2 "
    "nvarchar2",
    "integer": "integer int long short byte bigint smallint tinyint hugeint int2 int4 int8 int16 "
    "int32 int64 serial bigserial",
    "decimal": "decimal numeric number bignumeric float double real float4 float8 float32 float64 "
    "big-decimal",
    "boolean": "boolean bool",
    "date": "date",
    "timestamp": "timestamp timestamptz timestamp_tz timestamp_ntz timestamp_ltz datetime "
    "datetime2 timestamp-millis timestamp-micros timestamp-nanos local-timestamp-millis "
    "local-timestamp-micros local-timestamp-nanos",
    "time": "time time-millis time-micros",
    "binary": "binary bytes bytea blob varbinary fixed",
    "nested": "object record struct map array list json jsonb variant union vector",
}
FAMILIES = {name: family for family, names in _NAMES.items() for name in names.split()}
TYPE_NOUNS: dict[Family, str] = {
    "string": "text",
    "integer": "a whole number",
    "decimal": "a number",
    "boolean": "true or false",
    "date": "a date",
    "timestamp": "a timestamp",
    "time": "a time of day",
    "binary": "binary",
    "nested": "a list or an object",
}


@cache
def family_of(type_name: str) -> Family | None:
    name = type_name.strip().lower()
    if name.endswith("]"):
        return "nested"
    family = FAMILIES.get(re.split(r"[\s(<]", name, maxsplit=1)[0])
    has_no_scale = re.fullmatch(r"(decimal|numeric|number)\s*\(\s*\d+\s*(,\s*0\s*)?\)", name)
    return "integer" if has_no_scale else family
