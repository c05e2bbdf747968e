"""Which relations get a draft, and in what order."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from failloud.audit.auditor import Auditor
from failloud.audit.mapped_columns import mapped_columns
from failloud.core import progress
from failloud.core.errors import InputError, Place
from failloud.init.descriptions import Descriptions
from failloud.init.draft import Draft, draft_contract
from failloud.init.enabled import is_enabled
from failloud.project import Bindings, Project, Relation
from failloud.project.properties import Properties
from failloud.project.settings import SETTINGS_FILE

_NAME = re.compile(r"[\w-]{1,200}")


@dataclass
class Drafts:
    files: dict[str, Draft] = field(default_factory=dict)
    existing: int = 0
    is_cut_short: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    """The number of relations passed over, by reason."""
    unreadable: dict[str, InputError] = field(default_factory=dict)


def draft_contracts(project: Project, dialect: str, limit: int | None) -> Drafts:
    """`limit` counts the contracts that exist already, so that a second run adds none."""
    bindings = Bindings(project)
    covered = {binding.relation for binding in bindings.all}
    result = Drafts(existing=len(covered))
    room = None if limit is None else max(limit - len(covered), 0)
    if room == 0:
        result.is_cut_short = True
        return result

    auditor = Auditor(project, bindings, dialect)
    mapped, descriptions = mapped_columns(auditor), Descriptions(project)
    home = drafts_folder(project)
    drafts: dict[str, Draft] = {}
    for relation in progress.counted(_relations(project, result), "drafting contracts"):
        path = f"{home}/{str(relation).replace('.', '__').lower()}.yml"
        try:
            if not covered.isdisjoint(project.versions_of(relation)):
                continue
            if reason := _skip_reason(
                project, relation, path in drafts or project.folder.exists(path)
            ):
                result.skipped[reason] += 1
                continue
            [entry] = project.properties.of(relation)
            columns = mapped.get(relation, {})
            draft = draft_contract(relation, entry.node, columns, descriptions, auditor.workspace)
        except InputError as error:
            result.unreadable[str(error)] = error
            continue
        if draft:
            drafts[path] = draft
        else:
            result.skipped["with nothing to check"] += 1

    ranked = sorted(drafts.items(), key=lambda item: _priority(project, item[1]), reverse=True)
    result.files = dict(islice(ranked, room))
    result.is_cut_short = len(result.files) < len(drafts)
    return result


def _relations(project: Project, result: Drafts) -> list[Relation]:
    """Those with a YAML entry. One bad file does not cost the drafts of all the others."""
    found: set[Relation] = set()
    for path in progress.counted(project.properties.files, "reading YAML"):
        try:
            found.update(entry.relation for entry in Properties(project.folder, [path]))
        except InputError as error:
            result.unreadable[str(error)] = error
    return sorted(found)


def _skip_reason(project: Project, relation: Relation, is_name_taken: bool) -> str | None:
    entries = project.properties.of(relation)
    is_named = _NAME.fullmatch(relation.source + relation.name)
    if not relation.source and relation.name in project.versions:
        return "versioned"
    if not is_named or len(entries) != 1 or not project.section_of(relation):
        return "that cannot be bound"
    if not is_enabled(project, relation):
        return "disabled"
    return "whose file name is taken" if is_name_taken else None


def _priority(project: Project, draft: Draft) -> tuple[int, ...]:
    mappings = sum(map(len, draft.mapped.values()))
    readers = len(project.readers.get(draft.relation, ()))
    return draft.mappings_guarded, mappings, bool(draft.relation.source), readers


def drafts_folder(project: Project) -> str:
    folders = (p for p in project.settings.contracts if not (project.folder.root / p).is_file())
    if home := next(folders, None):
        return posixpath.normpath(home)
    raise InputError(
        "`contracts` names no folder to put drafts in", Place(SETTINGS_FILE), "add one to the list"
    )
