"""The user's files and git repository, and our own copy of the dbt package."""
