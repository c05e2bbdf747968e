"""`failloud report`: the last dbt run as findings."""

from failloud.last_run.run import report_last_run

__all__ = ["report_last_run"]
