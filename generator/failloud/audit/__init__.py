"""Fallbacks that give a plausible wrong answer."""

import re

from failloud.audit.selection import MacroSearch
from failloud.core import progress
from failloud.project import Binding, Bindings, Project
from failloud.project.dialect import choose_dialect
from failloud.report import Finding

_CLOSED = re.compile(r"failloud\s*:\s*closed")


def closed_bindings(project: Project, bindings: Bindings) -> tuple[list[Binding], list[Finding]]:
    """The tests that `closed(...)` annotations call for, and the annotations that can have none."""
    macros = MacroSearch(project, _CLOSED.search)
    files = (*project.files("model", ".sql"), *project.files("snapshot", ".sql"))
    texts = ((path, project.folder.skim(path)) for path in files)
    paths = [path for path, text in texts if _CLOSED.search(text.lower()) or macros.is_called(text)]
    if not paths:
        return [], []
    # Importing sqlglot would take longer than all the rest of `generate`.
    from failloud.audit.auditor import Auditor
    from failloud.audit.closed import bind_annotations

    auditor = Auditor(project, bindings, choose_dialect(project).name)
    counted = progress.counted(paths, "reading annotations")
    return bind_annotations((auditor.source(path), auditor.sites(path)) for path in counted)
