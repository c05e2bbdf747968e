"""The columns that a mapping, a filter or a pivot compares with named values."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from failloud.audit import shapes
from failloud.audit.auditor import Auditor
from failloud.audit.selection import Selection
from failloud.audit.site import Site
from failloud.core import progress
from failloud.core.errors import InputError, Place
from failloud.project import Relation
from failloud.project.suffixes import is_sql
from failloud.sql import origin as o
from failloud.sql.compared import names_values
from failloud.sql.workspace import Workspace

_WORD = re.compile(r"\w+")

MappedColumns = dict[Relation, dict[str, set[Place]]]
"""The mappings that read each column, directly or through the models between."""


def mapped_columns(
    auditor: Auditor, is_wanted: Callable[[Site], bool] = lambda _: True
) -> MappedColumns:
    project = auditor.project
    selection = Selection(project)
    found: MappedColumns = defaultdict(lambda: defaultdict(set))
    for path in progress.counted(selection.files, "tracing columns"):
        is_query = is_sql(path) and project.relation_of(path)
        if not is_query or not selection.may_hold_fallback(project.folder.skim(path)):
            continue
        try:
            for site in auditor.sites(path):
                if site.mapping.subject and not shapes.not_categorical(site) and is_wanted(site):
                    for relation, column in _upstream(site.origin, auditor.workspace):
                        found[relation][column].add(site.mapping.span.place)
        except (InputError, RecursionError):
            continue  # `audit` reports what it cannot read
    return dict(found)


def columns_tested_by_value(auditor: Auditor) -> MappedColumns:
    """The places where a new value would be mapped, filtered or pivoted without being named."""
    project = auditor.project
    found: MappedColumns = defaultdict(lambda: defaultdict(set))
    for path in progress.counted(Selection(project).files, "tracing columns"):
        if not is_sql(path) or not project.relation_of(path):
            continue
        try:
            for origin, place in _tested_in(path, auditor):
                for relation, column in _upstream(origin, auditor.workspace, ends=(o.Computed,)):
                    found[relation][column].add(place)
        except (InputError, RecursionError):
            continue  # `audit` reports what it cannot read
    return {relation: dict(columns) for relation, columns in found.items()}


def _tested_in(path: str, auditor: Auditor) -> Iterator[tuple[o.Origin, Place]]:
    file = auditor.workspace.file(path)
    for script, mapping in file.mappings:
        for test in mapping.tests:
            if test.subject.column and names_values(test):
                yield script.origin(test.subject.column), mapping.span.place
    lines = auditor.source(path).text.lower().split("\n")
    for script in file.scripts:
        for column in script.compared_columns():
            line = _line_number(lines, script.line_at(column.offset), column.name)
            yield script.origin(column), Place(path, line)


def _line_number(lines: list[str], rendered: str, name: str) -> int:
    """Only a mapping's position survives Jinja, so this is the line most like the rendered one."""
    words = set(_WORD.findall(rendered.lower()))

    def likeness(index: int) -> tuple[bool, int, int]:
        own = set(_WORD.findall(lines[index]))
        return lines[index].strip() == rendered.lower().strip(), len(words & own), -len(own)

    naming = (index for index, line in enumerate(lines) if name in line)
    return max(naming, key=likeness, default=0) + 1


def is_first_seen_in(relation: Relation, column: str, workspace: Workspace) -> bool:
    origin = workspace.output(relation, column)
    return not origin or not any(_upstream(origin, workspace))


def _upstream(
    origin: o.Origin, workspace: Workspace, ends: tuple[type, ...] = (o.Computed, o.Mapped)
) -> Iterator[tuple[Relation, str]]:
    """The columns that the values pass through unchanged, back to a source."""
    waiting = [origin]
    seen: set[object] = set()
    while waiting:
        current = waiting.pop()
        key = (current.relation, current.column) if isinstance(current, o.Read) else current
        if key in seen:
            continue
        seen.add(key)
        if isinstance(current, o.Read):
            if earlier := workspace.output(current.relation, current.column):
                yield current.relation, current.column
                waiting.append(earlier)
        elif not isinstance(current, ends):
            waiting += o.parts(current)
