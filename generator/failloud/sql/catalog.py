"""What one version of a project would build in production: each model's logic and columns."""

import ast
import csv
import re
from functools import lru_cache

from sqlglot import Dialect, exp, tokenize
from sqlglot.tokenizer_core import TokenType

from failloud.core.errors import InputError
from failloud.project import Relation
from failloud.project.suffixes import is_sql
from failloud.sql.columns import ColumnSet, NamedColumn, Resolver
from failloud.sql.effects import Effect, effect_of_columns, effect_of_edit
from failloud.sql.jinja.production import ProductionRenderer, Runs
from failloud.sql.jinja.unknown import RelationName, relation_in
from failloud.sql.outline import PARSE_FAILURES, depth_checked
from failloud.sql.source import Source
from failloud.sql.workspace import Workspace

STRUCT = re.compile(r"""struct(?:_pack)?\s*[(<]|(?<!\{)\{\s*['"]?\w+['"]?\s*:""", re.IGNORECASE)

_KEPT_TREES = 256  # the two versions share them, since most files are the same in both


class Catalog:
    """With `follows_structs`, which costs a parse of each ancestor, members pass on by name."""

    def __init__(self, workspace: Workspace, follows_structs: bool) -> None:
        self.project = workspace.project
        self._dialect = workspace.dialect
        self._follows_structs = follows_structs
        self._renderer = ProductionRenderer(workspace.project, workspace.dialect)
        self._columns: dict[Relation, ColumnSet] = {}

    def runs(self, path: str) -> Runs:
        if is_sql(path):
            return self._renderer.runs(path)
        code = ast.dump(Source(path, self.project.folder.read(path)).parse_python())
        return Runs(code, code)

    def logic(self, sql: str) -> tuple[str, ...]:
        """The SQL without comments, white space, or the case of what is not in quotes."""
        try:
            tokens = tokenize(sql, self._dialect)
        except PARSE_FAILURES:
            return tuple(sql.split())
        return tuple(
            sql[token.start : token.end + 1]
            if token.token_type is TokenType.IDENTIFIER or "STRING" in token.token_type.name
            else token.text.lower()
            for token in tokens
        )

    def logic_since(self, earlier: "Catalog", sql: str) -> tuple[str, ...]:
        """The logic of `earlier`'s SQL. A parent that gains its first versions changes none."""
        for name in self.project.versions.keys() - earlier.project.versions.keys():
            was, now = (RelationName.of(side.project.ref(name)) for side in (earlier, self))
            sql = sql.replace(was, now)
        return self.logic(sql)

    def columns(self, path: str, sql: str) -> ColumnSet:
        try:
            query = _parse(sql, self._dialect)
            return Resolver(path, self.columns_of, self._follows_structs).query(query)
        except PARSE_FAILURES:
            return ColumnSet.unknown(
                f"{path} cannot be read as {self._dialect} SQL", self.logic(sql)
            )

    def may_inherit_columns(self, runs: Runs) -> bool:
        return self._follows_structs or "*" in runs.full or "*" in runs.incremental

    def reads(self, path: str, relation: Relation) -> bool:
        try:
            return RelationName.of(relation) in self.runs(path).incremental
        except InputError:
            return False

    def parents(self, model: Relation) -> list[Relation]:
        path = self.project.models[model]
        if not is_sql(path):
            return sorted(self.project.relations_named_in(self.project.code_of(model)))
        return sorted(set(filter(None, map(relation_in, re.findall(r"\w+", self._full(model))))))

    def effect_since(self, earlier: "Catalog", model: Relation) -> Effect:
        """Of the changes to the model's own SQL, and to the macros and vars that it uses."""
        old, new = earlier._full(model), self._full(model)
        if old == new or self.logic_since(earlier, old) == self.logic(new):
            return Effect()
        try:
            return effect_of_edit(_parse(old, self._dialect), _parse(new, self._dialect))
        except PARSE_FAILURES:
            return Effect(on_rows=True)

    def effect_of(self, model: Relation, columns: set[str]) -> Effect:
        """Of other values in columns that the model reads."""
        try:
            return effect_of_columns(_parse(self._full(model), self._dialect), columns)
        except PARSE_FAILURES:
            return Effect(on_rows=True)

    def _full(self, model: Relation) -> str:
        path = self.project.models[model]
        return self._renderer.full(path) if is_sql(path) else self.runs(path).full

    def columns_of(self, relation: Relation) -> ColumnSet:
        if relation not in self._columns:
            unlisted = ColumnSet.unknown(f"the project does not list the columns of {relation}")
            self._columns[relation] = unlisted  # also what a cycle of refs finds
            self._columns[relation] = self._listed(relation) or unlisted
        return self._columns[relation]

    def _listed(self, relation: Relation) -> ColumnSet | None:
        if relation.source:
            return None
        folder = self.project.folder
        if seed := self.project.seeds.get(relation):
            header = folder.skim(seed).removeprefix("\ufeff").splitlines()[:1]
            names = next(csv.reader(line[: csv.field_size_limit()] for line in header), [])
            return ColumnSet({name.lower(): NamedColumn(seed) for name in names})
        if parent := self.project.copied_by(relation):
            return self.columns_of(parent)
        if not (path := self.project.code_files.get(relation)):
            return None
        try:
            if self.project.sql_file(relation):
                return self.columns(path, self._renderer.full(path))
            return ColumnSet.unknown(f"{path} is not one SQL query", self.runs(path).full)
        except InputError as error:
            return ColumnSet.unknown(f"{path}: {error.cause}", folder.skim(path))


@lru_cache(_KEPT_TREES)
def _parse(sql: str, dialect: str) -> exp.Expr:
    reader = Dialect.get_or_raise(dialect)
    [query] = filter(None, reader.parser().parse(depth_checked(reader.tokenize(sql)), sql))
    return query
