import posixpath
import re
from collections import defaultdict
from functools import cached_property

from failloud.contract import find_contracts
from failloud.core.errors import InputError
from failloud.disk.files import Folder
from failloud.document import parse
from failloud.project.properties import Properties
from failloud.project.settings import read_settings
from failloud.rules.relation import Relation

PROJECT_FILE = "dbt_project.yml"
RESOURCE_KINDS = ("model", "seed", "snapshot", "analysis", "macro", "test")

_SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+)")
_READ = re.compile(r"""\b(ref|source)\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?['"]([^'"]+)['"]""")
_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)")


class Project:
    """Each part is read when it is first needed."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.config = parse(folder.read(PROJECT_FILE), PROJECT_FILE, like_dbt=True)
        self.settings = read_settings(folder)
        self._files: dict[str, list[str]] = {}

    def paths(self, kind: str) -> list[str]:
        """The folders of `model-paths`, `test-paths` and their kin."""
        node = self.config.get(f"{kind}-paths")
        default = "analyses" if kind == "analysis" else f"{kind}s"
        return [posixpath.normpath(path) for path in node.texts()] if node else [default]

    def files(self, kind: str, *suffixes: str) -> list[str]:
        if kind not in self._files:
            found = [file for path in self.paths(kind) for file in self.folder.walk(path)]
            self._files[kind] = self.without_ignored(list(dict.fromkeys(found)))
        return [file for file in self._files[kind] if file.endswith(suffixes)]

    def without_ignored(self, files: list[str]) -> list[str]:
        if not self.folder.exists(".dbtignore"):
            return files
        from pathspec import GitIgnoreSpec

        ignored = GitIgnoreSpec.from_lines(self.folder.read(".dbtignore").splitlines())
        return [file for file in files if not ignored.match_file(file)]

    @cached_property
    def contract_files(self) -> list[str]:
        return find_contracts(self.folder, self.settings.contracts)

    @cached_property
    def properties(self) -> Properties:
        files = {file for kind in RESOURCE_KINDS for file in self.files(kind, ".yml", ".yaml")}
        return Properties(self.folder, sorted(files.difference(self.contract_files)))

    @cached_property
    def models(self) -> dict[str, str]:
        """Each model's file, by name. `seeds`, `snapshots` and `macros` are alike."""
        return {stem(file): file for file in self.files("model", ".sql", ".py")}

    @cached_property
    def seeds(self) -> dict[str, str]:
        return {stem(file): file for file in self.files("seed", ".csv")}

    @cached_property
    def snapshots(self) -> dict[str, str]:
        return self._blocks("snapshot", _SNAPSHOT)

    @cached_property
    def macros(self) -> dict[str, str]:
        return self._blocks("macro", _MACRO)

    @cached_property
    def code_files(self) -> dict[str, str]:
        return self.models | self.snapshots

    def _blocks(self, kind: str, opening: re.Pattern[str]) -> dict[str, str]:
        files = self.files(kind, ".sql")
        return {name: file for file in files for name in opening.findall(self.folder.skim(file))}

    @cached_property
    def readers(self) -> dict[Relation, list[Relation]]:
        """The models and snapshots whose own text names each relation."""
        readers = defaultdict(list)
        for name, path in self.code_files.items():
            for relation in relations_named_in(self.folder.skim(path)):
                readers[relation].append(Relation(name))
        return dict(readers)

    def descendants(self, relation: Relation) -> set[Relation]:
        found: set[Relation] = set()
        waiting = [relation]
        while waiting:
            new = set(self.readers.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found

    def is_model(self, path: str) -> bool:
        return self.models.get(stem(path)) == path

    def relation_of(self, path: str) -> Relation | None:
        if self.is_model(path):
            return Relation(stem(path))
        return next((Relation(name) for name, file in self.snapshots.items() if file == path), None)

    def sql_file(self, relation: Relation) -> str | None:
        """The file whose one query makes the relation."""
        if relation.source:
            return None
        if path := self.models.get(relation.name):
            return path if path.endswith(".sql") else None
        path = self.snapshots.get(relation.name)
        return path if path and list(self.snapshots.values()).count(path) == 1 else None

    def section_of(self, relation: Relation) -> str | None:
        """The top-level YAML key that describes the relation, if the relation exists."""
        if not relation.source:
            for section in ("models", "seeds", "snapshots"):
                if relation.name in getattr(self, section):
                    return section
        for entry in self.properties.of(relation):
            # Sources, versioned models and YAML snapshots exist through their entry alone.
            if relation.source or entry.node.get("versions") or entry.node.get("relation"):
                return entry.section
        return None

    def relations(self) -> list[Relation]:
        described = {entry.relation for entry in self.properties if self.section_of(entry.relation)}
        return sorted(described.union(map(Relation, (*self.models, *self.seeds, *self.snapshots))))


def project_at(folder: Folder) -> Project | None:
    """None where there is no project that can be read, as before a branch that adds or mends it."""
    try:
        return Project(folder) if folder.exists(PROJECT_FILE) else None
    except InputError:
        return None


def relations_named_in(text: str) -> list[Relation]:
    calls = dict.fromkeys(_READ.findall(text))
    return [Relation(last, first if call == "source" else "") for call, first, last in calls]


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
