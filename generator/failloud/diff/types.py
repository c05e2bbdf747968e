"""Whether a new type can hold all that the old one did."""

import math
import re
from typing import Literal

from failloud.rules.types import family_of

# Spellings of one kind of type, each with the digits or bytes that it holds.
_SIZED = {
    "integer": {
        3: "tinyint byte",
        5: "smallint short int2 int16",
        10: "int integer int4 int32 serial",
        19: "bigint long int8 int64 bigserial",
        38: "hugeint",
    },
    "float": {4: "float real float4 float32", 8: "double doubleprecision float8 float64"},
    "timestamp": {0: "timestamp datetime datetime2 timestamp_ntz timestampwithouttimezone"},
    "timestamptz": {0: "timestamptz timestamp_tz timestamp_ltz timestampwithtimezone"},
}
_SHAPES = {
    name: (kind, (size,))
    for kind, sizes in _SIZED.items()
    for size, names in sizes.items()
    for name in names.split()
}


def compare_types(old: str, new: str) -> Literal["same", "wider", "other"]:
    (old_kind, old_sizes), (new_kind, new_sizes) = _shape(old), _shape(new)
    if old_kind != new_kind or any(b < a for a, b in zip(old_sizes, new_sizes, strict=False)):
        return "other"
    return "same" if old_sizes == new_sizes else "wider"


def _shape(type_name: str) -> tuple[str, tuple[float, ...]]:
    name, family = re.sub(r"\s", "", type_name.lower()), family_of(type_name)
    sizes = [int(digits) for digits in re.findall(r"[(,](\d{1,9})", name)]
    if name in _SHAPES:
        return _SHAPES[name]
    if family == "decimal":
        precision, scale = (*sizes, 0)[:2] if sizes else (0, 0)
        return family, (precision - scale, scale) if sizes else (math.inf, math.inf)
    if family in ("integer", "string", "binary", "boolean"):
        return family, tuple(sizes) or (math.inf,)
    return name, ()
