"""Everything that `init` would write, worked out before it writes anything."""

from dataclasses import dataclass

from failloud.init.drafting import Drafts, draft_contracts
from failloud.init.hooks import hook_steps
from failloud.init.package import package_steps
from failloud.init.step import Remote, SetupStep
from failloud.project import Project
from failloud.project.dialect import Dialect, choose_dialect
from failloud.project.settings import SETTINGS_FILE


@dataclass(frozen=True)
class InitOptions:
    remote: Remote | None = None
    dialect: str | None = None
    limit: int | None = None


@dataclass(frozen=True)
class SetupPlan:
    options: InitOptions
    steps: list[SetupStep]
    drafts: Drafts
    dialect: Dialect

    @property
    def changes(self) -> dict[str, str]:
        changes = {path: text for step in self.steps for path, text in step.changes.items()}
        return changes | {path: draft.text for path, draft in self.drafts.files.items()}


def plan_init(project: Project, options: InitOptions) -> SetupPlan:
    dialect = choose_dialect(project, options.dialect)
    steps = [
        *package_steps(project, options.remote),
        *hook_steps(project.folder, options.remote),
        *_settings_steps(project, dialect),
    ]
    return SetupPlan(options, steps, draft_contracts(project, dialect.name, options.limit), dialect)


def _settings_steps(project: Project, dialect: Dialect) -> list[SetupStep]:
    """The one thing worth recording is a dialect that later commands would not find."""
    if dialect == choose_dialect(project):
        return []
    purpose, line = f"set the dialect in {SETTINGS_FILE}", f"dialect: {dialect.name}"
    if project.folder.exists(SETTINGS_FILE):
        return [SetupStep(purpose, by_hand=[line])]
    return [SetupStep(purpose, {SETTINGS_FILE: line + "\n"})]
