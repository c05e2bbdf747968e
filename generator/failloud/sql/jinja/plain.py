"""Most models use Jinja only to name relations, and compiling it costs more than their SQL."""

import re

from failloud.project import Project, Relation
from failloud.sql.jinja.unknown import RelationName, Unknown

_NAME = r"""\s*['"]([\w -]+)['"]\s*"""
_SETTINGS = r"""(?:[\w\s=,\[\]]|'[^'\ue000\\]*'|"[^"\ue000\\]*")*+"""
_PLAIN_TAG = re.compile(
    rf"""\{{(?:
          \{{\s*(?:ref\({_NAME}\)|source\({_NAME},{_NAME}\)|(this)|config\({_SETTINGS}\))\s*\}}\}}
        | \#.*?\#\}}
        | %\s*if\ is_incremental\(\)\s*%\}}(?:[^{{\ue000]|\{{\{{\ this\ \}}\}})*+\{{%\s*endif\s*%\}}
        | (?P<other>[{{%\#])
    )""",
    re.VERBOSE | re.DOTALL,
)


def without_plain_tags(marked: str, project: Project) -> str | None:
    """The SQL that Jinja would give, or None if the text has any other tag."""
    pieces: list[str] = []
    done = 0
    for tag in _PLAIN_TAG.finditer(marked):
        model, source, table, this, other = tag.groups()
        if other:
            return None
        pieces.append(marked[done : tag.start()])
        if model or table:
            pieces.append(RelationName.of(project.ref(model) if model else Relation(table, source)))
        elif this:
            pieces.append(Unknown.named(this))
        done = tag.end()
    return "".join(pieces) + marked[done:]
