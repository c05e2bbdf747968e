"""From a delivered file to typed columns in DuckDB."""
