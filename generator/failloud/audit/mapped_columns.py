"""The columns that a mapping compares with named values."""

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
from failloud.sql.workspace import Workspace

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


def is_first_seen_in(relation: Relation, column: str, workspace: Workspace) -> bool:
    origin = workspace.output(relation, column)
    return not origin or not any(_upstream(origin, workspace))


def _upstream(origin: o.Origin, workspace: Workspace) -> Iterator[tuple[Relation, str]]:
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
        elif not isinstance(current, o.Computed | o.Mapped):
            waiting += o.parts(current)
