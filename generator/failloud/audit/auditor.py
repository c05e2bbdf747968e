"""Runs the rules over files, and lets annotations settle what they find."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from failloud.audit.annotations import Annotation, annotations_in
from failloud.audit.baseline import identity_of
from failloud.audit.declarations import Declarations
from failloud.audit.domains import Domains
from failloud.audit.hit import Hit, stale_finding
from failloud.audit.judgements import settle
from failloud.audit.rules import (
    incremental_ignores_columns,
    positional_read,
    silent_default,
    silent_else,
    swallowed_exception,
    unguarded_case,
    unhandled_value,
    unknown_value,
    unrendered_arm,
)
from failloud.audit.selection import Selection
from failloud.audit.site import Site
from failloud.core import progress
from failloud.core.errors import InputError, Place
from failloud.project import Bindings, Project
from failloud.project.suffixes import is_sql, suffix
from failloud.report import SEVERITIES, Finding, Severity
from failloud.sql.source import Source, Span
from failloud.sql.workspace import Workspace


class Auditor:
    def __init__(
        self, project: Project, bindings: Bindings, dialect: str, strict: bool = False
    ) -> None:
        self.project = project
        self.workspace = Workspace(project, dialect)
        self.domains = Domains(self.workspace, Declarations(project, bindings))
        self._strict = strict

    def hits(self, selection: Selection) -> Iterator[list[Hit]]:
        """The hits of each file in turn. A macro's come with those of each model that calls it."""
        stale: dict[Annotation, str] = {}
        called: set[Span] = set()
        for path in progress.counted(selection.files, "reading files"):
            try:
                source = self.source(path)
                hits, sites = self._check(source, selection, called)
            except InputError as error:
                yield [self.not_analysed(error, Source(path, ""))]
                continue
            sources = {source, *(hit.scope.source for hit in hits)}
            annotations = [found for each in sources for found in annotations_in(each)]
            hits, verdicts = settle(hits, sites, annotations)
            for annotation, why in verdicts.items():
                # It stands as long as it applies to one use of its macro.
                if not why or annotation.span.source == source:
                    stale[annotation] = why if stale.get(annotation, why) else ""
            yield [hit for hit in hits if not selection.is_excluded(hit.finding.place.path)]
        yield [Hit(stale_finding(note, why), note.span) for note, why in stale.items() if why]
        unreadable = self.domains.declarations.unreadable
        yield [self.not_analysed(error, Source(path, "")) for path, error in unreadable.items()]

    def source(self, path: str) -> Source:
        return Source(path, self.workspace.read(path))

    def sites(self, path: str) -> list[Site]:
        model = self.project.relation_of(path)
        mappings = self.workspace.file(path).mappings
        return [Site(mapping, script, model, self.domains) for script, mapping in mappings]

    def _check(
        self, source: Source, selection: Selection, called: set[Span]
    ) -> tuple[list[Hit], list[Site]]:
        path = source.path
        hits: list[Hit | None] = []
        sites = []
        if self.project.is_model(path):
            hits.append(incremental_ignores_columns.check(source, self.project))
        if suffix(path) == ".py":
            tree = source.parse_python()
            hits += swallowed_exception.check(source, tree)
            hits += positional_read.check_python(source, tree)
        elif positional_read.MENTION.search(source.text):
            hits += positional_read.check_text(source)
        if is_sql(path) and selection.may_hold_fallback(source.text):
            file = self.workspace.file(path)
            hits += (self.not_analysed(error, source) for error in file.problems)
            # A macro is judged by itself only where no model showed what it is given.
            sites = [s for s in self.sites(path) if s.model or s.mapping.span not in called]
            called.update(site.mapping.span for site in sites if site.model)
            for site in sites:
                hits += silent_else.check(site, strict=self._strict)
                hits.append(unrendered_arm.check(site, strict=self._strict))
                hits += (unhandled_value.check(site), unguarded_case.check(site))
                hits += unknown_value.check(site)
            for script in file.scripts:
                defaults = script.defaults(silent_default.is_plausible)
                hits += (silent_default.check(default, script) for default in defaults)
        return [hit for hit in hits if hit], sites

    def not_analysed(self, error: InputError, source: Source) -> Hit:
        severity: Severity = "error" if self._strict else "warning"
        help = error.help or "check the dialect, or leave the file out with `exclude`"
        place = error.place or Place(source.path)
        finding = Finding(
            "not-analysed", severity, place, error.cause, help, identity_of(error.cause)
        )
        return Hit(finding, Span(source, 0, len(source.text)))


def worst_of_each(hits: Iterable[Hit]) -> list[list[Hit]]:
    """Jinja can put one expression out many times. Each group is one place, its worst hit first."""
    groups = defaultdict(list)
    for hit in hits:
        groups[hit.finding.rule, hit.scope, hit.finding.place].append(hit)
    return [sorted(group, key=_worst_first) for group in groups.values()]


def _worst_first(hit: Hit) -> tuple[bool, int, int]:
    finding = hit.finding
    values = len(finding.details.get("values", ()))
    return hit.is_harmless, SEVERITIES.index(finding.severity), -values
