"""A model's dbt config, from its own file, its YAML entry and dbt_project.yml, in that order."""

import re
from collections.abc import Iterator

from failloud.core.errors import InputError
from failloud.document import Node
from failloud.project.project import Project, stem
from failloud.rules.relation import Relation

_GUARD = "guard_incremental"
_OPT_OUT = "failloud_guard"
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)


class ModelConfig:
    def __init__(self, project: Project, path: str, text: str) -> None:
        self._project = project
        self._path = path
        self._text = _COMMENT.sub("", text) if "config" in text else ""

    @property
    def is_incremental(self) -> bool:
        return self.get("materialized", "incremental") == "incremental" and not self.is_disabled

    @property
    def is_disabled(self) -> bool:
        return (self.get("enabled") or "").lower() == "false"

    @property
    def on_schema_change(self) -> str:
        return self.get("on_schema_change") or "ignore"

    @property
    def is_guarded(self) -> bool:
        """`failloud.guard_incremental()` is among its pre-hooks. It cannot guard Python."""
        hooks = (node for key in ("pre-hook", "pre_hook") for node in self._inherited(key, _GUARD))
        is_hooked = _GUARD in self._text or any(_GUARD in str(hook.data()) for hook in hooks)
        return is_hooked and self._path.endswith(".sql") and not self._opts_out()

    def _opts_out(self) -> bool:
        metas = self._inherited("meta", _OPT_OUT)
        settings = (self._own(_OPT_OUT), *(meta.get_text(_OPT_OUT) for meta in metas))
        return next(filter(None, settings), "").lower() == "false"

    def get(self, key: str, mention: str = "") -> str | None:
        """A setting's value. One that Jinja computes is its source text."""
        inherited = (str(node.value) for node in self._inherited(key, mention or key))
        return self._own(key) or next(inherited, None)

    def inherited(self, key: str) -> object:
        """A setting from YAML, as plain data."""
        return next((node.data() for node in self._inherited(key, key)), None)

    def _own(self, key: str) -> str | None:
        if key not in self._text:
            return None
        own = re.search(rf"""\b{key}['"]?\s*[=:]\s*(?:['"](\w+)['"]|(\w+))""", self._text)
        return own and (own[1] or own[2])

    def _inherited(self, key: str, mention: str) -> Iterator[Node]:
        """The settings of `key`, nearest first. YAML that lacks `mention` is not parsed."""
        project = self._project
        model = project.relation_of(self._path) or Relation(stem(self._path))
        try:
            entries = project.properties.of(model, mentioning=(mention,))
        except InputError:
            entries = []
        yield from filter(None, (entry.node.get("config", key) for entry in entries))
        yield from project.configured(key, "models", self._path, stem(self._path))
