"""The likely cause of a change of scale."""

import math

_UNIT_LADDERS = (
    {"microseconds": 1, "milliseconds": 1e3, "seconds": 1e6, "minutes": 6e7, "hours": 36e8},
    {"bytes": 1, "kilobytes": 1e3, "megabytes": 1e6, "gigabytes": 1e9},
    {"grams": 1, "kilograms": 1e3},
    {"millimeters": 1, "centimeters": 10, "meters": 1e3, "kilometers": 1e6},
    {"basis points": 1, "percent": 100, "fractions": 1e4},
    {"cents": 1, "dollars": 100},
)


def familiar_factor(unit: str, sign: int, gap: float) -> str:
    """The familiar factor nearest to e^`gap`, and the unit that it would point to."""
    unit = "dollars" if unit == "major currency units" else unit
    causes = dict.fromkeys((10, 100, 1000, 10**6), "")
    for ladder in (ladder for ladder in _UNIT_LADDERS if unit in ladder):
        for other, size in ladder.items():
            if (factor := round((ladder[unit] / size) ** sign)) > 1:
                causes[factor] = f": {other} instead of {unit}?"
    if 60 in causes:
        del causes[100]
    factor = min(causes, key=lambda each: abs(math.log(each) - gap))
    return f"{f'1/{factor} of' if sign < 0 else f'{factor} times'} the usual{causes[factor]}"
