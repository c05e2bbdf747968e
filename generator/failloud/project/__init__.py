"""A dbt project, read from its source files alone."""

from failloud.project.binding import Binding, Bindings
from failloud.project.project import Project
from failloud.rules.relation import Relation

__all__ = ["Binding", "Bindings", "Project", "Relation"]
