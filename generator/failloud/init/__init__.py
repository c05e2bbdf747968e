"""Sets an existing dbt project up: the package, the hooks, and first drafts of its contracts."""
