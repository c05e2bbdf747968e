"""The warehouse, reached only by running the user's own dbt. failloud reads no credential."""

from failloud.warehouse.dbt import Answer, Dbt, DbtError

__all__ = ["Answer", "Dbt", "DbtError"]
