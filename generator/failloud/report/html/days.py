"""A guard's days as SVG. It holds only dates and numbers, and page.css gives it its colours."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import leather
from markupsafe import Markup

from failloud.report.chart import Day, DaysChart

MARKS = {
    "failed": "m-4 -4l8 8m0 -8l-8 8",
    "warned": "m0 -5l4.5 8h-9z",
    "accepted": "m-3.5 -3.5h7v7h-7z",
    "unjudged": "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0 -4 0",
}
"""A shape for each verdict, as a path from its centre, so that none depends on colour."""
_WIDTH, _HEIGHT, _HIDDEN_HEIGHT = 360, 170, 80
_DATE_TICKS = 4
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
_STYLING = ("fill", "stroke", "stroke-width", "font-family", "font-size")
_LONG_FRACTION = re.compile(r"(?<=\.\d)\d+")


def draw(chart: DaysChart) -> Markup:
    days = chart.days
    figures = [n for day in days for n in (day.reading, day.low, day.high) if n is not None]
    least, most = min([0, *figures]), max([0, *figures])
    # leather finds good ticks only for numbers of an everyday size.
    unit = 10.0 ** (math.floor(math.log10(most - least or 1)) - 1)
    spell = _percent if chart.is_share else _number

    plot = leather.Chart()
    positions = list(range(len(days)))
    plot.set_x_scale(leather.Ordinal(positions))
    plot.set_y_scale(leather.Linear(least / unit, most / unit))
    step = -(-len(days) // _DATE_TICKS)
    plot.add_x_axis(
        positions[step // 2 :: step], lambda n, *_: f"{days[n].day:%b} {days[n].day.day}"
    )
    plot.add_y_axis(
        None if figures else [0], lambda n, *_: spell(float(n) * unit) if figures else ""
    )
    # A day with no reading is marked on the zero line.
    points = [(n, (day.reading or 0) / unit) for n, day in enumerate(days)]
    plot.add_series(leather.Series(points), _Days(days, unit, spell))

    height = _HEIGHT if figures else _HIDDEN_HEIGHT
    svg = Element("svg", {"viewBox": f"10 8 {_WIDTH - 14} {height - 18}", "aria-hidden": "true"})
    svg.append(plot.to_svg_group(_WIDTH, height))
    for element in svg.iter():
        element.attrib = {
            name: value if name == "dy" else _LONG_FRACTION.sub("", value)
            for name, value in element.attrib.items()
            if name not in _STYLING
        }
    return Markup(tostring(svg, "unicode"))


class _Days(leather.Shape):  # type: ignore[misc]
    """The band, the line of readings and the marks, on leather's scales."""

    def __init__(self, days: Sequence[Day], unit: float, spell: Callable[[float], str]) -> None:
        self.days, self.unit, self.spell = days, unit, spell

    def validate_series(self, series: Any) -> None:
        pass

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, *_: Any) -> Element:
        def at(position: int, figure: float | None) -> str:
            x = x_scale.project(position, 0, width)
            y = y_scale.project((figure or 0) / self.unit, height, 0)
            return f"{x:.1f} {y:.1f}"

        group = Element("g")
        for run in self._runs(lambda day: day.low is not None and day.high is not None):
            edge = [at(n, day.high) for n, day in run] + [at(n, day.low) for n, day in run[::-1]]
            SubElement(group, "path", {"class": "band", "d": f"M{' '.join(edge)}z"})
        for run in self._runs(lambda day: day.reading is not None):
            line = " ".join(at(n, day.reading) for n, day in run)
            SubElement(group, "path", {"class": "reading", "d": f"M{line}h0"})
        for n, day in enumerate(self.days):
            if day.verdict in MARKS:
                path = f"M{at(n, day.reading)}{MARKS[day.verdict]}"
                mark = SubElement(group, "path", {"class": f"mark {day.verdict}", "d": path})
                reading = "" if day.reading is None else f", {self.spell(day.reading)}"
                SubElement(mark, "title").text = f"{day.day} {day.verdict}{reading}"
        return group

    def _runs(self, is_drawn: Callable[[Day], bool]) -> list[list[tuple[int, Day]]]:
        runs = groupby(enumerate(self.days), lambda pair: is_drawn(pair[1]))
        return [list(run) for is_kept, run in runs if is_kept]


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _number(number: float) -> str:
    size, suffix = next((pair for pair in _SUFFIXES if abs(number) >= pair[0]), (1, ""))
    return f"{number / size:.4g}{suffix}"
