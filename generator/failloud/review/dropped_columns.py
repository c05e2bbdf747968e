"""A column that a contract promises, and that a branch takes out of its model."""

from collections.abc import Iterable, Iterator

from failloud.project import Binding
from failloud.report import Finding
from failloud.review.production import ColumnChanges
from failloud.sql.catalog import Catalog
from failloud.sql.workspace import Workspace


def dropped_columns(
    before: Workspace, after: Workspace, bindings: Iterable[Binding]
) -> Iterator[Finding]:
    catalogs = [Catalog(side, follows_structs=False) for side in (before, after)]
    for binding in bindings:
        old, new = (catalog.columns_of(binding.relation) for catalog in catalogs)
        removed = ColumnChanges.between(old, new).removed
        for name, field in binding.contract.fields.items():
            lacked, lacks = (not c.hidden and name.lower() not in c.named for c in (old, new))
            is_dropped = name.lower() in removed or (lacks and not lacked)
            if is_dropped and field.enforcement.severity != "off":
                yield Finding(
                    "guarantee-dropped",
                    "error",
                    field.clause.place,
                    f"{binding.relation} no longer has {name}, which its contract promises",
                    "keep the column, or take it out of the contract too",
                    notes=(f"model: {after.project.code_files[binding.relation]}",),
                    details={"dataset": binding.contract.dataset, "field": name},
                )
