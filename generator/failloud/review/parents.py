"""The changed logic upstream that reaches an incremental model."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from failloud.core.errors import InputError
from failloud.project import Relation
from failloud.sql.catalog import Catalog
from failloud.sql.effects import Effect
from failloud.sql.origin import reads_in
from failloud.sql.workspace import Workspace


@dataclass(frozen=True)
class Inherited:
    effect: Effect = field(default_factory=Effect)
    edited: Relation | None = None
    """The model whose own logic changes."""
    parent: Relation | None = None
    """The one through which it arrives."""


class Parents:
    def __init__(
        self,
        catalogs: tuple[Catalog, Catalog],
        workspace: Workspace,
        affected: Collection[Relation],
        is_incremental: Callable[[Relation], bool],
    ) -> None:
        self._old, self._new = catalogs
        self._workspace = workspace
        self._affected = affected
        self._is_incremental = is_incremental
        self._changes: dict[Relation, Inherited] = {}

    def inherited_by(self, model: Relation) -> Inherited:
        found = []
        for parent in self._new.parents(model):
            change = self._change_of(parent)
            if effect := self._through(model, parent, change.effect):
                found.append(Inherited(effect, change.edited, parent))
        return _together(found)

    def _change_of(self, model: Relation) -> Inherited:
        # An incremental parent has a finding of its own, whose refresh covers its children.
        is_kept = model in self._old.project.models and model in self._affected
        if model not in self._changes and is_kept and not self._is_incremental(model):
            self._changes[model] = Inherited()  # what a cycle of refs finds
            try:
                own = Inherited(self._new.effect_since(self._old, model), model)
                self._changes[model] = _together([own, self.inherited_by(model)])
            except (InputError, RecursionError):
                pass  # the audit reports what cannot be read
        return self._changes.get(model, Inherited())

    def _through(self, model: Relation, parent: Relation, effect: Effect) -> Effect:
        if not effect or effect.on_rows:
            return effect
        scripts = self._workspace.file(self._new.project.models[model]).scripts
        names = set(effect.columns)
        if scripts and all(script.is_parsed for script in scripts):
            names = {
                name
                for script in scripts
                for name in script.spellings(names)
                for origin in (*script.uses({name}), script.output(name))
                if origin
                for read in reads_in(origin)
                if read.relation == parent and read.column in effect.columns
            }
        return self._new.effect_of(model, names) if names else Effect()


def _together(changes: list[Inherited]) -> Inherited:
    if not (found := [change for change in changes if change.effect]):
        return Inherited()
    columns = frozenset(name for change in found for name in change.effect.columns)
    effect = Effect(columns, any(change.effect.on_rows for change in found))
    return Inherited(effect, found[0].edited, found[0].parent)
