"""The verdict that each past day would have had, from the macros that `dbt test` runs."""

from failloud.backtest.run import backtest_contracts

__all__ = ["backtest_contracts"]
