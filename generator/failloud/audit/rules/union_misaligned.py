"""A UNION pairs columns by position, so the same names in another order swap their values."""

import re
from collections.abc import Iterator

from failloud.audit.hit import Hit, finding_at
from failloud.core.words import series
from failloud.project import Relation
from failloud.sql.positions import Alignment
from failloud.sql.source import Source
from failloud.sql.workspace import Workspace

RULE = "union-misaligned"

_BY_POSITION = re.compile(r"union\b(?!\s+(?:all\s+|distinct\s+)?by\s+name)")
_STARRED = re.compile(r"\.star\(\s*(?:from\s*=\s*)?(\w+\([^()]*\))")


def check(source: Source, workspace: Workspace) -> Iterator[Hit]:
    if not _BY_POSITION.search(source.text.lower()):
        return
    given = (f"{{{{ {call} }}}}" for call in _STARRED.findall(source.text))
    starred = workspace.project.relations_named_in(" ".join(given))

    def names_of(relation: Relation) -> list[str]:
        """`dbt_utils.star` keeps the order of the relation that it is given, whichever is read."""
        return ["*"] if starred and relation not in starred else workspace.column_names(relation)

    for script in workspace.file(source.path).scripts:
        for pairs, offsets in script.misaligned_unions(names_of):
            union, select, end = map(Alignment(script.sql, source).line, offsets)
            swaps = series(f"{theirs} under {ours}" for ours, theirs in pairs)
            finding = finding_at(
                RULE,
                source.lines(select, select),
                f"this branch of a UNION puts {swaps}",
                "list the columns in the order of the first branch",
                identity=" ".join(sorted(ours for ours, _ in pairs)),
                details={"columns": [ours for ours, _ in pairs]},
            )
            yield Hit(finding, source.lines(min(union, select), max(select, end)))
